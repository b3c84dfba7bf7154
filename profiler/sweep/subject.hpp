// What a sweep needs to know of a kernel: the stock GEMM, or a user's own.
#pragma once

#include <tile/pipeline/launch_config.hpp>

#include "../executor.hpp"
#include "../gemm_data.hpp"
#include "compiled_kernel.hpp"
#include "device_facts.hpp"

namespace tile::profiler {

struct problem {
  problem_size size;
  std::string dtype{}, out_dtype{}, layout{};  // empty: the subject's usual one
  std::string label{};
};

struct built_in_config {
  std::string name;
  launch_config config;
  bool is_default;  // whether tile::launch picks it for this problem
  kernel_opener open;
};

// One matrix for each operand, in the recipe's order.
using host_operands = std::vector<host_matrix>;
using judge_function = std::function<verdict(const host_operands&)>;

struct peer_launch {
  std::string name;
  std::function<void(const kernel_call&)> launch;
};

class subject {
 public:
  std::string op;
  std::string header;  // defines the recipe
  std::vector<std::string> compiler_flags;

  virtual ~subject() = default;

  // With the types and the layout filled in. Throws if the kernel cannot take the problem.
  virtual problem completed(problem asked) const = 0;
  virtual std::string recipe(const problem& task) const = 0;  // its C++ type
  virtual std::vector<operand> operands_of(const problem& task) const = 0;
  // Computes the reference. `data` holds the inputs.
  virtual judge_function judge_of(const executor& device, const problem& task, const host_operands& data) const = 0;

  virtual std::vector<built_in_config> built_in(const device_facts& /*device*/, const problem& /*task*/) const {
    return {};
  }
  virtual std::optional<peer_launch> peer(const executor& /*device*/, const problem& /*task*/) const {
    return std::nullopt;
  }

  // The first operands, if they are not random.
  virtual std::span<const host_matrix> given_inputs() const { return {}; }
  virtual bool saves_output() const { return false; }
  virtual void save_output(const host_operands& /*verified*/) const {}
};

}  // namespace tile::profiler
