// Compresses A for the 2:4 sparse instructions.
#pragma once

#include <tile/core/register_tile.hpp>

namespace tile {

template <class T, int Kept> struct sparse_values {
  vector<T, Kept> values;
  u32 positions;  // two bits for each value: its place in its group of four
};

// Keeps the two largest magnitudes of every four values, so nothing is lost where two are zero. A NaN counts as
// largest.
template <class T, int N> TILE_FN sparse_values<T, N / 2> compress_2_of_4(const vector<T, N>& dense) {
  static_assert(N % 4 == 0 && N <= 32, "One register holds the positions of up to eight whole groups of four.");
  static_assert(bits_of<T> <= 16, "No sparse instruction takes a type this wide.");
  sparse_values<T, N / 2> sparse{};
  TILE_UNROLL
  for (int group = 0; group < N / 4; ++group) {
    u32 rank[4];  // of equal magnitudes the earlier wins
    TILE_UNROLL
    for (int i = 0; i < 4; ++i) rank[i] = (bit_cast<u32>(number_cast<f32>(dense[4 * group + i])) << 1) | (3 - i);
    u32 kept[2]{};
    u32 places = 0;
    TILE_UNROLL
    for (int i = 0; i < 4; ++i) {
      int beaten_by = 0;
      TILE_UNROLL
      for (const u32 other : rank) beaten_by += other > rank[i] ? 1 : 0;
      if (beaten_by >= 2) continue;
      kept[0] = kept[1];
      kept[1] = dense.field(4 * group + i);
      places = (places >> 2) | (i << 2);
    }
    sparse.values.set_field(2 * group, kept[0]);
    sparse.values.set_field(2 * group + 1, kept[1]);
    sparse.positions |= places << (4 * group);
  }
  return sparse;
}

// The layout of A before compression in which each lane holds what compress_2_of_4 turns into its operands of exec.
constexpr distribution uncompressed(const distribution& sparse_a) {
  const distribution spread = map_steps(sparse_a, [](coord step) { return coord{step.row, 2 * step.col}; });
  distribution layout{{col_bit(1)}, spread.lanes};
  layout.registers.append(spread.registers);
  return layout;
}

}  // namespace tile
