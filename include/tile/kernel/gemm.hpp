#pragma once

#include <tile/op/arithmetic.hpp>
#include <tile/pipeline/block.hpp>

namespace tile {

template <class Feed, class View> void check_result(std::string_view name, const View& view, const Feed& feed) {
  check_matrix(name, view);
  if (view.rows != feed.a.rows || view.cols != feed.right().rows)
    throw error(name, " is ", view.rows, " x ", view.cols, ", but a times b is ", feed.a.rows, " x ",
                feed.right().rows);
}

// D = alpha * A * B + beta * C, summed in i32 for integers, f64 for f64, and else f32. C is not read if beta is zero,
// and may be D itself.
template <class In, class Out = In, order AOrder = row_major, order BOrder = col_major> struct gemm {
  using scalar = sum_type<Out>;
  static constexpr bool can_split_k = true;

  matrix<const In, AOrder> a;
  matrix<const In, BOrder> b;
  matrix<Out> d;
  scalar alpha = 1;
  scalar beta = 0;
  matrix<const Out> c = d;

  constexpr auto feed() const { return product{a, b}; }

  TILE_FN void run(auto& block) const {
    auto sum = block.multiply();
    block.finish(sum, [&](const auto& piece, auto place) {
      auto y = alpha * cast<scalar>(piece);
      if (beta != 0) y = y + beta * cast<scalar>(place.load(c));
      place.store(d, cast<Out>(y));
    });
  }

  void check() const {
    check_result("d", d, feed());
    if (beta != 0) check_result("c", c, feed());
  }

  // Last, since clang drops the members after an assertion that fails, and then misses each of them.
  static_assert(!is_integer<Out> || (is_integer<In> && std::is_same_v<Out, i32>),
                "Make Out a float type, or i32 for integer inputs.");
};

}  // namespace tile
