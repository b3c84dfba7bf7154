// A transpose is a copy into the other order. The block turns its tile in LDS, so both sides coalesce.
#pragma once

#include <tile/tile.hpp>

namespace example {
using namespace tile;

template <class T> struct transpose {
  matrix<const T> from;
  matrix<T> to;

  constexpr auto feed() const { return tiles<64, 64, 256, 64 * 64 * sizeof(T)>{from.rows, from.cols}; }

  TILE_FN void run(auto& block) const { block.store(transposed(to), block.load(from)); }

  void check() const {
    check_matrix("from", from);
    check_size("to", to, from.cols, from.rows);
  }
};

}  // namespace example
