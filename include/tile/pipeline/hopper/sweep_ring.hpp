// The buffers of Hopper's sweep: stripes of A, and one ring for the tiles of B and C.
#pragma once

#include <arch/nvptx/wgmma.hpp>
#include <tile/pipeline/hopper/ring_cursor.hpp>
#include <tile/pipeline/sweep.hpp>

namespace tile {

template <class Target, class Feed, int Groups, int Cols> struct sweep_ring {
  using T = typename Feed::value_type;
  static constexpr int out_width = greater(Feed::out_width, 32);
  static constexpr bool has_second = Feed::out_width > 0;
  static constexpr int group_rows = 64;
  static constexpr int panel_cols = arch::swizzled_row_bytes / sizeof(T);
  static constexpr bool c_is_along_k = decltype(Feed::c)::storage == col_major;
  static constexpr coord c_box = c_is_along_k ? coord{out_width, Cols} : coord{Cols, out_width};
  static constexpr int row_bytes = round_up(greater(Feed::width, Feed::out_width), panel_cols) * sizeof(T);
  static constexpr int group_bytes = group_rows * row_bytes;
  static constexpr int stripe_bytes = Groups * group_bytes;
  static constexpr int tile_bytes = (c_is_along_k ? round_up(Cols, panel_cols) : Cols) * row_bytes;
  static constexpr int room = Target::lds_bytes - 1024;  // the rest holds the barriers
  static constexpr int stripes = 2 * stripe_bytes + 4 * tile_bytes <= room ? 2 : 1;
  static constexpr int slots = lesser((room - stripes * stripe_bytes) / tile_bytes, 16);
  static_assert(slots >= 3, "The ring needs three tiles: reduce Cols or the warpgroups.");
  static constexpr u32 ring_address = stripes * stripe_bytes;
  static constexpr u32 barrier_address = ring_address + slots * tile_bytes;
  using stripe_cursor = ring_cursor<stripes, barrier_address>;
  using tile_cursor = ring_cursor<slots, barrier_address + 2 * stripes * arch::mbarrier::bytes>;
  static constexpr bool has_views =
      any_view<decltype(Feed::a)> || any_view<decltype(Feed::b)> || any_view<decltype(Feed::c)>;
  static constexpr int consumers = Groups * arch::warpgroup_threads;
  static constexpr int lds_bytes = barrier_address + 2 * (stripes + slots) * arch::mbarrier::bytes;

  TILE_DEVICE static u32 address_of(tile_cursor at) { return ring_address + at.stage * tile_bytes; }

  TILE_DEVICE static void init_barriers() {
    for (stripe_cursor at; at.parity == 0; at.advance()) {
      at.full().init(arch::warpgroup_threads);
      at.empty().init(consumers / Target::wave_size);
    }
    for (tile_cursor at; at.parity == 0; at.advance()) {
      at.full().init(arch::warpgroup_threads);
      at.empty().init(Groups);
    }
  }
};

}  // namespace tile
