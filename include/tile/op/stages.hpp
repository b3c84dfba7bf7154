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

// The mma stage: one instruction for each pair of fragments.
struct issue_by_rows {
  template <class Instruction, int M, int N>
  TILE_FN static void issue(typename Instruction::CVecType (&c)[M][N], const typename Instruction::AVecType (&a)[M],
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
