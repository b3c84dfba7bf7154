// The largest entries of each row, and their softmax.
#pragma once

#include <tile/kernel/exponential_sum.hpp>
#include <tile/pipeline/rows/row_pipeline.hpp>

namespace tile {
namespace detail {

// A number and its column as one integer, which is larger for a larger number, and of equal ones for the first.
struct ranked {
  static constexpr u32 sign = 0x80000000;

  u64 key;

  TILE_FN static ranked of(f32 value, i32 col) {
    const u32 bits = bit_cast<u32>(value + 0);  // -0 becomes 0
    return {(u64{bits ^ (bits < sign ? sign : ~0U)} << 32) | ~static_cast<u32>(col)};
  }
  TILE_FN f32 value() const {
    const auto bits = static_cast<u32>(key >> 32);
    return bit_cast<f32>(bits ^ (bits < sign ? ~0U : sign));
  }
  TILE_FN i32 col() const { return static_cast<i32>(~key); }
};

}  // namespace detail

// The columns of each row's k largest logits, from the largest down and of equal ones the first, and their softmax.
// NaN counts as minus infinity and weighs nothing, so the ids are always k different columns.
template <class T> struct topk_softmax {
  static_assert(one_of<T, f16, bf16, f32>, "topk_softmax takes f16, bf16 or f32.");

  matrix<const T> x;
  matrix<i32> ids;  // rows x k
  matrix<f32> weights;
  bool renormalize = false;  // makes the k weights add up to 1

  constexpr rows_of<T> feed() const { return {x}; }

  TILE_FN void run(auto& row) const {
    const detail::exp_for<f32> exp;
    detail::exponential_sum picked;
    detail::ranked pick{~u64{0}};
    for (u32 rank = 0; rank < ids.cols; ++rank) {
      pick = best_after(row, pick);
      picked.top = larger{}(picked.top, pick.value());
      const f32 weight = exp(pick.value() - picked.top);
      picked.sum += weight;
      row.store(ids, rank, pick.col());
      row.store(weights, rank, weight);
    }
    if (!renormalize) picked = detail::sum_exponentials(row, exp, [](const auto& values) { return logits(values); });
    row.update(weights, [inverse = picked.inverse()](f32 weight) { return weight * inverse; });
  }

  void check() const {
    check_size("ids", ids, x.rows, ids.cols);
    check_size("weights", weights, x.rows, ids.cols);
    if (ids.cols > x.cols) throw error("cannot pick ", ids.cols, " of ", x.cols, " columns");
  }

 private:
  template <any_tile Tile> TILE_FN static auto logits(const Tile& values) {
    return minimum(maximum(cast<f32>(values), -infinity), largest_f32);
  }

  // The best entry of those that rank below `last`.
  template <class Row> TILE_FN static detail::ranked best_after(Row& row, detail::ranked last) {
    return {row.reduce(u64{0}, larger{}, [&](const auto& values, auto chunk) {
      return map(
          [&](f32 value, i32 col) {
            const u64 key = detail::ranked::of(value, col).key;
            return key < last.key ? key : 0;
          },
          logits(values), chunk.columns());
    })};
  }
};

}  // namespace tile
