// out = log(sum(exp(x w))) over each row, as a cross-entropy loss needs it. The logits are never stored.
#pragma once

#include <tile/tile.hpp>

namespace example {
using namespace tile;

struct log_sum_exp {
  matrix<const bf16> x;
  matrix<const bf16, col_major> w;
  matrix<f32> out;

  // The sum of exp(logit - top) over some columns.
  struct row_value {
    f32 top, sum;
  };

  static constexpr f32 lowest = -3e38F;  // finite, so that subtracting it never gives NaN

  TILE_FN static row_value no_columns() { return {lowest, 0}; }

  TILE_FN static row_value combine(row_value a, row_value b) {
    const f32 top = greater(a.top, b.top);
    return {top, a.sum * fast::exp(a.top - top) + b.sum * fast::exp(b.top - top)};
  }

  constexpr auto feed() const { return product{x, w}; }

  TILE_FN void run(auto& block) const {
    auto sum = block.multiply();
    block.reduce_rows(sum, [&](const auto& all, auto place) {
      const auto logits = keep_cols(all, w.cols - place.origin.col, -infinity);
      const auto top = maximum(row_max(logits), lowest);
      return map([](f32 t, f32 s) { return row_value{t, s}; }, top, row_sum(fast::exp(logits - top)));
    });
  }

  TILE_FN void finish_row(i64 row, row_value total) const { out(row, 0) = total.top + math::log(total.sum); }

  void check() const { check_size("out", out, x.rows, 1); }
};

}  // namespace example
