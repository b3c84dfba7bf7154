// Prefix sums along rows.
#pragma once

#include <tile/op/reduce.hpp>

namespace tile {
namespace detail {

// Whether each thread holds one run of a row, and the runs are in the order of the threads.
constexpr bool in_thread_order(const distribution& layout) {
  int step = 1;
  for (const digits& index : {row_by_row(layout).registers, layout.lanes, layout.waves})
    for (const digit& d : column_digits(index)) {
      if (d.step.col != step) return false;
      step *= d.radix;
    }
  return true;
}

// `total` grows from a lane's to its wave's, and `before` by what the lanes to the left have.
template <class Target, distribution Layout, int Bit = 0> TILE_FN void scan_lanes(i32& before, i32& total) {
  if constexpr (Bit < Layout.lanes.size) {
    if constexpr (Layout.lanes[Bit].step.col != 0) {
      const i32 other = from_other_lane<Target, 1U << Bit>(total);
      before += ((lane_index<Target>() >> Bit) & 1U) != 0 ? other : 0;
      total += other;
    }
    scan_lanes<Target, Layout, Bit + 1>(before, total);
  }
}

}  // namespace detail

// Each element becomes the sum of those to its left, plus its row's `carry`. The carry grows by the row's sum, so that
// the next tile can go on from it.
template <class Target, distribution Layout, any_tile Carry, class Scratch>
TILE_FN auto row_prefix_sum(const register_tile<Target, i32, Layout>& tile, Carry& carry, Scratch scratch) {
  static_assert(detail::in_thread_order(Layout), "Give each thread one run of a row: use at most 8 columns a thread.");
  static_assert(Carry::layout == one_per_row(Layout), "The carry is a column vector of the tile's rows.");
  constexpr int length = Layout.register_count() / Carry::size;
  auto sums = convert<detail::row_by_row(Layout)>(tile);
  register_tile<Target, i32, detail::wave_results(Layout, false)> of_wave{};
  Carry before{};
  TILE_UNROLL
  for (int row = 0; row < Carry::size; ++row) {
    i32 total = 0;
    i32 in_lanes = 0;
    TILE_UNROLL
    for (int i = row * length; i < (row + 1) * length; ++i) {
      const i32 value = sums.values[i];
      sums.values.set(i, total);
      total += value;
    }
    detail::scan_lanes<Target, Layout>(in_lanes, total);
    before.values.set(row, carry.values[row] + in_lanes);
    of_wave.values.set(row, total);
  }
  const auto of_all = convert<detail::wave_results(Layout, true)>(of_wave, scratch);
  const int wave = of_wave.coord_of(0).col;
  carry = carry + row_sum(of_all);
  return convert<Layout>(sums + before + row_sum(keep_cols(of_all, wave, 0)));
}

}  // namespace tile
