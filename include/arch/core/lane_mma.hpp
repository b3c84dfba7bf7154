// A matrix instruction made of ordinary arithmetic, for a wave of 32 lanes. Each lane holds all k of its two rows of A
// and its four columns of B, so no value crosses lanes.
#pragma once

#include <arch/core/mma.hpp>

namespace tile::arch {

// A template only because nvcc cannot pass layouts that depend on no parameter on to its host compiler.
template <class C> constexpr mma_layouts lane_mma_layouts() {
  const digits lanes{col_bit(4), col_bit(8), row_bit(1), row_bit(2), row_bit(4)};
  mma_layouts layouts{.a{{col_bit(1), col_bit(2), row_bit(8)}, lanes},
                      .b{{row_bit(1), row_bit(2), col_bit(1), col_bit(2)}, lanes},
                      .c{{col_bit(1), col_bit(2), row_bit(8)}, lanes}};
  for (digit& d : layouts.a.lanes) d.step.col = 0;
  for (digit& d : layouts.b.lanes) d.step.row = 0;
  return layouts;
}

using lane_mma_shapes = mma_shapes<mma_shape<16, 16, 4>>;

struct multiply_and_add {
  template <class A, class B, class C> TILE_FN static C dot(const vector<A, 4>& a, const vector<B, 4>& b, C c) {
    // Integers wrap, as in a matrix instruction.
    using sum = std::conditional_t<is_integer<C>, u32, C>;
    auto total = static_cast<sum>(c);
    TILE_UNROLL
    for (int k = 0; k < 4; ++k) total += static_cast<sum>(number_cast<C>(a[k]) * number_cast<C>(b[k]));
    return static_cast<C>(total);
  }
};

template <class A, class B, class C, class Arithmetic = multiply_and_add>
struct lane_mma : mma_description<mma_kind::lane_arithmetic, A, B, C, default_flags, lane_mma_layouts<C>()> {
  TILE_FN static vector<C, 8> exec(const vector<A, 8>& a, const vector<B, 16>& b, vector<C, 8> c) {
    TILE_UNROLL
    for (int i = 0; i < 8; ++i) c.set(i, Arithmetic::dot(a.template run<4>(i / 4), b.template run<4>(i % 4), c[i]));
    return c;
  }
};

}  // namespace tile::arch
