// Stand-ins for the matrix builtins. Like the hardware, they take the meaning of the bits from their names, their flags
// and the family, not from the types of their arguments. All are templates, so that a program compiles only those it
// calls.
#pragma once

#include <arch/amdgcn/builtins.hpp>
#include <arch/emu/matrix_model.hpp>

namespace tile::emu {

struct fp8 {
  using ocp = e4m3;
  using fnuz = e4m3fnuz;
};

struct bf8 {
  using ocp = e5m2;
  using fnuz = e5m2fnuz;
};

template <class Format, class Sum, class Registers>
matrix_input<Sum> read_as(const arch::any_bits<Registers>& operand) {
  if constexpr (one_of<Format, fp8, bf8>) {
    const bool fnuz = workgroup::active().shape().family == arch::family::cdna3;
    return fnuz ? read_as<typename Format::fnuz, Sum>(operand) : read_as<typename Format::ocp, Sum>(operand);
  } else {
    return {operand.value.words, &decode<Format, Registers::word_count, Sum>};
  }
}

template <class Rule, class AFormat, class BFormat, bool Sparse, class Out, int Spacing, class A, class B, class C>
C fixed_product(accumulator_format<Out, Spacing> format, const A& a, const B& b, const arch::any_bits<C>& c,
                u32 positions = 0) {
  using sum = std::conditional_t<is_integer<Out>, i64, sum_type<Out>>;
  format.flush = bits_of<AFormat> == 16 && flushes_halves();
  return format.template accumulate<matrix_model<Rule, sum, bits_of<AFormat>, bits_of<BFormat>, Sparse>>(
      {read_as<AFormat, sum>(a), read_as<BFormat, sum>(b), positions, {}}, c.value);
}

template <class Rule, int Bits, bool Sparse, class A, class B, class C>
C integer_product(bool a_signed, const A& a, bool b_signed, const B& b, const arch::any_bits<C>& c, bool clamp,
                  u32 positions = 0) {
  const auto read = [](bool is_signed, const auto& operand) {
    return is_signed ? read_as<std::conditional_t<Bits == 4, i4, i8>, i64>(operand)
                     : read_as<std::conditional_t<Bits == 4, u4, u8>, i64>(operand);
  };
  return accumulator_format<i32>{.clamp = clamp}.accumulate<matrix_model<Rule, i64, Bits, Bits, Sparse>>(
      {read(a_signed, a), read(b_signed, b), positions, {}}, c.value);
}

// gfx950's formats 0, 1 and 4. A literal in place of the scales means none.
template <class Registers, class Scales>
matrix_input<f64> read_scaled(const Registers& operand, int format, int byte, Scales scales) {
  if (format != 0 && format != 1 && format != 4)
    workgroup::fail(fault_kind::unsupported, "asks for a format that is not modelled");
  matrix_input<f64> input = format == 0   ? read_as<e4m3, f64>(operand)
                            : format == 1 ? read_as<e5m2, f64>(operand)
                                          : read_as<e2m1, f64>(operand);
  if constexpr (!one_of<Scales, int>) input.scale = static_cast<f32>(bit_cast<vector<e8m0, 4>>(scales)[byte]);
  return input;
}

template <class Rule, class C>
C scaled_product(matrix_input<f64> a, bool a_is_fp4, matrix_input<f64> b, bool b_is_fp4, const C& c) {
  const auto with = [&]<class Model>(Model /*model*/) {
    return accumulator_format<f32>{}.accumulate<Model>({a, b, 0, {}}, c);
  };
  if (a_is_fp4) return b_is_fp4 ? with(matrix_model<Rule, f64, 4, 4>{}) : with(matrix_model<Rule, f64, 4, 8>{});
  return b_is_fp4 ? with(matrix_model<Rule, f64, 8, 4>{}) : with(matrix_model<Rule, f64, 8, 8>{});
}

}  // namespace tile::emu

namespace tile::arch {

// NOLINTBEGIN(bugprone-reserved-identifier,bugprone-macro-parentheses)
#define TILE_BUILTIN(NAME) template <class A, class B, class C, class... Zeros> C __builtin_amdgcn_##NAME
#define TILE_SIGNED_OPERANDS bool a_signed, any_bits<A> a, bool b_signed, any_bits<B> b, any_bits<C> c
#define TILE_OPERANDS any_bits<A> a, any_bits<B> b, any_bits<C> c

// The last argument of each is the rule.
#define TILE_DENSE(NAME, IN_A, IN_B, OUT, ...)                                                               \
  TILE_BUILTIN(NAME)(TILE_OPERANDS, Zeros... /*modifiers*/) {                                                \
    return emu::fixed_product<emu::__VA_ARGS__, IN_A, IN_B, false>(emu::accumulator_format<OUT>{}, a, b, c); \
  }
#define TILE_SPARSE(NAME, IN_A, IN_B, OUT, ...)                                                                        \
  TILE_BUILTIN(NAME)(TILE_OPERANDS, u32 positions, Zeros... /*modifiers*/) {                                           \
    return emu::fixed_product<emu::__VA_ARGS__, IN_A, IN_B, true>(emu::accumulator_format<OUT>{}, a, b, c, positions); \
  }
#define TILE_PAIRS(DEFINE, NAME, SUFFIX, ...)                          \
  DEFINE(NAME##_fp8_fp8##SUFFIX, emu::fp8, emu::fp8, f32, __VA_ARGS__) \
  DEFINE(NAME##_fp8_bf8##SUFFIX, emu::fp8, emu::bf8, f32, __VA_ARGS__) \
  DEFINE(NAME##_bf8_fp8##SUFFIX, emu::bf8, emu::fp8, f32, __VA_ARGS__) \
  DEFINE(NAME##_bf8_bf8##SUFFIX, emu::bf8, emu::bf8, f32, __VA_ARGS__)

#define TILE_MFMA(OUT, M, K, SUFFIX, IN, BLOCKS) \
  TILE_DENSE(mfma_##OUT##_##M##x##M##x##K##SUFFIX, IN, IN, OUT, mfma_rule<M, K, BLOCKS>)
#define TILE_MFMA_SIZES(OUT, K16, K32, SUFFIX, IN) \
  TILE_MFMA(OUT, 16, K16, SUFFIX, IN, 1) TILE_MFMA(OUT, 32, K32, SUFFIX, IN, 1)
#define TILE_MFMA_BLOCKS(OUT, K, SUFFIX, IN) \
  TILE_MFMA(OUT, 4, K, SUFFIX, IN, 16) TILE_MFMA(OUT, 16, K, SUFFIX, IN, 4) TILE_MFMA(OUT, 32, K, SUFFIX, IN, 2)
#define TILE_SMFMAC(OUT, M, K, IN) TILE_SPARSE(smfmac_##OUT##_##M##x##M##x##K##_##IN, IN, IN, OUT, mfma_rule<M, K>)
#define TILE_F8F6F4(M, K)                                                                                           \
  template <class A, class B, class C, class Scales>                                                                \
  C __builtin_amdgcn_mfma_scale_f32_##M##x##M##x##K##_f8f6f4(TILE_OPERANDS, int a_format, int b_format, int a_byte, \
                                                             Scales a_scales, int b_byte, Scales b_scales) {        \
    return emu::scaled_product<emu::mfma_scale_rule<M, K>>(                                                         \
        emu::read_scaled(a, a_format, a_byte, a_scales), a_format == 4,                                             \
        emu::read_scaled(b, b_format, b_byte, b_scales), b_format == 4, c.value);                                   \
  }

TILE_DENSE(mfma_f64_16x16x4f64, f64, f64, f64, mfma_f64_rule<16, 1>)
TILE_DENSE(mfma_f64_4x4x4f64, f64, f64, f64, mfma_f64_rule<4, 4>)
TILE_MFMA_SIZES(f32, 4, 2, f32, f32)
TILE_MFMA_SIZES(f32, 8, 4, _xf32, xf32)
TILE_MFMA_SIZES(f32, 16, 8, f16, f16)
TILE_MFMA_SIZES(f32, 32, 16, _f16, f16)
TILE_MFMA_SIZES(f32, 8, 4, bf16, bf16)
TILE_MFMA_SIZES(f32, 16, 8, bf16_1k, bf16)
TILE_MFMA_SIZES(f32, 32, 16, _bf16, bf16)
TILE_MFMA_SIZES(i32, 16, 8, i8, i8)
TILE_MFMA_SIZES(i32, 32, 16, _i8, i8)
TILE_MFMA_SIZES(i32, 64, 32, _i8, i8)
TILE_PAIRS(TILE_DENSE, mfma_f32_16x16x32, , mfma_rule<16, 32>)
TILE_PAIRS(TILE_DENSE, mfma_f32_32x32x16, , mfma_rule<32, 16>)
TILE_MFMA_BLOCKS(f32, 1, f32, f32)
TILE_MFMA_BLOCKS(f32, 4, f16, f16)
TILE_MFMA_BLOCKS(f32, 2, bf16, bf16)
TILE_MFMA_BLOCKS(f32, 4, bf16_1k, bf16)
TILE_MFMA_BLOCKS(i32, 4, i8, i8)
TILE_SMFMAC(f32, 16, 32, f16)
TILE_SMFMAC(f32, 32, 16, f16)
TILE_SMFMAC(f32, 16, 32, bf16)
TILE_SMFMAC(f32, 32, 16, bf16)
TILE_SMFMAC(i32, 16, 64, i8)
TILE_SMFMAC(i32, 32, 32, i8)
TILE_PAIRS(TILE_SPARSE, smfmac_f32_16x16x64, , mfma_rule<16, 64>)
TILE_PAIRS(TILE_SPARSE, smfmac_f32_32x32x32, , mfma_rule<32, 32>)
TILE_F8F6F4(16, 128)
TILE_F8F6F4(32, 64)

#define TILE_INTEGER(NAME, BITS, ...)                                                               \
  TILE_BUILTIN(NAME)(TILE_SIGNED_OPERANDS, bool clamp) {                                            \
    return emu::integer_product<emu::__VA_ARGS__, BITS, false>(a_signed, a, b_signed, b, c, clamp); \
  }
#define TILE_SPARSE_INTEGER(K, BITS, W)                                                                     \
  TILE_BUILTIN(swmmac_i32_16x16x##K##_iu##BITS##_w##W)(TILE_SIGNED_OPERANDS, u32 positions, bool clamp) {   \
    return emu::integer_product<emu::wmma_gfx12_rule<K, W>, BITS, true>(a_signed, a, b_signed, b, c, clamp, \
                                                                        positions);                         \
  }
#define TILE_RDNA_HALVES(IN, W)                                                            \
  TILE_DENSE(wmma_f32_16x16x16_##IN##_w##W, IN, IN, f32, wmma_gfx11_rule<16, W>)           \
  TILE_BUILTIN(wmma_##IN##_16x16x16_##IN##_tied_w##W)(TILE_OPERANDS, bool high_half) {     \
    return emu::fixed_product<emu::wmma_gfx11_rule<16, W>, IN, IN, false>(                 \
        emu::accumulator_format<IN, 2>{.first = high_half ? 1 : 0}, a, b, c);              \
  }                                                                                        \
  TILE_DENSE(wmma_f32_16x16x16_##IN##_w##W##_gfx12, IN, IN, f32, wmma_gfx12_rule<16, W>)   \
  TILE_DENSE(wmma_##IN##_16x16x16_##IN##_w##W##_gfx12, IN, IN, IN, wmma_gfx12_rule<16, W>) \
  TILE_SPARSE(swmmac_f32_16x16x32_##IN##_w##W, IN, IN, f32, wmma_gfx12_rule<32, W>)        \
  TILE_SPARSE(swmmac_##IN##_16x16x32_##IN##_w##W, IN, IN, IN, wmma_gfx12_rule<32, W>)
#define TILE_RDNA(W)                                                               \
  TILE_RDNA_HALVES(f16, W)                                                         \
  TILE_RDNA_HALVES(bf16, W)                                                        \
  TILE_INTEGER(wmma_i32_16x16x16_iu8_w##W, 8, wmma_gfx11_rule<16, W>)              \
  TILE_INTEGER(wmma_i32_16x16x16_iu4_w##W, 4, wmma_gfx11_rule<16, W>)              \
  TILE_INTEGER(wmma_i32_16x16x16_iu8_w##W##_gfx12, 8, wmma_gfx12_rule<16, W>)      \
  TILE_INTEGER(wmma_i32_16x16x16_iu4_w##W##_gfx12, 4, wmma_gfx12_rule<16, W>)      \
  TILE_INTEGER(wmma_i32_16x16x32_iu4_w##W##_gfx12, 4, wmma_gfx12_rule<32, W>)      \
  TILE_PAIRS(TILE_DENSE, wmma_f32_16x16x16, _w##W##_gfx12, wmma_gfx12_rule<16, W>) \
  TILE_SPARSE_INTEGER(32, 8, W)                                                    \
  TILE_SPARSE_INTEGER(32, 4, W)                                                    \
  TILE_SPARSE_INTEGER(64, 4, W)                                                    \
  TILE_PAIRS(TILE_SPARSE, swmmac_f32_16x16x32, _w##W, wmma_gfx12_rule<32, W>)

TILE_RDNA(32)
TILE_RDNA(64)

#define TILE_GFX1250_HALVES(IN, OUT)                                                                               \
  TILE_BUILTIN(wmma_##OUT##_16x16x32_##IN)                                                                         \
  (bool /*negate*/, any_bits<A> a, bool /*negate*/, any_bits<B> b, int /*modifier*/, any_bits<C> c,                \
   Zeros... /*reuse*/) {                                                                                           \
    return emu::fixed_product<emu::wmma_gfx1250_rule<32>, IN, IN, false>(emu::accumulator_format<OUT>{}, a, b, c); \
  }
#define TILE_GFX1250_FP8(NAME, IN_A, IN_B, OUT, ...)                                                         \
  TILE_BUILTIN(NAME)(any_bits<A> a, any_bits<B> b, int /*modifier*/, any_bits<C> c, Zeros... /*reuse*/) {    \
    return emu::fixed_product<emu::__VA_ARGS__, IN_A, IN_B, false>(emu::accumulator_format<OUT>{}, a, b, c); \
  }

TILE_GFX1250_HALVES(f16, f32)
TILE_GFX1250_HALVES(f16, f16)
TILE_GFX1250_HALVES(bf16, f32)
TILE_GFX1250_HALVES(bf16, bf16)
TILE_PAIRS(TILE_GFX1250_FP8, wmma_f32_16x16x64, , wmma_gfx1250_rule<64>)
TILE_BUILTIN(wmma_i32_16x16x64_iu8)(TILE_SIGNED_OPERANDS, bool /*reuse_a*/, bool /*reuse_b*/, bool clamp) {
  return emu::integer_product<emu::wmma_gfx1250_rule<64>, 8, false>(a_signed, a, b_signed, b, c, clamp);
}
// NOLINTEND(bugprone-reserved-identifier,bugprone-macro-parentheses)

#undef TILE_GFX1250_FP8
#undef TILE_GFX1250_HALVES
#undef TILE_RDNA
#undef TILE_RDNA_HALVES
#undef TILE_SPARSE_INTEGER
#undef TILE_INTEGER
#undef TILE_F8F6F4
#undef TILE_SMFMAC
#undef TILE_MFMA_BLOCKS
#undef TILE_MFMA_SIZES
#undef TILE_MFMA
#undef TILE_PAIRS
#undef TILE_SPARSE
#undef TILE_DENSE
#undef TILE_OPERANDS
#undef TILE_SIGNED_OPERANDS
#undef TILE_BUILTIN

}  // namespace tile::arch
