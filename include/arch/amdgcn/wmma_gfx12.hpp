// The matrix instructions of RDNA4. The groups of 16 lanes share out K, and each holds a run of D's rows.
#pragma once

#include <arch/amdgcn/amdgcn_mma.hpp>

namespace tile::arch {

constexpr mma_layouts wmma_gfx12_layouts(mma_signature s) {
  // In wave64 the upper lanes take over the second half of wave32's registers. If there is only one, they are ignored.
  const auto in_wave = [&](distribution layout, int bits) {
    digits& registers = layout.registers;
    if (s.wave_size == 64)
      layout.lanes.push(layout.register_count() * bits > 32 ? registers.take(registers.size - 1) : copy_bit());
    return layout;
  };
  const auto operand = [&](int k) { return in_wave(operand_layout(16, k, 2, k / (s.a_bits == 16 ? 4 : 2)), s.a_bits); };
  return {operand(s.k / s.sparsity()), transposed(operand(s.k)), in_wave(result_layout(16, 2, 8), s.c_bits)};
}

using wmma_gfx12_shapes = mma_shapes<mma_shape<16, 16, 16>, mma_shape<16, 16, 32>, mma_shape<16, 16, 64>>;

// NOLINTBEGIN(bugprone-macro-parentheses)
#define TILE_WMMA(WHEN, NAME, C, K, ...) \
  TILE_BOTH_WAVES(wmma_gfx12_layouts, dense, rdna4<Target>&& WHEN, C, K, wmma_##NAME, _gfx12, __VA_ARGS__)
#define TILE_SPARSE(WHEN, NAME, C, K, ...) \
  TILE_BOTH_WAVES(wmma_gfx12_layouts, sparse, rdna4<Target>&& WHEN, C, K, swmmac_##NAME, , __VA_ARGS__)
// NOLINTEND(bugprone-macro-parentheses)

TILE_WMMA(TILE_BOTH(f16), f32_16x16x16_f16, f32, 16, TILE_ABC);
TILE_WMMA(TILE_BOTH(f16), f16_16x16x16_f16, f16, 16, TILE_ABC);
TILE_WMMA(TILE_BOTH(bf16), f32_16x16x16_bf16, f32, 16, TILE_ABC);
TILE_WMMA(TILE_BOTH(bf16), bf16_16x16x16_bf16, bf16, 16, TILE_ABC);
TILE_WMMA(TILE_BOTH(i8, u8), i32_16x16x16_iu8, i32, 16, TILE_SIGNED_ABC, Flags::controls.clamp);
TILE_WMMA(TILE_BOTH(i4, u4), i32_16x16x16_iu4, i32, 16, TILE_SIGNED_ABC, Flags::controls.clamp);
TILE_WMMA(TILE_BOTH(i4, u4), i32_16x16x32_iu4, i32, 32, TILE_SIGNED_ABC, Flags::controls.clamp);
TILE_FP8_PAIRS(TILE_WMMA, f32_16x16x16, f32, 16, TILE_ABC);

TILE_SPARSE(TILE_BOTH(f16), f32_16x16x32_f16, f32, 32, TILE_ABC, positions);
TILE_SPARSE(TILE_BOTH(f16), f16_16x16x32_f16, f16, 32, TILE_ABC, positions);
TILE_SPARSE(TILE_BOTH(bf16), f32_16x16x32_bf16, f32, 32, TILE_ABC, positions);
TILE_SPARSE(TILE_BOTH(bf16), bf16_16x16x32_bf16, bf16, 32, TILE_ABC, positions);
TILE_SPARSE(TILE_BOTH(i8, u8), i32_16x16x32_iu8, i32, 32, TILE_SIGNED_ABC, positions, Flags::controls.clamp);
TILE_SPARSE(TILE_BOTH(i4, u4), i32_16x16x32_iu4, i32, 32, TILE_SIGNED_ABC, positions, Flags::controls.clamp);
TILE_SPARSE(TILE_BOTH(i4, u4), i32_16x16x64_iu4, i32, 64, TILE_SIGNED_ABC, positions, Flags::controls.clamp);
TILE_FP8_PAIRS(TILE_SPARSE, f32_16x16x32, f32, 32, TILE_ABC, positions);

#undef TILE_SPARSE
#undef TILE_WMMA

}  // namespace tile::arch
