// Which instruction multiplies a pair of types on a target.
#pragma once

#include <arch/core/instruction_list.hpp>
#include <arch/core/lane_mma.hpp>
#include <arch/core/rules.hpp>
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

template <class Target, class A, class B, class Flags = arch::default_flags>
concept multiplies =
    arch::mma_instruction<arch::select_mma<Target, A, B, sum_type<A>, arch::wave_tile{128, 128, 128}, Flags>>;

namespace detail {

// Narrow types that a target lacks are widened, exactly, to the other operand's 16-bit type if it has one. f32 and f64
// without an instruction take multiply-adds, never a type of less precision.
template <class Target, class A, class B, slice_work Work> struct instruction_types {
  using asked = std::conditional_t<Work == slice_work::microscaling, arch::scaled_flags, arch::default_flags>;
  static constexpr bool is_native = multiplies<Target, A, B, asked>;
  static constexpr bool by_lanes = !is_native && bits_of<A> >= 32;
  static constexpr bool is_valid =
      is_native || (by_lanes ? std::is_same_v<A, B> : !is_integer<A> && (std::is_same_v<A, B> || bits_of<B> < 16));

  // f16 takes half the work, but not scales, and gfx90a would flush the least e5m2.
  static constexpr bool fits_f16 = arch::both_of<A, B, e4m3, e4m3fnuz> && Work != slice_work::microscaling;
  using wide = std::conditional_t<std::is_same_v<A, f16> || fits_f16, f16, bf16>;
  using a = std::conditional_t<is_native, A, wide>;
  using b = std::conditional_t<is_native, B, wide>;
  using flags = std::conditional_t<is_native, asked, arch::default_flags>;
  using lanes =
      std::conditional_t<Target::wave_size == 64, doubled_mma<arch::lane_mma<A, A, A>>, arch::lane_mma<A, A, A>>;
};

constexpr arch::wave_tile wave_tile_of(tile_shape shape) {
  return {shape.m / shape.waves_m, shape.n / shape.waves_n, shape.k, shape.instruction};
}

template <class Target, class Types, tile_shape Shape> constexpr auto row_major_instruction() {
  using A = typename Types::a;
  using B = typename Types::b;
  using flags = typename Types::flags;
  constexpr arch::wave_tile tile = wave_tile_of(Shape);
  using direct = arch::select_mma<Target, A, B, sum_type<A>, tile, flags>;
  static_assert(arch::mma_instruction<direct>,
                "Make (m / waves_m, n / waves_n, k) a multiple of one of the target's instructions for these types.");
  if constexpr (direct::c_layout.registers[0].step.row == 0)
    return std::type_identity<direct>{};
  else
    return std::type_identity<
        transposed_mma<typename Target::template mma<B, A, sum_type<A>, direct::kN, direct::kM, direct::kK, flags>>>{};
}

}  // namespace detail

template <class Target, class A, class B, slice_work Work>
concept can_multiply = detail::instruction_types<Target, A, B, Work>::is_valid;

template <class Target, class A, class B, slice_work Work, tile_shape Shape> constexpr auto choose_instruction() {
  using types = detail::instruction_types<Target, A, B, Work>;
  constexpr bool is_covered = Shape.m % Shape.waves_m == 0 && Shape.n % Shape.waves_n == 0;
  static_cast<void>(broken_rule<!types::is_valid ? rules::same_types.id
                                : is_covered     ? 0
                                                 : rules::waves_cover_tile.id,
                                Target>{});
  if constexpr (types::by_lanes)
    return std::type_identity<typename types::lanes>{};
  else
    return detail::row_major_instruction<Target, types, Shape>();
}

// An instruction as plain values, with both operands as rows by K. M is 0 if there is none.
struct instruction_facts {
  int m = 0, n = 0, k = 0;
  distribution a{}, b{};
};

// What choose_instruction gives, for a shape that is known only at run time.
template <class Target, class A, class B, slice_work Work>
constexpr instruction_facts facts_of_choice(tile_shape shape) {
  using types = detail::instruction_types<Target, A, B, Work>;
  arch::wave_tile tile = detail::wave_tile_of(shape);
  instruction_facts best;
  int best_merit = 0;
  const auto consider = [&]<class Mma>(std::type_identity<Mma> /*instruction*/) {
    const int merit = arch::detail::merit<Mma>(tile);
    if (merit > best_merit) best = {Mma::kM, Mma::kN, Mma::kK, Mma::a_layout, transposed(Mma::b_layout)};
    best_merit = greater(best_merit, merit);
  };
  if constexpr (types::by_lanes) {
    tile.instruction_m = 0;
    consider(std::type_identity<typename types::lanes>{});
  } else {
    arch::for_each_type(arch::instructions_for<Target, typename types::a, typename types::b,
                                               sum_type<typename types::a>, typename types::flags>{},
                        consider);
  }
  return best;
}

}  // namespace tile
