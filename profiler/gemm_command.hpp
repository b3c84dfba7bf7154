#pragma once

#include "sweep/options.hpp"

namespace tile::profiler {

struct gemm_options : sweep_options {
  std::string dtype;  // empty: the suite's or the file's, else f16
  std::string out_dtype;
  std::string layout;  // empty: the suite's, else rc
  std::string input_file, output_file;
  std::string suite;
  u32 seed = 1;
};

CLI::App* add_gemm(CLI::App& app, gemm_options& options);

// Returns whether everything that ran was verified.
bool run_gemm(const gemm_options& options);

}  // namespace tile::profiler
