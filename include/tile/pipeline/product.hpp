#pragma once

#include <tile/core/error.hpp>
#include <tile/core/matrix.hpp>
#include <tile/pipeline/tile_order.hpp>

namespace tile {

// What a kernel feeds to its pipeline: A of M x K and B of K x N.
template <class A, order AOrder, class B, order BOrder> struct product {
  using left_type = std::remove_const_t<A>;
  using right_type = std::remove_const_t<B>;

  matrix<A, AOrder> a;
  matrix<B, BOrder> b;

  // Pipelines treat both operands alike, as rows by K.
  constexpr matrix<const A, AOrder> left() const { return a; }
  constexpr matrix<const B, opposite(BOrder)> right() const { return transposed(b); }

  constexpr int steps(int step_k) const { return static_cast<int>(ceil_div<u64>(a.cols, step_k)); }

  // The tiles that cover D. Throws if the operands are not a valid product.
  tile_grid checked_grid(int tile_m, int tile_n, int step_k) const {
    check_matrix("a", a);
    check_matrix("b", b);
    if (a.cols != b.rows) throw error("b has ", b.rows, " rows, but a has ", a.cols, " columns");
    constexpr i64 limit = i64{1} << 30;
    const i64 rows = ceil_div<i64>(a.rows, tile_m);
    const i64 cols = ceil_div<i64>(b.cols, tile_n);
    if (cols > 0 && rows > limit / cols)
      throw error("a result of ", a.rows, " x ", b.cols, " has more than 2^30 tiles");
    if (a.cols / step_k > limit) throw error("K = ", a.cols, " takes more than 2^30 steps");
    return {static_cast<u32>(rows), static_cast<u32>(cols)};
  }
};

template <class A, order AOrder, class B, order BOrder>
product(matrix<A, AOrder>, matrix<B, BOrder>) -> product<A, AOrder, B, BOrder>;

}  // namespace tile
