// out = silu(x gate) * (x up), with x read once for both products.
#pragma once

#include <tile/tile.hpp>

namespace example {
using namespace tile;

struct swiglu {
  matrix<const bf16> x;
  matrix<const bf16, col_major> gate, up;
  matrix<bf16> out;

  constexpr auto feed() const { return two_products(x, gate, up); }

  TILE_FN void run(auto& block) const {
    auto sums = block.multiply();
    block.finish(sums,
                 [&](const auto& g, const auto& u, auto place) { place.store(out, cast<bf16>(fast::silu(g) * u)); });
  }

  void check() const { check_size("out", out, x.rows, gate.cols); }
};

}  // namespace example
