// The stages around a matrix instruction. Pre brings an operand's fragment into the instruction's layout, mma issues
// the instruction over a wave tile, and post brings D into a layout that is good to store.
//
// A pre or post stage has two members:
//   outer(inner)        the layout on its far side from the instruction, given the one on its near side
//   apply<To>(fragment) the fragment in the next layout, which for pre is the inner one and for post the outer one
#pragma once

#include <boost/hana/basic_tuple.hpp>
#include <boost/hana/fold_left.hpp>
#include <boost/hana/type.hpp>
#include <tile/op/convert.hpp>

namespace tile {

// Leaves the layout alone. Other stages derive from it and replace one member or both.
struct identity_stage {
  static constexpr distribution outer(const distribution& inner) { return inner; }

  template <distribution To, class Fragment> TILE_FN static auto apply(const Fragment& fragment) {
    return convert<To>(fragment);
  }
};

// gfx11 wants each operand in both halves of the wave. Here both halves read it from LDS, so pre is free.
struct duplicate_from_lds : identity_stage {};

// Each half of the wave reads half of K and gets the rest from the other: half the LDS traffic, but lane shuffles.
struct duplicate_by_shuffle : identity_stage {
  static constexpr distribution outer(distribution layout) {
    for (digit& d : layout.lanes)
      if (d == copy_bit()) d = layout.registers.take(layout.registers.size - 1);
    return layout;
  }
};

// gfx11 gives even rows of D to one half of the wave and odd rows to the other. They trade, so that each holds a run.
struct shuffle_into_runs : identity_stage {
  static constexpr distribution outer(distribution layout) {
    const coord step = layout.registers[0].step;
    if (step.row + step.col != 2) return layout;
    const digit unit{2, {step.row / 2, step.col / 2}};
    layout.lanes[layout.lanes.find(unit)] = layout.registers.take(layout.registers.size - 1);
    digits registers{unit};
    registers.append(layout.registers);
    layout.registers = registers;
    return layout;
  }
};

// Numbers k anew, so that a lane's own k are neighbours. A sum does not change if A and B both do this.
constexpr distribution own_k_first(distribution layout) {
  int step = 1;
  const auto renumber = [&step](digits& index, bool odd) {
    for (digit& d : index) {
      if (d.step.col == 0 || (d.radix != 2) != odd) continue;
      d.step.col = step;
      step *= d.radix;
    }
  };
  renumber(layout.registers, false);
  renumber(layout.lanes, false);
  renumber(layout.registers, true);
  return layout;
}

// For a K that is a power of two below the instruction's. Registers are filled with zeros first, and then whole lanes.
template <int K> struct pad_k {
  static constexpr distribution outer(const distribution& inner) {
    distribution layout = with_padding(inner);
    const u32 padding = padding_bits(inner.registers, layout.registers);
    for (int i = inner.registers.size - 1; i >= 0; --i)
      if (((padding >> i) & 1U) != 0) layout.registers.take(i);
    return layout;
  }

  template <distribution To, class Target, class T, distribution From>
  TILE_FN static register_tile<Target, T, To> apply(const register_tile<Target, T, From>& fragment) {
    constexpr distribution padded = with_padding(To);
    constexpr u32 zero_lanes = padding_bits(To.lanes, padded.lanes);
    constexpr u32 zero_registers = padding_bits(To.registers, padded.registers);
    register_tile<Target, T, To> result{convert<padded>(fragment).values};
    if constexpr ((zero_lanes | zero_registers) != 0) {
      const bool is_zero_lane = zero_lanes != 0 && (lane_index<Target>() & zero_lanes) != 0;
      TILE_UNROLL
      for (int i = 0; i < result.size; ++i)
        if (is_zero_lane || (i & zero_registers) != 0) result.values.set(i, T{});
    }
    return result;
  }

 private:
  // The digits of k that K has no use for become copies.
  static constexpr distribution with_padding(distribution layout) {
    int k = layout.cols();
    for (digits* index : {&layout.registers, &layout.lanes}) {
      for (int i = index->size - 1; i >= 0 && k > K; --i) {
        if ((*index)[i].step.col == 0) continue;
        (*index)[i] = copy_bit();
        k /= 2;
      }
    }
    return own_k_first(layout);
  }

  static constexpr u32 padding_bits(const digits& inner, const digits& padded) {
    u32 bits = 0;
    for (int i = 0; i < inner.size; ++i) bits |= inner[i].step.col != 0 && padded[i] == copy_bit() ? 1U << i : 0;
    return bits;
  }
};

// gfx11 keeps each value of a 16-bit accumulator in one half of a 32-bit register: Spacing is the instruction's
// kCSpacing. Values are unpacked before the loop along K, and packed after it.
template <int Spacing, bool HighHalf = false> struct accumulator_packing {
  template <class T, int N> TILE_FN static vector<T, N * Spacing> unpack(const vector<T, N>& values) {
    if constexpr (Spacing == 1) {
      return values;
    } else {
      vector<T, N * Spacing> registers{};
      TILE_UNROLL
      for (int i = 0; i < N; ++i) registers.set_field(Spacing * i + (HighHalf ? 1 : 0), values.field(i));
      return registers;
    }
  }

  template <class T, int N> TILE_FN static vector<T, N / Spacing> pack(const vector<T, N>& registers) {
    if constexpr (Spacing == 1) {
      return registers;
    } else {
      vector<T, N / Spacing> values{};
      TILE_UNROLL
      for (int i = 0; i < N / Spacing; ++i) values.set_field(i, registers.field(Spacing * i + (HighHalf ? 1 : 0)));
      return values;
    }
  }
};

// The mma stage: one instruction for each pair of fragments.
struct issue_by_rows {
  template <class Instruction, class Sum, int M, int N>
  TILE_FN static void issue(Sum (&c)[M][N], const typename Instruction::AVecType (&a)[M],
                            const typename Instruction::BVecType (&b)[N]) {
    TILE_UNROLL
    for (int m = 0; m < M; ++m) {
      TILE_UNROLL
      for (int n = 0; n < N; ++n) c[m][n] = Instruction::exec(a[m], b[n], c[m][n]);
    }
  }
};

namespace detail {

template <class First, class Second> struct pre_pair {
  static constexpr distribution outer(const distribution& inner) { return First::outer(Second::outer(inner)); }

  template <distribution To, class Fragment> TILE_FN static auto apply(const Fragment& fragment) {
    return Second::template apply<To>(First::template apply<Second::outer(To)>(fragment));
  }
};

template <class First, class Second> struct post_pair {
  static constexpr distribution outer(const distribution& inner) { return Second::outer(First::outer(inner)); }

  template <distribution To, class Fragment> TILE_FN static auto apply(const Fragment& fragment) {
    return Second::template apply<To>(First::template apply<First::outer(Fragment::layout)>(fragment));
  }
};

template <template <class...> class Pair, class... Stages>
using chain = typename decltype(boost::hana::fold_left(boost::hana::basic_tuple<boost::hana::type<Stages>...>{},
                                                       boost::hana::template_t<Pair>{}))::type;

}  // namespace detail

// Several stages as one, in the order in which the data passes them.
template <class... Stages> using pre_chain = detail::chain<detail::pre_pair, Stages...>;
template <class... Stages> using post_chain = detail::chain<detail::post_pair, Stages...>;

}  // namespace tile
