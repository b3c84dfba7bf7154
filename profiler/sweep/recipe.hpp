// A recipe tells the profiler how to make a kernel: its static kernel(operands&, problem_size) asks for each matrix.
#pragma once

#include <arch/core/number_names.hpp>
#include <span>
#include <tile/core/matrix.hpp>
#include <vector>

namespace tile::profiler {

struct problem_size {
  i64 m = 512, n = 512, k = 512;
  f64 alpha = 1, beta = 0;  // only the stock GEMM's
};

using element_function = f64 (*)(i64 row, i64 col);

struct operand {
  std::string_view type;
  i64 rows, cols;
  order storage = row_major;
  bool is_output = false;
  element_function value = nullptr;
};

// Hands out packed matrices, in the order of `memory`. Without memory it only notes what is asked for.
class operands {
 public:
  explicit operands(std::span<void* const> memory = {}) : memory_(memory) {}

  // Random numbers, unless `value` gives others.
  template <class T, order Order = row_major>
  matrix<const T, Order> input(i64 rows, i64 cols, element_function value = nullptr) {
    return {static_cast<const T*>(next({number_name<T>, rows, cols, Order, false, value})), rows, cols};
  }

  // NaNs, which the kernel must overwrite.
  template <class T, order Order = row_major> matrix<T, Order> output(i64 rows, i64 cols) {
    return {static_cast<T*>(next({number_name<T>, rows, cols, Order, true})), rows, cols};
  }

  const std::vector<operand>& asked() const { return asked_; }

 private:
  void* next(const operand& wanted) {
    alignas(256) static char somewhere;  // as aligned as real memory, on which a launch's plan depends
    asked_.push_back(wanted);
    return memory_.empty() ? &somewhere : memory_[asked_.size() - 1];
  }

  std::span<void* const> memory_;
  std::vector<operand> asked_;
};

template <class Recipe> auto kernel_from(const problem_size& size, std::span<void* const> memory = {}) {
  operands source(memory);
  return Recipe::kernel(source, size);
}

template <class Recipe> using kernel_of = decltype(kernel_from<Recipe>({}));

}  // namespace tile::profiler
