// Conversions that move elements between waves, through LDS.
#pragma once

#include <tile/op/shared_access.hpp>

namespace tile {

// LDS that nothing else uses. All threads of the block must make each call that takes it.
template <int Bytes> struct lds_scratch {
  u32 address = 0;
};

// Between any two distributions of a tile. The scratch is touched only if elements change waves.
template <distribution To, class Target, class T, distribution From, int Bytes>
TILE_FN register_tile<Target, T, To> convert(const register_tile<Target, T, From>& tile, lds_scratch<Bytes> scratch,
                                             call_site site = {}) {
  TILE_TRACE(site);
  constexpr bool is_same_tile = From.rows() == To.rows() && From.cols() == To.cols();
  if constexpr (!is_same_tile) {
    static_cast<void>(enforce<is_same_tile, rules::same_tile.id>{});
    return {};
  } else if constexpr (From.waves == To.waves) {
    return convert<To>(tile);
  } else {
    static_assert(From.rows() * From.cols() * sizeof(T) <= Bytes,
                  "The tile does not fit into the block's LDS scratch: raise LdsBytes in tiles<>.");
    const shared_tile<Target, T, shared_layout_for<Target, T>(From, To)> lds{scratch.address};
    if (is_first_copy<From.waves>(wave_index<Target>())) store(lds, tile);
    Target::sync_block();
    const auto result = load<To>(lds);
    Target::sync_block();
    return result;
  }
}

}  // namespace tile
