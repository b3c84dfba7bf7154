// Loads and stores between register tiles and windows, right for any size, stride and alignment.
#pragma once

#include <tile/core/matrix.hpp>
#include <tile/op/convert.hpp>

namespace tile {

// Whether every run of `bytes` that starts at a multiple of its own length can be one access.
template <class T, order Order> TILE_FN bool is_aligned(const matrix<T, Order>& view, int bytes) {
  return ((reinterpret_cast<u64>(view.data) | (view.stride * sizeof(T))) & (bytes - 1U)) == 0;
}

namespace detail {

// Runs at an edge go value by value. The run is shifted, not indexed, so that the loop can stay rolled.
template <class Vector> TILE_FN void shift_up(Vector& run) {
  constexpr int width = bits_of<typename Vector::value_type>;
  TILE_UNROLL
  for (int w = Vector::word_count - 1; w >= width / 32; --w) {
    if constexpr (width >= 32)
      run.words[w] = run.words[w - width / 32];
    else
      run.words[w] = (run.words[w] << width) | (w > 0 ? run.words[w - 1] >> (32 - width) : 0);
  }
}

template <class Vector> TILE_FN void shift_down(Vector& run) {
  constexpr int width = bits_of<typename Vector::value_type>;
  TILE_UNROLL
  for (int w = 0; w + width / 32 < Vector::word_count; ++w) {
    if constexpr (width >= 32)
      run.words[w] = run.words[w + width / 32];
    else
      run.words[w] = (run.words[w] >> width) | (w + 1 < Vector::word_count ? run.words[w + 1] << (32 - width) : 0);
  }
}

// Calls visit(index, pointer, count, whole) for each run of a row-major tile: `count` values of it are inside the
// matrix, and `whole` says that one wide access serves.
template <class Target, distribution Layout, int Length, class T, class Visit>
TILE_FN void for_each_run(const tile_window<T, row_major>& window, Visit visit) {
  constexpr int rows = Layout.rows();
  constexpr int cols = Layout.cols();
  constexpr int runs = Layout.register_count() / Length;
  const coord visible = window.visible(rows, cols);
  const coord first = thread_origin<Target, Layout>();
  T* const data = window.data();
  const bool aligned =
      !Target::needs_aligned_vectors || is_aligned(matrix<T>{data, 0, 0, window.view.stride}, Length * sizeof(T));
  T* const mine = data + window.view.offset(first.row, first.col);
  TILE_UNROLL
  for (int i = 0; i < runs; ++i) {
    const coord step = coord_at<Layout.registers>(i * Length);
    const int count = first.row + step.row < visible.row ? lesser(visible.col - first.col - step.col, Length) : 0;
    TILE_INLINE_CALL visit(i, mine + window.view.offset(step.row, step.col), count, aligned && count == Length);
  }
}

template <class T> constexpr int global_run(const distribution& layout) {
  return column_run(layout, max_access_bytes / static_cast<int>(sizeof(T)));
}

}  // namespace detail

template <class Target, distribution Layout, class T, order Order>
TILE_FN register_tile<Target, std::remove_const_t<T>, Layout> load(const tile_window<T, Order>& from) {
  if constexpr (Order == col_major) {
    return transposed(load<Target, transposed(Layout)>(transposed(from)));
  } else {
    using part = vector<std::remove_const_t<T>, detail::global_run<T>(Layout)>;
    constexpr distribution ordered = columns_first(Layout, part::size);
    register_tile<Target, std::remove_const_t<T>, ordered> tile{};
    detail::for_each_run<Target, ordered, part::size>(from, [&](int i, const T* data, int count, bool whole) {
      part run{};
      if (whole) {
        run = Target::template global_load<part>(data);
      } else if constexpr (part::size > 1) {
        TILE_NO_UNROLL
        for (int e = count - 1; e >= 0; --e) {
          detail::shift_up(run);
          run.set(0, data[e]);
        }
      }
      tile.values.set_run(i, run);
    });
    return convert<Layout>(tile);
  }
}

template <class Target, class T, order Order, class Value, distribution Layout>
TILE_FN void store(const tile_window<T, Order>& to, const register_tile<Target, Value, Layout>& tile) {
  static_assert(std::is_same_v<T, Value>, "Cast the tile to the matrix's element type before you store it.");
  if constexpr (Order == col_major) {
    store(transposed(to), transposed(tile));
  } else {
    constexpr int length = detail::global_run<T>(Layout);
    constexpr distribution ordered = columns_first(Layout, length);
    const auto values = convert<ordered>(tile).values;
    detail::for_each_run<Target, ordered, length>(to, [&](int i, T* data, int count, bool whole) {
      auto run = values.template run<length>(i);
      if (whole) {
        Target::global_store(data, run);
      } else if constexpr (length > 1) {
        TILE_NO_UNROLL
        for (int e = 0; e < count; ++e) {
          data[e] = run[0];
          detail::shift_down(run);
        }
      }
    });
  }
}

}  // namespace tile
