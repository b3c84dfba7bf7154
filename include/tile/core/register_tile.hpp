#pragma once

#include <arch/core/encoding.hpp>
#include <tile/core/targets.hpp>

namespace tile {

// One lane's share of a tile that Layout spreads over a wave or a block.
template <class Target, class T, distribution Layout> struct register_tile {
  using target_type = Target;
  using value_type = T;
  static constexpr distribution layout = Layout;
  static constexpr int size = Layout.register_count();

  vector<T, size> values;

  // The element that this lane holds in register i.
  TILE_FN static coord coord_of(int i) { return thread_origin<Target, Layout>() + coord_at<Layout.registers>(i); }
};

// Costs nothing: each lane keeps its values.
template <class Target, class T, distribution Layout>
TILE_FN register_tile<Target, T, transposed(Layout)> transposed(const register_tile<Target, T, Layout>& tile) {
  return {tile.values};
}

}  // namespace tile
