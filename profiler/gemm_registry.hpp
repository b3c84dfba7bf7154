#pragma once

#include "sweep/subject.hpp"

namespace tile::profiler {

// One compiled kind of GEMM. It offers no config for a device of another back end.
struct gemm_instances {
  gemm_kind kind;
  std::vector<built_in_config> (*configs)(const device_facts& device, const problem_size& size);
};

inline std::vector<gemm_instances>& gemm_registry() {
  static std::vector<gemm_instances> registry;
  return registry;
}

}  // namespace tile::profiler
