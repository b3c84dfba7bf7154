// A sweep of a user's own kernel. wavetile_tuner() in CMake makes a program of it.
#pragma once

#include "expectations.hpp"

namespace tile::profiler {

template <class Recipe> class recipe_subject final : public subject {
 public:
  explicit recipe_subject(std::string type_name) : type_name_(std::move(type_name)) {}

  problem completed(problem asked) const override {
    using feed = feed_of<kernel_of<Recipe>>;
    problem task{asked.size, std::string(number_name<typename feed::left_type>), "", layout_name<feed>(), asked.label};
    if ((!asked.dtype.empty() && asked.dtype != task.dtype) || (!asked.layout.empty() && asked.layout != task.layout))
      throw error(op, " takes only ", task.dtype, " in layout ", task.layout);
    return task;
  }

  std::string recipe(const problem& /*task*/) const override { return type_name_; }

  std::vector<operand> operands_of(const problem& task) const override {
    operands noted;
    Recipe::kernel(noted, task.size);
    return noted.asked();
  }

  judge_function judge_of(const executor& device, const problem& task, const host_operands& data) const override {
    std::vector<void*> memory;
    for (const host_matrix& matrix : data) memory.push_back(const_cast<u8*>(matrix.bytes.data()));
    expectations exact(device, data);
    Recipe::reference(kernel_from<Recipe>(task.size, memory), exact);
    return std::move(exact).judge(operands_of(task));
  }

 private:
  std::string type_name_;
};

// Returns the exit status.
int run_tuner(const subject& kernel, int argc, char** argv);

}  // namespace tile::profiler
