#pragma once

#include <tile/core/matrix.hpp>
#include <tile/op/convert.hpp>

namespace tile {
namespace detail {

// Registers that stay within one group hold copies. Drops their digits, or keeps them as copies.
constexpr distribution merge_groups(distribution layout, coord group, bool keep) {
  digits registers;
  for (const digit& d : layout.registers) {
    const int size = d.step.row != 0 ? group.row : group.col;
    if (size != 0 && d.step.row + d.step.col >= size)
      registers.push(d);
    else if (keep)
      registers.push({d.radix, {}});
  }
  layout.registers = registers;
  return layout;
}

}  // namespace detail

// A tile in which each Group of elements shares one value of a smaller matrix. `origin` is the tile's, and must not cut
// a group unevenly; along an axis whose group is 0, all share the value at origin itself. The matrix's last row and
// column go on for ever, so one value serves as a whole vector.
template <class Target, distribution Layout, coord Group, class T, order Order>
TILE_FN register_tile<Target, std::remove_const_t<T>, Layout> load_broadcast(const matrix<T, Order>& from,
                                                                             position origin) {
  const auto index = [](i64 first, int offset, int group, i64 count) {
    return lesser<i64>(group == 0 ? first : static_cast<u64>(first + offset) / greater(group, 1), count - 1);
  };
  register_tile<Target, std::remove_const_t<T>, detail::merge_groups(Layout, Group, false)> distinct{};
  constexpr coord group = Group;
  TILE_UNROLL
  for (int i = 0; i < distinct.size; ++i) {
    const coord at = distinct.coord_of(i);
    distinct.values.set(
        i, from(index(origin.row, at.row, group.row, from.rows), index(origin.col, at.col, group.col, from.cols)));
  }
  return {convert<detail::merge_groups(Layout, Group, true)>(distinct).values};
}

}  // namespace tile
