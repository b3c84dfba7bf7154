// One config of one kernel on one device, whether it is built in or compiled on demand.
#pragma once

#include <any>
#include <functional>
#include <memory>
#include <optional>
#include <tile/pipeline/cost_model.hpp>

#include "recipe.hpp"

namespace tile::profiler {

struct kernel_call {
  problem_size size;
  std::span<void* const> memory;
  void* workspace = nullptr;
  std::size_t workspace_bytes = 0;
};

// Sums over a launch.
struct emulator_counts {
  u64 lds_cycles, lds_conflict_cycles, global_bytes;
};

// What a launch showed.
struct launch_facts {
  int waves = 0;  // in a block; 0 if there was nothing to do
  int lds_bytes = 0;
  std::optional<emulator_counts> counts{};
};

struct model_inputs {
  pipeline_traits pipeline;
  problem_traits problem;
  bool may_split;
};

class compiled_kernel {
 public:
  virtual ~compiled_kernel() = default;

  // Throws if the config cannot take this problem.
  virtual std::size_t workspace_bytes(const problem_size& size) const = 0;
  virtual model_inputs traits(const problem_size& size) const = 0;
  virtual launch_facts launch(const kernel_call& call, bool counts) const = 0;
};

// Takes an executor's runtime.
using kernel_opener = std::function<std::unique_ptr<compiled_kernel>(const std::any&)>;

}  // namespace tile::profiler
