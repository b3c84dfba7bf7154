#pragma once

#include "options.hpp"

namespace tile::profiler {

struct merge_options {
  std::vector<std::string> files;
  output_options output;
};

CLI::App* add_merge(CLI::App& app, merge_options& options);

// Ranks the rows of several files together. Returns whether all were verified.
bool run_merge(const merge_options& options);

}  // namespace tile::profiler
