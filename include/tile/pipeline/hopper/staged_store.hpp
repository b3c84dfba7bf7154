// Hopper's way out and in: a warp turns its 16 rows in shared memory, so that neighbouring lanes touch neighbouring
// bytes.
#pragma once

#include <arch/nvptx/tma.hpp>
#include <tile/op/shared_access.hpp>
#include <tile/pipeline/copy_distribution.hpp>
#include <tile/pipeline/place.hpp>

namespace tile {

// Each warp has 16 rows of RowBytes, from `address` on. They are padded if there is room, and else swizzled.
template <class Target, int RowBytes, bool Padded> struct warp_staging {
  static constexpr int rows = 16;
  static constexpr int bytes = rows * (RowBytes + (Padded ? max_access_bytes : 0));

  static constexpr shared_layout layout() {
    shared_layout lines{rows, bytes / rows};
    for (int bit = 1; !Padded && bit < 8 * RowBytes; bit *= 2) lines.swizzle.push(bit / RowBytes * max_access_bytes);
    return lines;
  }

  u32 address;

  template <class T, distribution Layout>
  TILE_DEVICE void store(const tile_window<T, row_major>& to, const register_tile<Target, T, Layout>& values) const {
    for_each_piece<fits<T>>(of_wave<T, Layout>{values.values}, [&](const auto& piece, coord at) {
      store_rows(window(to.view, to.origin + coord_at<Layout.waves>(wave_index<Target>()) + at), piece);
    });
  }

  template <distribution Layout, class Stored, class T = std::remove_const_t<Stored>>
  TILE_DEVICE register_tile<Target, T, Layout> load(const tile_window<Stored, row_major>& from) const {
    using piece = register_tile<Target, T, first_piece(of_wave<T, Layout>::layout, fits<T>)>;
    register_tile<Target, T, Layout> values;
    TILE_UNROLL
    for (int i = 0; i < values.size / piece::size; ++i) {
      const coord at = coord_at<Layout.waves>(wave_index<Target>()) + coord_at<Layout.registers>(i * piece::size);
      values.values.set_run(i, load_rows<piece>(window(from.view, from.origin + at)).values);
    }
    return values;
  }

 private:
  template <class T> static constexpr int fits = rows * RowBytes / (Target::wave_size * sizeof(T));
  template <class T, distribution Layout>
  using of_wave = register_tile<Target, T, distribution{Layout.registers, Layout.lanes}>;
  template <class T, int Cols>
  using coalesced = register_tile<
      Target, T, coalesced_copy(rows, Cols, 1, {copy_style::along_k, bits_of<T>, Target::wave_size, max_access_bytes})>;

  template <class Window> TILE_DEVICE static bool has_runs(const Window& window, int cols) {
    return is_aligned(window.view, max_access_bytes) &&
           window.visible(rows, cols).col * sizeof(*window.view.data) % max_access_bytes == 0;
  }

  // Calls visit(index, pointer) for this lane's runs that are inside the matrix.
  template <class Turned, class Window, class Visit>
  TILE_DEVICE static void for_each_run(const Window& window, Visit visit) {
    constexpr int run = max_access_bytes / sizeof(typename Turned::value_type);
    constexpr int cols = Turned::layout.cols();
    const coord visible = window.visible(rows, cols);
    const coord first = Turned::coord_of(0);
    auto* const mine = window.data() + window.view.offset(first.row, first.col);
    TILE_UNROLL
    for (int i = 0; i < Turned::size / run; ++i) {
      const coord step = coord_at<Turned::layout.registers>(i * run);
      if (first.row + step.row < visible.row && first.col + step.col < visible.col)
        visit(i, mine + window.view.offset(step.row, step.col));
    }
  }

  // Calls visit(address, pointer) for this lane's share of the values inside the matrix.
  template <int Cols, class T, class Visit>
  TILE_DEVICE void for_each_value(const tile_window<T, row_major>& window, Visit visit) const {
    const coord visible = window.visible(rows, Cols);
    const int lane = static_cast<int>(lane_index<Target>());
    T* line = window.data() + lane;
    for (int row = 0; row < visible.row; ++row, line += window.view.stride) {
      TILE_UNROLL
      for (int col = 0; col < Cols; col += Target::wave_size)
        if (col + lane < visible.col)
          visit(address + detail::swizzled_offset<layout(), bits_of<T>>({row, col + lane}), line + col);
    }
  }

  template <class T, distribution Layout>
  TILE_DEVICE void store_rows(const tile_window<T, row_major>& to,
                              const register_tile<Target, T, Layout>& values) const {
    static_assert(Layout.rows() == rows, "The tile is not in the distribution of this pipeline's result.");
    constexpr int cols = Layout.cols();
    const shared_tile<Target, T, layout()> staging{address};
    Target::sync_wave();
    tile::store(staging, values);
    Target::sync_wave();
    if (has_runs(to, cols)) {
      const auto turned = tile::load<coalesced<T, cols>::layout>(staging).values;
      for_each_run<coalesced<T, cols>>(to, [&](int i, T* data) {
        Target::global_store(data, turned.template run<max_access_bytes / sizeof(T)>(i));
      });
    } else {
      for_each_value<cols>(to, [](u32 from, T* data) { *data = Target::template lds_load<vector<T, 1>>(from)[0]; });
    }
  }

  template <class Piece, class Window> TILE_DEVICE Piece load_rows(const Window& from) const {
    using T = typename Piece::value_type;
    constexpr int cols = Piece::layout.cols();
    const shared_tile<Target, T, layout()> staging{address};
    const bool in_runs = has_runs(from, cols);
    coalesced<T, cols> turned{};
    if (in_runs)
      for_each_run<coalesced<T, cols>>(from, [&](int i, const T* data) {
        turned.values.set_run(i, Target::template global_load<vector<T, max_access_bytes / sizeof(T)>>(data));
      });
    Target::sync_wave();
    tile::store(staging, turned);
    Target::sync_wave();
    if (!in_runs) {
      for_each_value<cols>(
          from, [](u32 to, const T* data) { Target::lds_store(to, Target::template global_load<vector<T, 1>>(data)); });
      Target::sync_wave();
    }
    return tile::load<Piece::layout>(staging);
  }
};

// What an epilogue loads and stores goes through a warp's staging where it is a row-major matrix.
template <class Staging> struct staged_access : direct_access {
  static constexpr int pieces_ahead = 0;  // there are no registers for it, and the cache is filled instead

  Staging staging;

  using direct_access::load;
  using direct_access::store;

  template <class Target, distribution Layout, class T>
  TILE_DEVICE auto load(const tile_window<T, row_major>& from) const {
    return staging.template load<Layout>(from);
  }

  template <class T, class Tile> TILE_DEVICE void store(const tile_window<T, row_major>& to, const Tile& values) const {
    static_assert(std::is_same_v<T, typename Tile::value_type>,
                  "Cast the tile to the matrix's element type before you store it.");
    staging.store(to, values);
  }
};

}  // namespace tile
