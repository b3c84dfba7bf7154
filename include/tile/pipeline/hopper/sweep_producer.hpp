// The warpgroup that fills the buffers of Hopper's sweep.
#pragma once

#include <tile/pipeline/hopper/sliding_map.hpp>
#include <tile/pipeline/hopper/sweep_ring.hpp>
#include <tile/pipeline/hopper/swizzled_gather.hpp>

namespace tile {

// C as it lies in memory.
template <class Feed> constexpr auto lines_of_c(const Feed& feed) {
  if constexpr (decltype(feed.c)::storage == col_major)
    return transposed(feed.c);
  else
    return feed.c;
}

template <class Target, class Feed, int Groups, int Cols> class sweep_producer {
  using ring = sweep_ring<Target, Feed, Groups, Cols>;
  using T = typename ring::T;
  using stripe_cursor = typename ring::stripe_cursor;
  using tile_cursor = typename ring::tile_cursor;

 public:
  struct operand_maps {
    sliding_map<T> a, b, c;
  };

  template <class Device> static operand_maps describe(const Device& device, const Feed& feed) {
    return {sliding_map<T>::of(device, feed.a, ring::group_rows), sliding_map<T>::of(device, feed.b, Cols),
            sliding_map<T>::of(device, lines_of_c(feed), ring::c_box.row)};
  }

  TILE_DEVICE void produce(const operand_maps& maps, const Feed& feed, const stripe& work) {
    const int a_place = maps.a.place_of(feed.a);
    const int b_place = maps.b.place_of(feed.b);
    const int c_place = maps.c.place_of(lines_of_c(feed));
    TILE_NO_UNROLL
    for (int group = 0; group < Groups; ++group)
      if (const i64 row = work.origin.row + group * ring::group_rows; row >= 0 && row < feed.a.rows)
        copy<ring::group_rows, Feed::width>(feed.a, maps.a, a_place, {row, 0},
                                            stripe_.stage * ring::stripe_bytes + group * ring::group_bytes, stripe_);
    stripe_.full().arrive_after_copies();
    stripe_.advance();
    const auto hand_over = [&] {
      tile_.full().arrive_after_copies();
      tile_.advance();
    };
    for (int i = 0; i < work.tiles; ++i) {
      const i64 row = work.tile_at<Feed, Cols>(i).col;
      copy<Cols, Feed::width>(feed.b, maps.b, b_place, {row, 0}, ring::address_of(tile_), tile_);
      hand_over();
      if constexpr (ring::has_second) {
        copy<ring::c_box.row, ring::c_box.col>(lines_of_c(feed), maps.c, c_place,
                                               ring::c_is_along_k ? position{0, row} : position{row, 0},
                                               ring::address_of(tile_), tile_);
        hand_over();
      }
    }
  }

 private:
  // Fills the panels at `to` once their buffer is free: by TMA, by cp.async, or element by element.
  template <int Rows, int Width, class Source, class Cursor>
  TILE_DEVICE static void copy(const Source& from, const sliding_map<T>& map, int place, position origin, u32 to,
                               Cursor buffer) {
    const auto wait = [&] { buffer.empty().wait(buffer.parity ^ 1U); };
    if (!any_view<Source> && place >= 0 && map.can_load(origin.row + Rows, from.rows)) {
      wait();
      if (Target::thread_index() != ring::consumers) return;
      if constexpr (std::is_same_v<Cursor, stripe_cursor>)
        arch::fence_for_wgmma();  // a result left through this buffer
      buffer.full().expect(Rows * round_up(Width, ring::panel_cols) * sizeof(T));
      TILE_UNROLL
      for (int col = 0; col < Width; col += ring::panel_cols)
        arch::tma_load<false>(arch::shared_address(to + col * Rows * sizeof(T)), map.boxes,
                              static_cast<int>(origin.col) + col, static_cast<int>(origin.row), place, buffer.full(),
                              0);
      return;
    }
    if (!has_whole_runs<Target>(from)) {
      wait();
      copy_by_element<Target, swizzled_panels(Rows, ceil_div(Width, ring::panel_cols)), Rows, Width>(
          from, origin, to, Target::thread_index() - ring::consumers, arch::warpgroup_threads);
      arch::fence_block();
    } else if constexpr (any_view<Source>) {
      const swizzled_gather<Rows, Source> rows(from, origin.row);
      wait();
      TILE_UNROLL
      for (int col = 0; col < Width; col += ring::panel_cols)
        rows.copy(from, origin.col + col, arch::shared_address(to + col * Rows * sizeof(T)));
    } else {
      wait();
      TILE_NO_UNROLL  // the producer has few registers
      for (int row = 0; row < Rows; row += 16) {
        const swizzled_gather<16, Source> rows(from, origin.row + row);
        TILE_UNROLL
        for (int col = 0; col < Width; col += ring::panel_cols)
          rows.copy(from, origin.col + col,
                    arch::shared_address(to + col * Rows * sizeof(T) + row * arch::swizzled_row_bytes));
      }
    }
    // With matrices this is rare, so the producer waits, and spares the consumers a fence for every tile.
    if constexpr (!ring::has_views) {
      arch::wait_for_all_copies();
      arch::fence_for_wgmma();
    }
  }

  stripe_cursor stripe_;
  tile_cursor tile_;
};

}  // namespace tile
