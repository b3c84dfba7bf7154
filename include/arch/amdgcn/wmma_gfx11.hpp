// The matrix instructions of RDNA3. Every group of 16 lanes holds all of A and B, and the groups take turns at D's
// rows.
#pragma once

#include <arch/amdgcn/amdgcn_mma.hpp>

namespace tile::arch {

constexpr mma_layouts wmma_gfx11_layouts(mma_signature s) {
  const int groups = s.wave_size / 16;
  const distribution a = operand_layout(16, 16, 1, 16, groups);
  return {.a = a, .b = transposed(a), .c = result_layout(16, groups, 1), .c_spacing = 32 / s.c_bits};
}

using wmma_gfx11_shapes = mma_shapes<mma_shape<16, 16, 16>>;

// NOLINTBEGIN(bugprone-macro-parentheses)
#define TILE_WMMA(WHEN, NAME, C, ...) \
  TILE_BOTH_WAVES(wmma_gfx11_layouts, dense, rdna3<Target>&& WHEN, C, 16, wmma_##NAME, , __VA_ARGS__)
// NOLINTEND(bugprone-macro-parentheses)

TILE_WMMA(TILE_BOTH(f16), f32_16x16x16_f16, f32, TILE_ABC);
TILE_WMMA(TILE_BOTH(bf16), f32_16x16x16_bf16, f32, TILE_ABC);
// Only the tied builtins keep the other half of each register, which may hold a second accumulator.
TILE_WMMA(TILE_BOTH(f16), f16_16x16x16_f16_tied, f16, TILE_ABC, Flags::controls.high_half);
TILE_WMMA(TILE_BOTH(bf16), bf16_16x16x16_bf16_tied, bf16, TILE_ABC, Flags::controls.high_half);
TILE_WMMA(TILE_BOTH(i8, u8), i32_16x16x16_iu8, i32, TILE_SIGNED_ABC, Flags::controls.clamp);
TILE_WMMA(TILE_BOTH(i4, u4), i32_16x16x16_iu4, i32, TILE_SIGNED_ABC, Flags::controls.clamp);

#undef TILE_WMMA

}  // namespace tile::arch
