#pragma once

#include "options.hpp"
#include "subject.hpp"

namespace tile::profiler {

// Runs one config on each problem, or sweeps them. Returns whether everything that ran was verified.
bool profile(const subject& kernel, const sweep_options& options, std::vector<problem> problems);

}  // namespace tile::profiler
