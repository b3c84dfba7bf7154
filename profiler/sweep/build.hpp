// Drops the invalid configs, compiles the rest that are not built in, and reads their machine code.
#pragma once

#include <filesystem>

#include "job.hpp"
#include "options.hpp"

namespace tile::profiler {

// Returns a text that differs if any code does.
std::string build_candidates(std::vector<job>& jobs, const subject& kernel, const sweep_options& options,
                             const device_facts& device, const std::filesystem::path& cache);

}  // namespace tile::profiler
