#pragma once

#include <string>

#include "executor.hpp"

namespace tile::profiler {

struct gemm_options {
  i64 m = 512, n = 512, k = 512;
  std::string dtype;  // empty: the suite's or the file's, else f16
  std::string out_dtype;
  std::string layout;  // empty: the suite's, else rc
  f64 alpha = 1;
  f64 beta = 0;
  std::string input, output;
  std::string suite;
  std::string config;
  u32 seed = 1;
  int iterations = 0;
  bool sweep = false;
  bool compare = false;
  bool json = false;
};

// Returns whether everything that ran was verified.
bool run_gemm(const executor& device, const gemm_options& options);

}  // namespace tile::profiler
