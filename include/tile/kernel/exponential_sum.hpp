// The denominator of a softmax.
#pragma once

#include <tile/op/math.hpp>
#include <tile/op/reduce.hpp>

namespace tile::detail {

template <class Out> struct exp_for {
  TILE_FN f32 operator()(f32 x) const { return sizeof(Out) < 4 ? fast::exp(x) : math::exp(x); }
};

// The sum of e^(x - top) over a row, where top is the largest x, but finite even if all are minus infinity.
struct exponential_sum {
  f32 top = -largest_f32;
  f32 sum = 0;

  TILE_FN f32 inverse() const { return sum == 0 ? 0 : math::reciprocal(sum); }
};

// Of what all of a row's threads have.
template <class Row, class Exp> TILE_FN exponential_sum joined(Row& row, Exp exp, exponential_sum mine) {
  const f32 top = row.join(mine.top, -largest_f32, larger{});
  return {top, row.join(mine.sum * exp(mine.top - top), 0.0F, add{})};
}

// Of logits(values), in one pass.
template <class Row, class Exp, class Logits>
TILE_FN exponential_sum sum_exponentials(Row& row, Exp exp, Logits logits) {
  exponential_sum mine;
  row.for_each_chunk([&](const auto& values, auto /*chunk*/) {
    const auto part = logits(values);
    const f32 top = larger{}(mine.top, row_max(part).values[0]);
    mine = {top, mine.sum * exp(mine.top - top) + row_sum(map(exp, part - top)).values[0]};
  });
  return joined(row, exp, mine);
}

}  // namespace tile::detail
