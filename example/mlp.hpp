// out = relu(x up^T) down^T. The hidden layer, of any size, never leaves the registers.
#pragma once

#include <tile/tile.hpp>

namespace example {
using namespace tile;

// x and out have up to Width columns.
template <int Width> struct mlp {
  matrix<const bf16> x, up, down;
  matrix<bf16> out;

  constexpr auto feed() const { return back_to_back<Width>(x, up, transposed(down)); }

  TILE_FN void run(auto& block) const {
    const auto y = block.accumulate([](const auto& hidden, auto /*place*/) { return math::relu(hidden); });
    block.store(out, cast<bf16>(y));
  }

  void check() const { check_size("out", out, x.rows, down.rows); }
};

}  // namespace example
