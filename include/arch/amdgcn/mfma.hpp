// The matrix instructions of CDNA.
#pragma once

#include <arch/amdgcn/amdgcn_mma.hpp>

namespace tile::arch {

// In a multi-block instruction the groups of lanes hold other blocks, not other k. Only f64 has both.
constexpr mma_layouts mfma_layouts(mma_signature s) {
  const int blocks = s.form != mma_form::multi_block ? 1 : s.a_bits == 64 ? 4 : 64 / s.size;
  const int groups = 64 / (s.size * blocks);
  const auto operand = [&](int k, int bits) {
    return operand_layout(s.size * blocks, k, groups, lesser(k / groups, 128 / bits));
  };
  const bool blocks_in_lanes = s.size == 4;
  const int c_groups = blocks_in_lanes ? groups : 64 / s.size;
  const int c_run = s.c_bits == 64 ? 1 : 4;
  const distribution c = distribute({.rows = {blocks_in_lanes ? blocks : 1, blocks_in_lanes ? 1 : blocks,
                                              s.size / (c_groups * c_run), c_groups, c_run},
                                     .cols = {s.size},
                                     .lanes = {row_factor(3), row_factor(0), col_factor(0)},
                                     .registers = {row_factor(1), row_factor(2), row_factor(4)}});
  return {operand(s.k / s.sparsity(), s.a_bits), transposed(operand(s.k, s.b_bits)), c, blocks};
}

using mfma_shapes = mma_shapes<mma_shape<4, 4, 1>, mma_shape<4, 4, 2>, mma_shape<4, 4, 4>, mma_shape<16, 16, 1>,
                               mma_shape<16, 16, 2>, mma_shape<16, 16, 4>, mma_shape<16, 16, 8>, mma_shape<16, 16, 16>,
                               mma_shape<16, 16, 32>, mma_shape<16, 16, 64>, mma_shape<16, 16, 128>,
                               mma_shape<32, 32, 1>, mma_shape<32, 32, 2>, mma_shape<32, 32, 4>, mma_shape<32, 32, 8>,
                               mma_shape<32, 32, 16>, mma_shape<32, 32, 32>, mma_shape<32, 32, 64>>;

// NOLINTBEGIN(bugprone-macro-parentheses)
#define TILE_MFMA(WHEN, NAME, TARGETS, FORM, C, M, K)                        \
  TILE_AMDGCN_MMA(mfma, mfma_layouts, FORM, TARGETS<Target>&& WHEN, C, M, K, \
                  __builtin_amdgcn_mfma_##NAME(TILE_ABC, 0, 0, 0))
#define TILE_DENSE(TARGETS, IN, M, K, NAME) TILE_MFMA(TILE_BOTH(IN), NAME, TARGETS, dense, sum_type<IN>, M, K)
#define TILE_MULTI_BLOCK(TARGETS, IN, C, K, SUFFIX)                                \
  TILE_MFMA(TILE_BOTH(IN), C##_4x4x##K##SUFFIX, TARGETS, multi_block, C, 4, K);    \
  TILE_MFMA(TILE_BOTH(IN), C##_16x16x##K##SUFFIX, TARGETS, multi_block, C, 16, K); \
  TILE_MFMA(TILE_BOTH(IN), C##_32x32x##K##SUFFIX, TARGETS, multi_block, C, 32, K)
#define TILE_SPARSE(WHEN, NAME, C, M, K)                                             \
  TILE_AMDGCN_MMA(mfma, mfma_layouts, sparse, cdna3_onwards<Target>&& WHEN, C, M, K, \
                  __builtin_amdgcn_smfmac_##NAME(TILE_ABC, positions, 0, 0))

TILE_DENSE(cdna2_onwards, f64, 16, 4, f64_16x16x4f64);
TILE_DENSE(cdna, f32, 16, 4, f32_16x16x4f32);
TILE_DENSE(cdna, f32, 32, 2, f32_32x32x2f32);
TILE_DENSE(cdna3, xf32, 16, 8, f32_16x16x8_xf32);
TILE_DENSE(cdna3, xf32, 32, 4, f32_32x32x4_xf32);

TILE_DENSE(cdna, f16, 16, 16, f32_16x16x16f16);
TILE_DENSE(cdna, f16, 32, 8, f32_32x32x8f16);
TILE_DENSE(cdna4, f16, 16, 32, f32_16x16x32_f16);
TILE_DENSE(cdna4, f16, 32, 16, f32_32x32x16_f16);

TILE_DENSE(cdna1_to_2, bf16, 16, 8, f32_16x16x8bf16);
TILE_DENSE(cdna1_to_2, bf16, 32, 4, f32_32x32x4bf16);
TILE_DENSE(cdna2_onwards, bf16, 16, 16, f32_16x16x16bf16_1k);
TILE_DENSE(cdna2_onwards, bf16, 32, 8, f32_32x32x8bf16_1k);
TILE_DENSE(cdna4, bf16, 16, 32, f32_16x16x32_bf16);
TILE_DENSE(cdna4, bf16, 32, 16, f32_32x32x16_bf16);

TILE_DENSE(cdna1_to_2, i8, 16, 16, i32_16x16x16i8);
TILE_DENSE(cdna1_to_2, i8, 32, 8, i32_32x32x8i8);
TILE_DENSE(cdna3_onwards, i8, 16, 32, i32_16x16x32_i8);
TILE_DENSE(cdna3_onwards, i8, 32, 16, i32_32x32x16_i8);
TILE_DENSE(cdna4, i8, 16, 64, i32_16x16x64_i8);
TILE_DENSE(cdna4, i8, 32, 32, i32_32x32x32_i8);

TILE_FP8_PAIRS(TILE_MFMA, f32_16x16x32, cdna3_onwards, dense, f32, 16, 32);
TILE_FP8_PAIRS(TILE_MFMA, f32_32x32x16, cdna3_onwards, dense, f32, 32, 16);

TILE_MFMA(TILE_BOTH(f64), f64_4x4x4f64, cdna2_onwards, multi_block, f64, 4, 4);
TILE_MULTI_BLOCK(cdna, f32, f32, 1, f32);
TILE_MULTI_BLOCK(cdna, f16, f32, 4, f16);
TILE_MULTI_BLOCK(cdna1_to_2, bf16, f32, 2, bf16);
TILE_MULTI_BLOCK(cdna2_onwards, bf16, f32, 4, bf16_1k);
TILE_MULTI_BLOCK(cdna, i8, i32, 4, i8);

TILE_SPARSE(TILE_BOTH(f16), f32_16x16x32_f16, f32, 16, 32);
TILE_SPARSE(TILE_BOTH(f16), f32_32x32x16_f16, f32, 32, 16);
TILE_SPARSE(TILE_BOTH(bf16), f32_16x16x32_bf16, f32, 16, 32);
TILE_SPARSE(TILE_BOTH(bf16), f32_32x32x16_bf16, f32, 32, 16);
TILE_SPARSE(TILE_BOTH(i8), i32_16x16x64_i8, i32, 16, 64);
TILE_SPARSE(TILE_BOTH(i8), i32_32x32x32_i8, i32, 32, 32);
TILE_FP8_PAIRS(TILE_SPARSE, f32_16x16x64, f32, 16, 64);
TILE_FP8_PAIRS(TILE_SPARSE, f32_32x32x32, f32, 32, 32);

// Where the scaled instructions want the scales of A, a column for every 32 k. Those of B lie transposed.
template <class Mma>
inline constexpr distribution scale_layout = operand_layout(Mma::kM, Mma::kK / 32, 64 / Mma::kM, 1);

namespace detail {

template <class T> inline constexpr int f8f6f4_format = one_of<T, e4m3> ? 0 : one_of<T, e5m2> ? 1 : 4;

// The builtin takes eight registers even for fp4, which fills the first four.
template <class T> TILE_FN auto eight_registers(const vector<T, 32>& operand) {
  vector<T, 256 / bits_of<T>> registers{};
  registers.set_run(0, operand);
  return bits(registers);
}

// Scales that are a constant 0 would select the unscaled instruction, so then a byte that is not used is set.
template <int Byte> TILE_FN auto scale_register(vector<e8m0, 4> scales) {
  const u32 word = scales.words[0];
  return bits(__builtin_constant_p(word) && word == 0 ? 1U << (8 * (Byte ^ 1)) : word);
}

}  // namespace detail

#define TILE_F8F6F4(FORM, M, K, ...)                                                                             \
  TILE_AMDGCN_MMA(mfma, mfma_layouts, FORM, cdna4<Target>&& TILE_BOTH(e4m3, e5m2, e2m1), f32, M, K,              \
                  __builtin_amdgcn_mfma_scale_f32_##M##x##M##x##K##_f8f6f4(                                      \
                      detail::eight_registers(a), detail::eight_registers(b), bits(c), detail::f8f6f4_format<A>, \
                      detail::f8f6f4_format<B>, __VA_ARGS__))
#define TILE_SCALE(BYTE, SCALES) Flags::controls.BYTE, detail::scale_register<Flags::controls.BYTE>(SCALES)

TILE_F8F6F4(dense, 16, 128, 0, 0, 0, 0);
TILE_F8F6F4(dense, 32, 64, 0, 0, 0, 0);
TILE_F8F6F4(scaled, 16, 128, TILE_SCALE(a_scale_byte, a_scales), TILE_SCALE(b_scale_byte, b_scales));
TILE_F8F6F4(scaled, 32, 64, TILE_SCALE(a_scale_byte, a_scales), TILE_SCALE(b_scale_byte, b_scales));
// NOLINTEND(bugprone-macro-parentheses)

#undef TILE_SCALE
#undef TILE_F8F6F4
#undef TILE_SPARSE
#undef TILE_MULTI_BLOCK
#undef TILE_DENSE
#undef TILE_MFMA

}  // namespace tile::arch
