// NVIDIA moves fragments in matrices of 8 rows by 16 bytes: four at a time from LDS, and turned if need be.
#pragma once

#include <arch/core/lds_transfer.hpp>
#include <tile/op/global_access.hpp>

namespace tile::wmma::detail {

template <class Lanes> constexpr bool loads_as_matrices(const distribution& layout, int element_bits) {
  if constexpr (requires { Lanes::transpose_matrix(0); })
    return Lanes::plan_transfer(layout, element_bits, direction::read).kind != transfer_kind::plain;
  else
    return false;
}

// A layout whose words are those matrices' columns, with each matrix turned.
constexpr distribution with_turned_matrices(distribution layout) {
  layout.lanes = {col_bit(2), col_bit(4), layout.registers[0], layout.lanes[0], layout.lanes[1]};
  layout.registers[0] = col_bit(1);
  return layout;
}

template <class Lanes, distribution Layout, class T>
TILE_FN register_tile<Lanes, T, Layout> load_matrices(const T* data, i64 stride) {
  constexpr lds_transfer plan = Lanes::plan_transfer(Layout, bits_of<T>, direction::read);
  constexpr coord size{Layout.rows(), Layout.cols()};
  const auto all = window(matrix<const T>{data, size.row, size.col, stride});
  register_tile<Lanes, T, plan.ordered> tile{};
  if (Lanes::is_in_lds(data)) {
    using part = vector<T, plan.length>;
    TILE_UNROLL
    for (int i = 0; i < tile.size / part::size; ++i) {
      const coord at = coord_at<plan.lanes>(lane_index<Lanes>()) + coord_at<plan.ordered.registers>(i * part::size);
      const u32 offset = (at.row * static_cast<u32>(stride) + at.col) * u32{sizeof(T)};
      tile.values.set_run(i, Lanes::template load_matrices<part, plan.kind>(Lanes::lds_address_of(data) + offset));
    }
  } else if constexpr (plan.kind == transfer_kind::transposing) {
    const auto turned = load<Lanes, with_turned_matrices(Layout)>(all).values;
    TILE_UNROLL
    for (int i = 0; i < turned.word_count; ++i) tile.values.words[i] = Lanes::transpose_matrix(turned.words[i]);
  } else {
    tile = load<Lanes, plan.ordered>(all);
  }
  return convert<Layout>(tile);
}

}  // namespace tile::wmma::detail
