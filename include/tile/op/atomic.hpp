// Stores that combine with what is there, for blocks that share an output. Their order differs from run to run.
#pragma once

#include <arch/core/atomics.hpp>
#include <tile/op/global_access.hpp>

namespace tile {
namespace detail {

// Calls update(address, value) once for each element, however many threads hold it.
template <class Window, class Target, class T, distribution Layout, class Update>
TILE_DEVICE void for_each_element(const Window& to, const register_tile<Target, T, Layout>& tile, Update update) {
  if (!is_first_copy<Layout.lanes>(lane_index<Target>()) || !is_first_copy<Layout.waves>(wave_index<Target>())) return;
  for_each_run<Target, Layout, 1>(to, [&](int i, T* data, int count, bool /*whole*/) {
    if (count <= 0 || !is_first_copy<Layout.registers>(i)) return;
    TILE_IF_EMULATED(emu::observer->write(data, data, sizeof(T)));
    TILE_INLINE_CALL update(data, tile.values[i]);
  });
}

}  // namespace detail

// `to` is a window on a row-major matrix or on a view.
template <class Window, any_tile Tile>
TILE_DEVICE void atomic_add(const Window& to, const Tile& tile, call_site site = {}) {
  TILE_TRACE(site, traced(to));
  detail::for_each_element(to, tile, [](auto* data, auto value) { arch::atomic_add(data, value); });
}

template <class Window, any_tile Tile, class Combine>
TILE_DEVICE void atomic_update(const Window& to, const Tile& tile, Combine combine, call_site site = {}) {
  TILE_TRACE(site, traced(to));
  detail::for_each_element(to, tile, [&](auto* data, auto value) { arch::atomic_update(data, value, combine); });
}

}  // namespace tile
