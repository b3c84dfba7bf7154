#pragma once

#include <tile/op/map.hpp>
#include <tile/pipeline/block.hpp>
#include <tile/pipeline/product.hpp>

namespace tile {

// D = alpha * A * B + beta * C, summed in f32. C is not read if beta is zero, and may be D itself.
template <class In, class Out = In, order AOrder = row_major, order BOrder = col_major> struct gemm {
  matrix<const In, AOrder> a;
  matrix<const In, BOrder> b;
  matrix<Out> d;
  f32 alpha = 1;
  f32 beta = 0;
  matrix<const Out> c = d;

  constexpr auto feed() const { return product{a, b}; }

  TILE_FN void run(auto& block) const {
    auto sum = block.accumulator();
    block.for_each_slice([&](const auto& a_slice, const auto& b_slice) { mma(sum, a_slice, b_slice); });
    block.for_each_piece(sum.get(), [&](auto y, auto place) {
      y = alpha * y;
      if (beta != 0) y = y + beta * cast<f32>(place.load(c));
      place.store(d, cast<Out>(y));
    });
  }

  void check() const {
    check_result("d", d);
    if (beta != 0) check_result("c", c);
  }

 private:
  void check_result(std::string_view name, const matrix<const Out>& view) const {
    check_matrix(name, view);
    if (view.rows != a.rows || view.cols != b.cols)
      throw error(name, " is ", view.rows, " x ", view.cols, ", but a times b is ", a.rows, " x ", b.cols);
  }
};

}  // namespace tile
