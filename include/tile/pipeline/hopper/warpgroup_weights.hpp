// wgmma takes no 4-bit operand, so such weights go from shared memory through registers, where a kernel widens them.
#pragma once

#include <arch/core/byte_permute.hpp>
#include <arch/nvptx/wgmma.hpp>
#include <tile/core/register_tile.hpp>

namespace tile {

// Each warp has 16 rows, and a slice is half of a swizzled row.
template <class Target, int Waves> struct warpgroup_weights {
  static constexpr int slice_k = arch::swizzled_row_bytes;

  // The elements that wgmma wants in each lane: first in the order of its operands, then as they are read.
  static constexpr distribution in_operands() {
    distribution layout = arch::quad_rows(16, slice_k, 2);
    layout.waves = stepping(Waves, {16, 0});
    return layout;
  }
  static constexpr distribution as_read() {
    distribution layout = in_operands();
    layout.registers.push(layout.registers.take(layout.registers.find(row_bit(8))));
    return layout;
  }

  // Of every four bytes, lane l needs byte l % 4. The four lanes read the same 16 bytes.
  TILE_DEVICE static auto read(u32 address, int slice) {
    const u32 mine = lane_index<Target>() % 4;
    const u32 row = lane_index<Target>() / 4;
    register_tile<Target, i4, as_read()> weights;
    TILE_UNROLL
    for (int i = 0; i < 8; ++i) {
      const u32 line = address + (16 * wave_index<Target>() + 8 * (i / 4) + row) * arch::swizzled_row_bytes;
      const auto all = Target::template lds_load<vector<u32, 4>>(line + 16 * ((4 * slice + i % 4) ^ row));
      weights.values.words[i] =
          arch::permute_bytes(arch::permute_bytes(all[0], all[1], mine, mine + 4, 0, 0),
                              arch::permute_bytes(all[2], all[3], mine, mine + 4, 0, 0), 0, 1, 4, 5);
    }
    return weights;
  }
};

}  // namespace tile
