// Stand-ins for the matrix builtins. They place elements by the formulas of AMD's ISA guides and never by the library's
// layouts: a wrong layout would otherwise agree with itself.
#pragma once

#include <arch/amdgcn/builtins.hpp>
#include <arch/emu/workgroup.hpp>
#include <cmath>

namespace tile::emu {

// Element e of lane l is k_of(l, e) in A's row l % size and in B's column l % size, and row_of(l, e) in that column of
// D.
template <int Size, int K> struct mfma_rule {
  static constexpr int size = Size, k = K, lanes = 64, inputs = K * Size / lanes;
  static constexpr int k_of(int lane, int e) { return lane / Size * inputs + e; }
  static constexpr int row_of(int lane, int e) {
    return Size == 16 ? 4 * (lane / 16) + e : 8 * (e / 4) + 4 * (lane / 32) + e % 4;
  }
};

struct wmma_gfx11_rule {
  static constexpr int size = 16, k = 16, lanes = 32, inputs = 16;
  static constexpr int k_of(int /*lane*/, int e) { return e; }
  static constexpr int row_of(int lane, int e) { return 2 * e + lane / 16; }
};

struct wmma_gfx12_rule {
  static constexpr int size = 16, k = 16, lanes = 32, inputs = 8;
  static constexpr int k_of(int lane, int e) { return 8 * (e / 4) + 4 * (lane / 16) + e % 4; }
  static constexpr int row_of(int lane, int e) { return e + 8 * (lane / 16); }
};

template <class Rule, class In> struct matrix_model {
  using input = vector<In, Rule::inputs>;
  using accumulator = vector<f32, Rule::size * Rule::size / Rule::lanes>;
  static constexpr int distinct_lanes = Rule::size * Rule::k / Rule::inputs;

  struct operands {
    input a, b;
    accumulator c;
  };

  static accumulator issue(const input& a, const input& b, const accumulator& c) {
    operands mine{a, b, c};
    workgroup::active().meet(&multiply, &mine);
    return mine.c;
  }

  static void multiply(std::span<void* const> wave) {
    const auto lane = [&](int l) -> operands& { return *static_cast<operands*>(wave[l]); };
    for (int l = distinct_lanes; l < Rule::lanes; ++l) {
      const operands& first = lane(l % distinct_lanes);
      if (lane(l).a != first.a || lane(l).b != first.b)
        workgroup::active().fail("issues a WMMA whose groups of 16 lanes hold different A or B");
    }

    f32 a[Rule::size][Rule::k];
    f32 b[Rule::k][Rule::size];
    f32 d[Rule::size][Rule::size];
    for (int l = 0; l < distinct_lanes; ++l) {
      for (int e = 0; e < Rule::inputs; ++e) {
        a[l % Rule::size][Rule::k_of(l, e)] = static_cast<f32>(lane(l).a[e]);
        b[Rule::k_of(l, e)][l % Rule::size] = static_cast<f32>(lane(l).b[e]);
      }
    }
    for (int l = 0; l < Rule::lanes; ++l)
      for (int e = 0; e < accumulator::size; ++e) d[Rule::row_of(l, e)][l % Rule::size] = lane(l).c[e];

    // gfx90a flushes the subnormal inputs and results of its 16-bit instructions.
    const bool flushes = workgroup::active().shape().family == arch::family::cdna2;
    const f32 smallest_input = std::is_same_v<In, f16> ? 0x1p-14F : 0x1p-126F;
    if (flushes) {
      flush(a, smallest_input);
      flush(b, smallest_input);
    }
    for (int m = 0; m < Rule::size; ++m)
      for (int k = 0; k < Rule::k; ++k)
        for (int n = 0; n < Rule::size; ++n) d[m][n] += a[m][k] * b[k][n];
    if (flushes) flush(d, 0x1p-126F);

    for (int l = 0; l < Rule::lanes; ++l)
      for (int e = 0; e < accumulator::size; ++e) lane(l).c.set(e, d[Rule::row_of(l, e)][l % Rule::size]);
  }

  template <int Rows, int Cols> static void flush(f32 (&values)[Rows][Cols], f32 smallest) {
    for (auto& row : values)
      for (f32& value : row) value = std::abs(value) < smallest ? 0 : value;
  }
};

}  // namespace tile::emu

namespace tile::arch {

// Templates, so that a program compiles only the models it calls.
#define TILE_EMULATE(NAME, IN, ...)                                                                \
  template <class A, class B, class C, class... Immediates>                                        \
  C __builtin_amdgcn_##NAME(any_bits<A> a, any_bits<B> b, any_bits<C> c, Immediates... /*zero*/) { \
    using model = emu::matrix_model<emu::__VA_ARGS__, std::conditional_t<true, IN, A>>;            \
    return bit_cast<C>(model::issue(a, b, c));                                                     \
  }

// NOLINTBEGIN(bugprone-reserved-identifier)
TILE_EMULATE(mfma_f32_16x16x16f16, f16, mfma_rule<16, 16>)
TILE_EMULATE(mfma_f32_32x32x8f16, f16, mfma_rule<32, 8>)
TILE_EMULATE(mfma_f32_16x16x32_f16, f16, mfma_rule<16, 32>)
TILE_EMULATE(mfma_f32_32x32x16_f16, f16, mfma_rule<32, 16>)
TILE_EMULATE(mfma_f32_16x16x8bf16, bf16, mfma_rule<16, 8>)
TILE_EMULATE(mfma_f32_32x32x4bf16, bf16, mfma_rule<32, 4>)
TILE_EMULATE(mfma_f32_16x16x16bf16_1k, bf16, mfma_rule<16, 16>)
TILE_EMULATE(mfma_f32_32x32x8bf16_1k, bf16, mfma_rule<32, 8>)
TILE_EMULATE(mfma_f32_16x16x32_bf16, bf16, mfma_rule<16, 32>)
TILE_EMULATE(mfma_f32_32x32x16_bf16, bf16, mfma_rule<32, 16>)
TILE_EMULATE(wmma_f32_16x16x16_f16_w32, f16, wmma_gfx11_rule)
TILE_EMULATE(wmma_f32_16x16x16_bf16_w32, bf16, wmma_gfx11_rule)
TILE_EMULATE(wmma_f32_16x16x16_f16_w32_gfx12, f16, wmma_gfx12_rule)
TILE_EMULATE(wmma_f32_16x16x16_bf16_w32_gfx12, bf16, wmma_gfx12_rule)
// NOLINTEND(bugprone-reserved-identifier)

#undef TILE_EMULATE

}  // namespace tile::arch
