// Parts of a tile.
#pragma once

#include <tile/op/convert.hpp>

namespace tile {
namespace detail {

constexpr bool leaves(const digit& d, coord size) { return d.step.row >= size.row || d.step.col >= size.col; }

// The first slice. Lanes that held other slices hold copies.
constexpr distribution sliced(distribution layout, coord size) {
  for (int i = layout.registers.size - 1; i >= 0; --i)
    if (leaves(layout.registers[i], size)) layout.registers.take(i);
  for (digit& d : layout.lanes)
    if (leaves(d, size)) d = copy_bit();
  return layout;
}

// All slices, one after the other in each lane: across, then down.
constexpr distribution slice_by_slice(const distribution& layout, coord size) {
  distribution ordered = sliced(layout, size);
  ordered.registers.append(stepping(layout.cols() / size.col, {0, size.col}));
  ordered.registers.append(stepping(layout.rows() / size.row, {size.row, 0}));
  return ordered;
}

}  // namespace detail

// Cuts the tile into a grid of Rows x Cols, and gives the part that starts at (FirstRow, FirstCol).
template <int Rows, int Cols, int FirstRow = 0, int FirstCol = 0, class Target, class T, distribution Layout>
TILE_FN auto slice(const register_tile<Target, T, Layout>& tile) {
  using part = register_tile<Target, T, detail::sliced(Layout, {Rows, Cols})>;
  static_assert(part::layout.rows() == Rows && part::layout.cols() == Cols,
                "Give the slice the tile's size or a power of two on each axis, and do not cut between waves.");
  static_assert(FirstRow % Rows == 0 && FirstCol % Cols == 0 && FirstRow < Layout.rows() && FirstCol < Layout.cols(),
                "Start the slice inside the tile, at a multiple of its own size.");
  constexpr int index = FirstRow / Rows * (Layout.cols() / Cols) + FirstCol / Cols;
  return part{convert<detail::slice_by_slice(Layout, {Rows, Cols})>(tile).values.template run<part::size>(index)};
}

}  // namespace tile
