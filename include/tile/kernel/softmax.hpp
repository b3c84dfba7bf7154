// The softmax of each row. Sums are in f32.
#pragma once

#include <tile/kernel/exponential_sum.hpp>
#include <tile/pipeline/rows/row_pipeline.hpp>

namespace tile {
namespace detail {

template <class Out, class Row> TILE_FN exponential_sum sum_for_softmax(Row& row) {
  return sum_exponentials(row, exp_for<Out>{}, [](const auto& values) { return cast<f32>(values); });
}

template <class Row, class Out> TILE_FN void store_softmax(Row& row, exponential_sum all, const matrix<Out>& y) {
  const f32 inverse = all.inverse();
  row.for_each_chunk([&](const auto& values, auto chunk) {
    chunk.store(y, cast<Out>(map(exp_for<Out>{}, cast<f32>(values) - all.top) * inverse));
  });
}

// For rows that blocks share. This kernel sums each part, and the next combines those sums.
template <class T, class Out> struct sum_softmax_parts {
  matrix<const T> x;
  matrix<exponential_sum> sums;

  constexpr parts_of_rows<T> feed() const { return {{x}, static_cast<u32>(sums.cols)}; }
  TILE_FN void run(auto& row) const { row.store(sums, row.part(), sum_for_softmax<Out>(row)); }
};

template <class T, class Out> struct store_softmax_parts {
  sum_softmax_parts<T, Out> parts;
  matrix<Out> y;

  constexpr parts_of_rows<T> feed() const { return parts.feed(); }
  TILE_FN void run(auto& row) const {
    store_softmax(row, joined(row, exp_for<Out>{}, row.one_each(parts.sums, exponential_sum{})), y);
  }
};

}  // namespace detail

// A row of minus infinities gives zeros, and one with a NaN or plus infinity gives NaNs. y may be x.
template <class T, class Out = T> struct softmax {
  static_assert(one_of<T, f16, bf16, f32> && one_of<Out, f16, bf16, f32>, "softmax takes and gives f16, bf16 or f32.");

  matrix<const T> x;
  matrix<Out> y;

  constexpr rows_of<T> feed() const { return {x}; }
  TILE_FN void run(auto& row) const { detail::store_softmax(row, detail::sum_for_softmax<Out>(row), y); }

  template <class Queue> void queue_in_parts(Queue& queue, i64 parts) const {
    const detail::sum_softmax_parts<T, Out> sum{
        x, {queue.template scratch<detail::exponential_sum>(x.rows * parts), x.rows, parts}};
    queue.launch(sum);
    queue.launch(detail::store_softmax_parts<T, Out>{sum, y});
  }

  void check() const { check_size("y", y, x.rows, x.cols); }
};

}  // namespace tile
