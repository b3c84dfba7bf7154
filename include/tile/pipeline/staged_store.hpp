// Hopper's way out: a warp turns its 16 rows in shared memory, so that neighbouring lanes write neighbouring bytes.
#pragma once

#include <tile/op/global_access.hpp>
#include <tile/op/pieces.hpp>
#include <tile/op/shared_access.hpp>
#include <tile/pipeline/copy_distribution.hpp>

namespace tile {

inline constexpr int staged_row_bytes = 256;
inline constexpr shared_layout staged_rows{16, staged_row_bytes + max_access_bytes};
inline constexpr int staged_store_bytes = staged_rows.bytes();  // of each warp

namespace detail {

template <class Target, class T, distribution Layout>
TILE_DEVICE void store_rows(u32 address, const tile_window<T, row_major>& to,
                            const register_tile<Target, T, Layout>& values) {
  static_assert(Layout.rows() == staged_rows.rows, "The tile is not in the distribution of this pipeline's result.");
  constexpr int cols = Layout.cols();
  constexpr int run = max_access_bytes / sizeof(T);
  constexpr int pitch = staged_rows.pitch;
  const shared_tile<Target, T, shared_layout{Layout.rows(), pitch}> staging{address};
  Target::sync_wave();
  store(staging, values);
  Target::sync_wave();

  const coord visible = to.visible(Layout.rows(), cols);
  if (is_aligned(to.view, max_access_bytes) && visible.col % run == 0) {
    constexpr distribution coalesced =
        coalesced_copy(Layout.rows(), cols, 1, {copy_style::along_k, bits_of<T>, Target::wave_size, max_access_bytes});
    const auto turned = load<coalesced>(staging);
    const coord first = turned.coord_of(0);
    T* const mine = to.data() + to.view.offset(first.row, first.col);
    TILE_UNROLL
    for (int i = 0; i < turned.size / run; ++i) {
      const coord step = coord_at<coalesced.registers>(i * run);
      if (first.row + step.row < visible.row && first.col + step.col < visible.col)
        Target::global_store(mine + to.view.offset(step.row, step.col), turned.values.template run<run>(i));
    }
  } else {
    const int lane = static_cast<int>(lane_index<Target>());
    T* line = to.data() + lane;
    for (int row = 0; row < visible.row; ++row, line += to.view.stride) {
      TILE_UNROLL
      for (int col = 0; col < cols; col += Target::wave_size)
        if (col + lane < visible.col)
          line[col] = Target::template lds_load<vector<T, 1>>(address + row * pitch + (col + lane) * sizeof(T))[0];
    }
  }
}

}  // namespace detail

// The warps' staging rows start at `address`.
template <class Target, class T, order Order, distribution Layout>
TILE_DEVICE void staged_store(u32 address, const tile_window<T, Order>& to,
                              const register_tile<Target, T, Layout>& values) {
  if constexpr (Order == col_major) {
    store(to, values);
  } else {
    const coord mine = coord_at<Layout.waves>(wave_index<Target>());
    const register_tile<Target, T, distribution{Layout.registers, Layout.lanes}> of_wave{values.values};
    constexpr int fits = staged_rows.rows * staged_row_bytes / (Target::wave_size * sizeof(T));
    for_each_piece<fits>(of_wave, [&](const auto& piece, coord at) {
      detail::store_rows(address + wave_index<Target>() * staged_store_bytes, window(to.view, to.origin + mine + at),
                         piece);
    });
  }
}

}  // namespace tile
