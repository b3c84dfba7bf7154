#pragma once

#include <arch/core/integers.hpp>
#include <map>
#include <string>
#include <vector>

namespace tile::profiler {

struct gemm_size {
  i64 m, n, k;
};

// --dtype and --layout override these.
struct suite_entry {
  gemm_size size;
  std::string dtype = "bf16";
  std::string layout = "rc";
};

std::map<std::string, std::vector<suite_entry>> gemm_suites(u32 seed);

}  // namespace tile::profiler
