// Which instruction multiplies a pair of types on a target.
#pragma once

#include <arch/core/lane_mma.hpp>
#include <tile/pipeline/product.hpp>
#include <tile/pipeline/tile_shape.hpp>

namespace tile {

// Computes D's transpose from B's and A's. On AMD this turns a lane's run of rows into a run of columns.
template <class Mma> struct transposed_mma {
  using AType = typename Mma::BType;
  using BType = typename Mma::AType;
  using CType = typename Mma::CType;
  using AVecType = typename Mma::BVecType;
  using BVecType = typename Mma::AVecType;
  using CVecType = typename Mma::CVecType;
  static constexpr arch::mma_controls controls = Mma::controls;
  static constexpr int kM = Mma::kN, kN = Mma::kM, kK = Mma::kK;
  static constexpr distribution a_layout = transposed(Mma::b_layout);
  static constexpr distribution b_layout = transposed(Mma::a_layout);
  static constexpr distribution c_layout = transposed(Mma::c_layout);

  TILE_FN static CVecType exec(const AVecType& a, const BVecType& b, const CVecType& c) { return Mma::exec(b, a, c); }

  template <class Scales>
  TILE_FN static CVecType exec(const AVecType& a, const BVecType& b, const CVecType& c, Scales a_scales,
                               Scales b_scales) {
    return Mma::exec(b, a, c, b_scales, a_scales);  // NOLINT(readability-suspicious-call-argument)
  }
};

// Multiply-adds for a wave of 64: the upper 32 lanes take 16 more rows.
template <class Mma> struct doubled_mma : Mma {
  static constexpr distribution with_lane(distribution layout, digit top) {
    layout.lanes.push(top);
    return layout;
  }

  static constexpr int kM = 2 * Mma::kM;
  static constexpr distribution a_layout = with_lane(Mma::a_layout, row_bit(Mma::kM));
  static constexpr distribution b_layout = with_lane(Mma::b_layout, copy_bit());
  static constexpr distribution c_layout = with_lane(Mma::c_layout, row_bit(Mma::kM));
};

namespace detail {

template <class Target, class A, class B, tile_shape Shape, class Flags> constexpr auto row_major_instruction() {
  constexpr arch::wave_tile tile{Shape.m / Shape.waves_m, Shape.n / Shape.waves_n, Shape.k, Shape.instruction};
  using direct = arch::select_mma<Target, A, B, sum_type<A>, tile, Flags>;
  static_assert(arch::mma_instruction<direct>,
                "No matrix instruction of this target has these types and divides (m / waves_m, n / waves_n, k).");
  if constexpr (direct::c_layout.registers[0].step.row == 0)
    return std::type_identity<direct>{};
  else
    return std::type_identity<
        transposed_mma<typename Target::template mma<B, A, sum_type<A>, direct::kN, direct::kM, direct::kK, Flags>>>{};
}

}  // namespace detail

template <class Target, class A, class B, class Flags = arch::default_flags>
concept multiplies =
    arch::mma_instruction<arch::select_mma<Target, A, B, sum_type<A>, arch::wave_tile{128, 128, 128}, Flags>>;

// Narrow types that a target lacks are widened, exactly, to the other operand's 16-bit type or to bf16. f32 and f64
// without an instruction take multiply-adds, never a type of less precision.
template <class Target, class A, class B, slice_work Work, tile_shape Shape> constexpr auto choose_instruction() {
  static_assert(Shape.m % Shape.waves_m == 0 && Shape.n % Shape.waves_n == 0,
                "The waves do not cover the tile: make m a multiple of waves_m, and n of waves_n.");
  using flags = std::conditional_t<Work == slice_work::microscaling, arch::scaled_flags, arch::default_flags>;
  if constexpr (multiplies<Target, A, B, flags>) {
    return detail::row_major_instruction<Target, A, B, Shape, flags>();
  } else if constexpr (bits_of<A> >= 32) {
    static_assert(std::is_same_v<A, B>, "Give A and B the same type.");
    using lanes = arch::lane_mma<A, B, A>;
    return std::type_identity<std::conditional_t<Target::wave_size == 64, doubled_mma<lanes>, lanes>>{};
  } else {
    static_assert(!is_integer<A> && (bits_of<B> < 16 || std::is_same_v<A, B>),
                  "Give A and B the same type, or B a narrower one.");
    using wide = std::conditional_t<std::is_same_v<A, f16>, f16, bf16>;
    return detail::row_major_instruction<Target, wide, wide, Shape, arch::default_flags>();
  }
}

}  // namespace tile
