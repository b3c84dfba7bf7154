// Hopper's way out: a warp writes its 16 rows to shared memory, and the copy engine takes them from there while the
// warp goes on to its next tile.
#pragma once

#include <arch/nvptx/tma.hpp>
#include <tile/op/global_access.hpp>
#include <tile/op/pieces.hpp>
#include <tile/op/shared_access.hpp>

namespace tile {

template <class Target, u32 Address> struct staged_store {
  static constexpr int rows = 16;
  static constexpr int row_bytes = 256;
  static constexpr int pitch =
      row_bytes + max_access_bytes;  // a row must stay in one piece, so it is padded, not swizzled
  static constexpr int bytes_per_wave = rows * pitch;

  template <class T, order Order, distribution Layout>
  TILE_DEVICE static void store(const tile_window<T, Order>& to, const register_tile<Target, T, Layout>& values) {
    if constexpr (Order == col_major) {
      tile::store(to, values);
    } else {
      const coord mine = coord_at<Layout.waves>(wave_index<Target>());
      const register_tile<Target, T, distribution{Layout.registers, Layout.lanes}> of_wave{values.values};
      for_each_piece<rows * row_bytes / (Target::wave_size * sizeof(T))>(
          of_wave, [&](const auto& piece, coord at) { store_rows(window(to.view, to.origin + mine + at), piece); });
    }
  }

 private:
  template <class T, distribution Layout>
  TILE_DEVICE static void store_rows(const tile_window<T, row_major>& to,
                                     const register_tile<Target, T, Layout>& values) {
    static_assert(Layout.rows() == rows, "The tile is not in the distribution of this pipeline's result.");
    constexpr int cols = Layout.cols();
    const u32 staging = Address + wave_index<Target>() * bytes_per_wave;
    arch::bulk_wait_until_read();
    Target::sync_wave();
    tile::store(shared_tile<Target, T, shared_layout{rows, pitch}>{staging}, values);
    arch::fence_async_proxy();
    Target::sync_wave();

    const coord visible = to.visible(rows, cols);
    const int lane = static_cast<int>(lane_index<Target>());
    const u32 visible_bytes = visible.col * sizeof(T);
    if (is_aligned(to.view, arch::tma_alignment) && visible_bytes % arch::tma_alignment == 0) {
      if (lane < visible.row && visible_bytes > 0)
        arch::bulk_store(to.data() + lane * to.view.stride, arch::shared_address(staging + lane * pitch),
                         visible_bytes);
      arch::bulk_commit();
    } else {
      T* line = to.data() + lane;
      for (int row = 0; row < visible.row; ++row, line += to.view.stride) {
        TILE_UNROLL
        for (int col = 0; col < cols; col += Target::wave_size)
          if (col + lane < visible.col)
            line[col] = Target::template lds_load<vector<T, 1>>(staging + row * pitch + (col + lane) * sizeof(T))[0];
      }
    }
  }
};

}  // namespace tile
