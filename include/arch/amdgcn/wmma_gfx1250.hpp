// The matrix instructions of gfx1250. The halves of the wave take turns at runs of eight k.
#pragma once

#include <arch/amdgcn/amdgcn_mma.hpp>

namespace tile::arch {

constexpr mma_layouts wmma_gfx1250_layouts(mma_signature s) {
  const distribution a = operand_layout(16, s.k, 2, 8);
  return {a, transposed(a), result_layout(16, 2, 8)};
}

using wmma_gfx1250_shapes = mma_shapes<mma_shape<16, 16, 32>, mma_shape<16, 16, 64>>;

// NOLINTBEGIN(bugprone-macro-parentheses)
#define TILE_WMMA(WHEN, NAME, C, K, ...)                                              \
  TILE_AMDGCN_MMA(wmma, wmma_gfx1250_layouts, dense, gfx125<Target>&& WHEN, C, 16, K, \
                  __builtin_amdgcn_wmma_##NAME(__VA_ARGS__))
// The constants decline to negate an operand, and to reuse A and B in the next instruction.
#define TILE_HALVES(IN, C) \
  TILE_WMMA(TILE_BOTH(IN), C##_16x16x32_##IN, C, 32, false, bits(a), false, bits(b), 0, bits(c), false, false)
// NOLINTEND(bugprone-macro-parentheses)

TILE_HALVES(f16, f32);
TILE_HALVES(f16, f16);
TILE_HALVES(bf16, f32);
TILE_HALVES(bf16, bf16);
TILE_FP8_PAIRS(TILE_WMMA, f32_16x16x64, f32, 64, bits(a), bits(b), 0, bits(c), false, false);
TILE_WMMA(TILE_BOTH(i8, u8), i32_16x16x64_iu8, i32, 64, TILE_SIGNED_ABC, false, false, Flags::controls.clamp);

#undef TILE_HALVES
#undef TILE_WMMA

}  // namespace tile::arch
