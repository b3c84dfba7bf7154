// The index of the centroid nearest to each point. It has the largest x . c - |c|^2 / 2, and no score is ever stored.
#pragma once

#include <tile/tile.hpp>

namespace example {
using namespace tile;

// Points have up to Width dimensions.
template <int Width> struct nearest_centroid {
  matrix<const bf16> points, centroids;
  matrix<i32> nearest;
  matrix<const f32> half_squares{};  // |c|^2 / 2 in one row; left out if the centroids are of one length

  constexpr auto feed() const { return sweep<Width>(points, centroids); }

  TILE_FN void run(auto& block) const {
    auto best = block.each_row(indexed{-infinity, 0});
    block.for_each_tile([&](auto scores, auto place) {
      if (half_squares.data != nullptr) scores = scores - place.per_col(half_squares);
      scores = keep_cols(scores, centroids.rows - place.origin.col, -infinity);
      best = map(first_largest{}, best, row_argmax(scores, place.origin.col));
    });
    block.store_per_row(nearest, map([](indexed found) { return found.index; }, best));
  }

  void check() const {
    check_size("nearest", nearest, points.rows, 1);
    if (half_squares.data != nullptr) check_size("half_squares", half_squares, 1, centroids.rows);
    if (centroids.rows < 1 || centroids.rows > 1 << 30) throw error("there must be 1 to 2^30 centroids");
  }
};

}  // namespace example
