#pragma once

#include <tile/op/arithmetic.hpp>
#include <tile/op/broadcast.hpp>
#include <tile/op/math.hpp>

namespace tile {

// Numbers of rows by K, each times the scale of its 32 k. The window is onto rows by blocks of 32 k, but its origin is
// the tile's row and k.
template <class Target, class T, distribution Layout, class Window>
TILE_FN auto microscaled(const register_tile<Target, T, Layout>& numbers, const Window& scales) {
  return fast::rounded<bf16>(cast<f32>(numbers) *
                             cast<f32>(load_broadcast<Target, Layout, coord{1, 32}>(scales.view, scales.origin)));
}

}  // namespace tile
