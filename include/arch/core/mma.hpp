// What every matrix instruction has in common: D = A * B + C, with A of M x K, B of K x N, and C and D of M x N.
#pragma once

#include <arch/core/encoding.hpp>
#include <arch/core/missing_instruction.hpp>
#include <arch/core/vector.hpp>
#include <boost/hana/basic_tuple.hpp>
#include <boost/hana/fold_left.hpp>
#include <boost/hana/type.hpp>

namespace tile::arch {

enum class mma_kind { mfma, wmma, lane_arithmetic, mma_sync, wgmma };

enum class mma_form {
  dense,
  multi_block,  // several independent products at once
  sparse,       // A holds two of every four k, and exec also takes their positions
  scaled        // exec also takes a power of two for every 32 k of each row of A and column of B
};

// An instruction exists only with the controls that it obeys. Signedness follows from the types.
struct mma_controls {
  mma_form form = mma_form::dense;
  bool clamp = false;                      // an integer result saturates instead of wrapping
  bool high_half = false;                  // the half of each register that gfx11's 16-bit accumulators use
  int a_scale_byte = 0, b_scale_byte = 0;  // which of a lane's four scales applies
};

template <mma_controls Controls> struct mma_flags {
  static constexpr mma_controls controls = Controls;
};

template <mma_form Form> using form_flags = mma_flags<mma_controls{.form = Form}>;
using default_flags = form_flags<mma_form::dense>;
using multi_block_flags = form_flags<mma_form::multi_block>;
using sparse_flags = form_flags<mma_form::sparse>;
using scaled_flags = form_flags<mma_form::scaled>;
using clamp_flags = mma_flags<mma_controls{.clamp = true}>;
using high_half_flags = mma_flags<mma_controls{.high_half = true}>;

// How an instruction spreads its operands over a wave. The blocks of A and C lie one below the other, and B's side by
// side. A sparse A has a column for each value that it keeps.
struct mma_layouts {
  distribution a, b, c;
  int blocks = 1;
  int c_spacing = 1;  // 2 where each 16-bit value of C has a 32-bit register to itself
};

namespace detail {

// How many rows below `limit` an index steps over.
constexpr int rows_in(const digits& index, int limit) {
  int count = 1;
  for (const digit& d : index) count *= d.step.row > 0 && d.step.row < limit ? d.radix : 1;
  return count;
}

}  // namespace detail

// Everything about an instruction but exec. The constants keep Composable Kernel's names.
template <mma_kind Kind, class A, class B, class C, class Flags, mma_layouts Layouts> struct mma_description {
  using AType = A;
  using BType = B;
  using CType = C;
  static constexpr mma_kind OpType = Kind;
  static constexpr mma_controls controls = Flags::controls;
  static constexpr distribution a_layout = Layouts.a, b_layout = Layouts.b, c_layout = Layouts.c;

  static constexpr int kAMBlock = Layouts.blocks, kBNBlock = Layouts.blocks;
  static constexpr int kM = c_layout.rows() / kAMBlock, kN = c_layout.cols(), kK = b_layout.rows();
  static constexpr int kAMLane = detail::rows_in(a_layout.lanes, kM);
  static constexpr int kBNLane = detail::rows_in(transposed(b_layout).lanes, kN);
  static constexpr int kABKLane = detail::rows_in(b_layout.lanes, kK);
  static constexpr int kABKPerLane = kK / kABKLane;
  static constexpr int kRepeat = index_count(b_layout.lanes) / (kBNBlock * kBNLane * kABKLane);
  static constexpr int kCMLane = detail::rows_in(c_layout.lanes, kM);
  static constexpr int kCNLane = detail::rows_in(transposed(c_layout).lanes, kN);
  static constexpr int kCM1PerLane = column_run(transposed(c_layout), kM);
  static constexpr int kCM0PerLane = kM / (kCMLane * kCM1PerLane);
  static constexpr int kCSpacing = Layouts.c_spacing;

  using AVecType = vector<A, a_layout.register_count()>;
  using BVecType = vector<B, b_layout.register_count()>;
  using CVecType = vector<C, c_layout.register_count() * kCSpacing>;
};

template <class A, class B, class... Choices>
concept both_of = one_of<A, Choices...> && one_of<B, Choices...>;

template <class Mma>
concept mma_instruction = requires {
  Mma::OpType;
  Mma::c_layout;
};

template <int M, int N, int K> struct mma_shape {
  template <class Target, class A, class B, class C, class Flags>
  using instruction = typename Target::template mma<A, B, C, M, N, K, Flags>;
};

template <class... Shapes> using mma_shapes = boost::hana::basic_tuple<boost::hana::type<Shapes>...>;

struct wave_tile {
  int m = 0, n = 0, k = 0;
  int instruction_m = 0;  // asks for instructions with this many rows; 0 leaves the choice open
};

namespace detail {

// 16 rows win (they beat 32 in HipKittens' measurements), then the most work in one instruction.
template <class Mma> constexpr int merit(wave_tile tile) {
  if constexpr (mma_instruction<Mma>) {
    const bool fits = tile.m % Mma::kM == 0 && tile.n % Mma::kN == 0 && tile.k % Mma::kK == 0;
    const bool wanted = tile.instruction_m == 0 || tile.instruction_m == Mma::kM;
    return fits && wanted ? (Mma::kM == 16 ? 1 << 16 : 0) + Mma::kN * Mma::kK : 0;
  } else {
    return 0;
  }
}

template <class Target, class A, class B, class C, wave_tile Tile, class Flags> struct keep_better {
  template <class Best, class Shape> constexpr auto operator()(Best /*best*/, Shape /*shape*/) const {
    using candidate = typename Shape::type::template instruction<Target, A, B, C, Flags>;
    constexpr bool better = merit<candidate>(Tile) > merit<typename Best::type>(Tile);
    return std::conditional_t<better, boost::hana::type<candidate>, Best>{};
  }
};

}  // namespace detail

// The best of the target's instructions that tiles a wave tile exactly, or missing_instruction.
template <class Target, class A, class B, class C, wave_tile Tile, class Flags = default_flags>
using select_mma = typename decltype(boost::hana::fold_left(typename Target::shapes{},
                                                            boost::hana::type<missing_instruction<Target>>{},
                                                            detail::keep_better<Target, A, B, C, Tile, Flags>{}))::type;

}  // namespace tile::arch
