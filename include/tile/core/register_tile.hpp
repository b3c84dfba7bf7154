#pragma once

#include <arch/core/encoding.hpp>
#include <tile/core/targets.hpp>

namespace tile {

// One lane's share of a tile that Layout spreads over a wave or a block.
template <class Target, class T, distribution Layout> struct register_tile {
  using target_type = Target;
  using value_type = T;
  static constexpr distribution layout = Layout;
  static constexpr int size = Layout.register_count();

  vector<T, size> values;

  // The element that this lane holds in register i.
  TILE_FN static coord coord_of(int i) { return thread_origin<Target, Layout>() + coord_at<Layout.registers>(i); }
};

template <class T> inline constexpr bool is_tile = false;
template <class Target, class T, distribution Layout>
inline constexpr bool is_tile<register_tile<Target, T, Layout>> = true;

template <class T>
concept any_tile = is_tile<T>;

// A column vector, held by the threads that hold its rows in `layout`.
constexpr distribution one_per_row(distribution layout) {
  for (int i = layout.registers.size - 1; i >= 0; --i)
    if (layout.registers[i].step.row == 0) layout.registers.take(i);
  return map_steps(layout, [](coord step) { return coord{step.row, 0}; });
}

constexpr distribution one_per_col(const distribution& layout) { return transposed(one_per_row(transposed(layout))); }

// Of the indices that differ only in copies, whether this is the first.
template <digits Index> TILE_FN bool is_first_copy(u32 index) {
  constexpr digits copies = [] {
    digits marked = Index;
    for (digit& d : marked) d.step = {d.step == coord{} ? 1 : 0, 0};
    return marked;
  }();
  return coord_at<copies>(index).row == 0;
}

// Costs nothing: each lane keeps its values.
template <class Target, class T, distribution Layout>
TILE_FN register_tile<Target, T, transposed(Layout)> transposed(const register_tile<Target, T, Layout>& tile) {
  return {tile.values};
}

}  // namespace tile
