#pragma once

#include <any>
#include <string>
#include <vector>

#include "gemm_arguments.hpp"

namespace tile::profiler {

struct gemm_config {
  std::string name;
  bool is_default;  // whether tile::launch picks it for this problem
  std::size_t workspace_bytes;
  gemm_launcher launch;
};

// One compiled kind of GEMM. It offers no config for a runtime of another back end.
struct gemm_instances {
  gemm_kind kind;
  std::vector<gemm_config> (*configs)(const std::any& runtime, gemm_arguments problem);
};

inline std::vector<gemm_instances>& gemm_registry() {
  static std::vector<gemm_instances> registry;
  return registry;
}

}  // namespace tile::profiler
