// A kernel is one problem, or stands for several. One of several has feed() for the first, batch(), and
// problem(index, first_row), which gives the kernel to run.
#pragma once

#include <tile/pipeline/product.hpp>
#include <utility>

namespace tile {

// How many problems there are, and the elements from one's operands to the next's.
struct batch_layout {
  i64 count = 1;
  i64 a_stride = 0;
  i64 b_stride = 0;
};

inline void check_batch(i64 count, std::initializer_list<std::pair<std::string_view, i64>> strides) {
  if (count < 0 || count > i64{1} << 30) throw error("the number of problems is ", count, ", not 0 to 2^30");
  for (const auto& [name, stride] : strides)
    if (stride < 0 || stride > (i64{1} << 56) / greater<i64>(count, 1))
      throw error(name, " of ", stride, " is negative or too large");
}

// Where the sizes of the problems are.
enum class sizes {
  uniform,         // all are feed()'s
  rows_on_device,  // the problems share out the rows of feed()'s A, in order, and only the device knows how
  all_on_device,   // only the device knows anything of them
};

template <class Kernel> inline constexpr sizes sizes_of = sizes::uniform;
template <class Kernel>
  requires requires { Kernel::problem_sizes; }
inline constexpr sizes sizes_of<Kernel> = Kernel::problem_sizes;

template <class Kernel>
concept several_problems = requires(const Kernel& kernel) { kernel.batch(); };

// A kernel says this if its epilogue is element-wise and runs in block.finish, so that it can follow a sum of parts.
template <class Kernel>
concept splits_along_k = requires { requires Kernel::can_split_k; } && feed_of<Kernel>::is_two_matrices;

template <class Kernel> constexpr batch_layout batch_of(const Kernel& kernel) {
  if constexpr (several_problems<Kernel>)
    return kernel.batch();
  else
    return {};
}

template <class Kernel> TILE_FN decltype(auto) problem_of(const Kernel& kernel, u32 index, i64 first_row) {
  if constexpr (several_problems<Kernel>)
    return kernel.problem(index, first_row);
  else
    return kernel;
}

}  // namespace tile
