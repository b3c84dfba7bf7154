// What every matrix instruction has in common: D = A * B + C, with A of M x K, B of K x N, and C and D of M x N.
#pragma once

#include <arch/core/encoding.hpp>
#include <arch/core/vector.hpp>
#include <boost/hana/fold_left.hpp>
#include <boost/hana/tuple.hpp>
#include <boost/hana/type.hpp>

namespace tile::arch {

enum class mma_kind { mfma, wmma, mma_sync, wgmma };

// An instruction's control flags.
struct default_flags {};

// How an instruction spreads its operands over a wave. Its constants and layouts all follow from this.
struct mma_geometry {
  int m = 0, n = 0, k = 0;
  int wave_size = 0;
  int k_run = 0;   // consecutive k in a lane, before the next group of lanes continues
  int c_run = 0;   // likewise for C's rows
  int repeat = 1;  // copies of A and B in the wave
};

// AMD's pattern: the low lane bits pick a row of A or a column of B and C, and the groups of lanes share out the
// other axis in runs. The constants keep Composable Kernel's names.
template <mma_kind Kind, class A, class B, class C, mma_geometry G> struct mma_description {
  using AType = A;
  using BType = B;
  using CType = C;
  static constexpr mma_kind OpType = Kind;
  static constexpr int kM = G.m, kN = G.n, kK = G.k;

  static constexpr int kAMBlock = 1, kBNBlock = 1;
  static constexpr int kAMLane = G.m, kBNLane = G.n;
  static constexpr int kRepeat = G.repeat;
  static constexpr int kABKLane = G.wave_size / (kAMLane * kRepeat);
  static constexpr int kABKPerLane = G.k / kABKLane;
  static constexpr int kCNLane = G.n;
  static constexpr int kCMLane = G.wave_size / kCNLane;
  static constexpr int kCM1PerLane = G.c_run;
  static constexpr int kCM0PerLane = G.m / (kCMLane * kCM1PerLane);

  using AVecType = vector<A, kABKPerLane>;
  using BVecType = vector<B, kABKPerLane>;
  using CVecType = vector<C, kCM0PerLane * kCM1PerLane>;

  static constexpr distribution a_layout = distribute({.copies = {kRepeat},
                                                       .rows = {kAMLane},
                                                       .cols = {kABKPerLane / G.k_run, kABKLane, G.k_run},
                                                       .lanes = {copy_factor(0), col_factor(1), row_factor(0)},
                                                       .registers = {col_factor(0), col_factor(2)}});
  static constexpr distribution b_layout = transposed(a_layout);
  static constexpr distribution c_layout = distribute({.rows = {kCM0PerLane, kCMLane, kCM1PerLane},
                                                       .cols = {kCNLane},
                                                       .lanes = {row_factor(1), col_factor(0)},
                                                       .registers = {row_factor(0), row_factor(2)}});
};

template <class Mma>
concept mma_instruction = requires {
  Mma::OpType;
  Mma::c_layout;
};

// The base of an instruction that its target lacks.
template <class Target> struct missing_instruction {
  template <class... Operands> TILE_FN static void exec(const Operands&... /*operands*/) {
    static_assert(sizeof(Target) == 0, "This target has no matrix instruction of these types and this shape.");
  }
};

template <int M, int N, int K> struct mma_shape {
  template <class Target, class A, class B, class C, class Flags>
  using instruction = typename Target::template mma<A, B, C, M, N, K, Flags>;
};

template <class... Shapes> using mma_shapes = boost::hana::tuple<boost::hana::type<Shapes>...>;

struct wave_tile {
  int m = 0, n = 0, k = 0;
  int instruction_m = 0;  // asks for instructions with this many rows; 0 leaves the choice open
};

namespace detail {

// The fewest rows win (16x16 beats 32x32 in HipKittens' measurements), then the most work in one instruction.
template <class Mma> constexpr int merit(wave_tile tile) {
  if constexpr (mma_instruction<Mma>) {
    const bool fits = tile.m % Mma::kM == 0 && tile.n % Mma::kN == 0 && tile.k % Mma::kK == 0;
    const bool wanted = tile.instruction_m == 0 || tile.instruction_m == Mma::kM;
    return fits && wanted ? ((128 - Mma::kM) << 16) + Mma::kN * Mma::kK : 0;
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
