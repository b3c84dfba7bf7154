// Reductions along the rows or columns of a tile that one wave holds.
#pragma once

#include <tile/op/convert.hpp>

namespace tile {
namespace detail {

constexpr digits column_digits(const digits& index) {
  digits columns;
  for (const digit& d : index)
    if (d.step.col != 0) columns.push(d);
  return columns;
}

// The values that a lane has of one row come to lie side by side.
constexpr distribution row_by_row(distribution layout) {
  digits ordered = column_digits(layout.registers);
  for (const digit& d : layout.registers)
    if (d.step.col == 0) ordered.push(d);
  layout.registers = ordered;
  return layout;
}

template <class Target, distribution Layout, int Bit = 0, class T, class Combine>
TILE_FN T combine_across_lanes(T value, Combine combine) {
  if constexpr (Bit == Layout.lanes.size) {
    return value;
  } else {
    if constexpr (Layout.lanes[Bit].step.col != 0) {
      vector<T, 1> other{};
      other.set(0, value);
      TILE_UNROLL
      for (u32& word : other.words) word = Target::template shuffle_xor<1U << Bit>(word);
      TILE_INLINE_CALL value = combine(value, other[0]);
    }
    return combine_across_lanes<Target, Layout, Bit + 1>(value, combine);
  }
}

}  // namespace detail

// Replaces each element with the combination of its whole row. `combine` must be associative and commutative.
template <class Target, class T, distribution Layout, class Combine>
TILE_FN register_tile<Target, T, Layout> reduce_rows(const register_tile<Target, T, Layout>& tile, Combine combine) {
  static_assert(detail::column_digits(Layout.waves).size == 0, "A row must lie in one wave to be reduced.");
  constexpr int length = index_count(detail::column_digits(Layout.registers));
  auto rows = convert<detail::row_by_row(Layout)>(tile);
  TILE_UNROLL
  for (int row = 0; row < rows.size / length; ++row) {
    T total = rows.values[row * length];
    TILE_UNROLL
    for (int i = 1; i < length; ++i) TILE_INLINE_CALL
      total = combine(total, rows.values[row * length + i]);
    total = detail::combine_across_lanes<Target, Layout>(total, combine);
    TILE_UNROLL
    for (int i = 0; i < length; ++i) rows.values.set(row * length + i, total);
  }
  return convert<Layout>(rows);
}

template <class Target, class T, distribution Layout, class Combine>
TILE_FN register_tile<Target, T, Layout> reduce_cols(const register_tile<Target, T, Layout>& tile, Combine combine) {
  return transposed(reduce_rows(transposed(tile), combine));
}

}  // namespace tile
