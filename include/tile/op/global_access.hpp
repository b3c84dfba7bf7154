// Loads and stores between register tiles and windows, right for any size, stride and alignment.
#pragma once

#include <tile/core/view.hpp>
#include <tile/op/convert.hpp>
#include <tile/op/in_flight.hpp>

namespace tile {

#ifdef TILE_BACKEND_EMULATOR
// No address tells a view's element, so each access names its own.
inline emu::traced_tile traced(position at, position origin) {
  return {.first_row = at.row - origin.row, .first_col = at.col - origin.col};
}
template <class View> std::nullptr_t traced(const view_window<View>& /*window*/) { return nullptr; }
#endif

namespace detail {

// A target for accesses that are known to be aligned and inside their matrix.
template <class Target> struct unchecked : Target {
  static constexpr bool needs_aligned_vectors = false, stays_inside = true;
};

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
  const bool aligned = !Target::needs_aligned_vectors || is_aligned(window, Length * sizeof(T));
  T* const mine = data + window.view.offset(first.row, first.col);
  TILE_UNROLL
  for (int i = 0; i < runs; ++i) {
    const coord step = coord_at<Layout.registers>(i * Length);
    int count = Length;
    if constexpr (!requires { Target::stays_inside; })
      count = first.row + step.row < visible.row ? lesser(visible.col - first.col - step.col, Length) : 0;
    TILE_INLINE_CALL visit(i, mine + window.view.offset(step.row, step.col), count, aligned && count == Length);
  }
}

// The same for a view with whole runs. No branch guards a row's part, so that the runs of a row can share it.
template <class Target, distribution Layout, int Length, class View, class Visit>
TILE_FN void for_each_run(const view_window<View>& window, Visit visit) {
  const View& view = window.view;
  const position first = window.origin + thread_origin<Target, Layout>();
  if (first.row >= view.rows || first.col >= view.cols) return;
  TILE_UNROLL
  for (int i = 0; i < Layout.register_count() / Length; ++i) {
    const position at = first + coord_at<Layout.registers>(i * Length);
    auto* const data =
        view.address(view.row_part(lesser(at.row, view.rows - 1)), view.col_part(at.col < view.cols ? at.col : 0));
    const bool is_inside = at.row < view.rows && at.col < view.cols && data != nullptr;
    TILE_TRACE(call_site{}, traced(at, window.origin));
    if (is_inside) TILE_INLINE_CALL
      visit(i, data, Length, true);
  }
}

template <distribution Layout, int Length, class View> TILE_FN bool shows_whole_runs(const view_window<View>& window) {
  const View& view = window.view;
  return view.has_runs(Length) && window.origin.col % Length == 0 &&
         (view.cols % Length == 0 || window.origin.col + Layout.cols() <= view.cols);
}

template <class T> constexpr int global_run(const distribution& layout) {
  return column_run(layout, max_access_bytes / static_cast<int>(sizeof(T)));
}

template <class Target, distribution Layout, class T, int Length, bool AllWhole = false, class Window>
TILE_FN register_tile<Target, T, Layout> load_runs(const Window& from) {
  using part = vector<T, Length>;
  constexpr distribution ordered = columns_first(Layout, Length);
  register_tile<Target, T, ordered> tile{};
  for_each_run<Target, ordered, Length>(from, [&](int i, const T* data, int count, bool whole) {
    part run{};
    if (AllWhole ? count > 0 : whole) {
      run = Target::template global_load<part>(data);
    } else if constexpr (Length > 1 && !AllWhole) {
      TILE_NO_UNROLL
      for (int e = count - 1; e >= 0; --e) {
        shift_up(run);
        run.set(0, read_element(data + e));
      }
    }
    tile.values.set_run(i, run);
  });
  return convert<Layout>(tile);
}

template <int Length, class Window, class Target, class T, distribution Layout>
TILE_FN void store_runs(const Window& to, const register_tile<Target, T, Layout>& tile) {
  constexpr distribution ordered = columns_first(Layout, Length);
  const auto values = convert<ordered>(tile).values;
  if (!is_first_copy<Layout.waves>(wave_index<Target>())) return;
  for_each_run<Target, ordered, Length>(to, [&](int i, T* data, int count, bool whole) {
    auto run = values.template run<Length>(i);
    if (whole) {
      Target::global_store(data, run);
    } else if constexpr (Length > 1) {
      TILE_NO_UNROLL
      for (int e = 0; e < count; ++e) {
        write_element(data + e, run[0]);
        shift_down(run);
      }
    }
  });
}

// A run of a view whose values lie anywhere. The loop stays rolled, since each turn works out an address.
template <class Vector, class View> TILE_FN Vector gather_run(const view_window<View>& from, position at) {
  const View& view = from.view;
  Vector run{};
  if (at.row >= view.rows) return run;
  const auto row = view.row_part(at.row);
  TILE_NO_UNROLL
  for (i64 col = lesser<i64>(at.col + Vector::size, view.cols) - 1; col >= at.col; --col) {
    const auto* const data = view.address(row, view.col_part(col));
    TILE_TRACE(call_site{}, traced({at.row, col}, from.origin));
    shift_up(run);
    run.set(0, data != nullptr ? read_element(data) : typename Vector::value_type{});
  }
  return run;
}

template <class Vector, class View> TILE_FN void scatter_run(const view_window<View>& to, position at, Vector run) {
  const View& view = to.view;
  if (at.row >= view.rows) return;
  const auto row = view.row_part(at.row);
  TILE_NO_UNROLL
  for (i64 col = at.col; col < lesser<i64>(at.col + Vector::size, view.cols); ++col) {
    TILE_TRACE(call_site{}, traced({at.row, col}, to.origin));
    if (auto* const data = view.address(row, view.col_part(col))) write_element(data, run[0]);
    shift_down(run);
  }
}

}  // namespace detail

template <class Target, distribution Layout, class T, order Order>
TILE_FN register_tile<Target, std::remove_const_t<T>, Layout> load(const tile_window<T, Order>& from,
                                                                   call_site site = {}) {
  TILE_TRACE(site, traced(from));
  if constexpr (Order == col_major)
    return transposed(load<Target, transposed(Layout)>(transposed(from)));
  else
    return detail::load_runs<Target, Layout, std::remove_const_t<T>, detail::global_run<T>(Layout)>(from);
}

// Whether every run of 16 bytes is one access, and either inside or outside.
template <class Target, class Source> TILE_FN bool has_whole_runs(const Source& from) {
  constexpr int length = max_access_bytes / sizeof(typename Source::value_type);
  if constexpr (any_view<Source>)
    return from.has_runs(length) && from.cols % length == 0;
  else
    return (!Target::needs_aligned_vectors || is_aligned(from, max_access_bytes)) && from.inner() % length == 0;
}

// Less code than load, for such a source.
template <class Target, distribution Layout, class Window>
TILE_FN auto load_whole_runs(const Window& from, call_site site = {}) {
  TILE_TRACE(site, traced(from));
  using T = typename decltype(from.view)::value_type;
  if constexpr (decltype(from.view)::storage == col_major)
    return transposed(load_whole_runs<Target, transposed(Layout)>(transposed(from)));
  else
    return detail::load_runs<Target, Layout, T, detail::global_run<T>(Layout), true>(from);
}

template <class Target, class T, order Order, class Value, distribution Layout>
TILE_FN void store(const tile_window<T, Order>& to, const register_tile<Target, Value, Layout>& tile,
                   call_site site = {}) {
  TILE_TRACE(site, traced(to));
  if constexpr (!std::is_same_v<T, Value>)
    static_cast<void>(enforce<std::is_same_v<T, Value>, rules::stores_own_type.id>{});
  else if constexpr (Order == col_major)
    store(transposed(to), transposed(tile));
  else
    detail::store_runs<detail::global_run<T>(Layout)>(to, tile);
}

template <class Target, distribution Layout, class View, class T = typename View::value_type>
TILE_FN register_tile<Target, T, Layout> load(const view_window<View>& from, call_site site = {}) {
  TILE_TRACE(site);
  constexpr int length = detail::global_run<T>(Layout);
  if (detail::shows_whole_runs<Layout, length>(from)) return detail::load_runs<Target, Layout, T, length>(from);
  register_tile<Target, T, columns_first(Layout, length)> tile{};
  TILE_UNROLL
  for (int i = 0; i < tile.size / length; ++i)
    tile.values.set_run(i, detail::gather_run<vector<T, length>>(from, from.origin + tile.coord_of(i * length)));
  return convert<Layout>(tile);
}

template <class Target, class View, class T, distribution Layout>
TILE_FN void store(const view_window<View>& to, const register_tile<Target, T, Layout>& tile, call_site site = {}) {
  TILE_TRACE(site);
  constexpr bool is_cast = std::is_same_v<typename View::value_type, T>;
  static_cast<void>(enforce<is_cast, rules::stores_own_type.id>{});
  if constexpr (is_cast) {
    constexpr int length = detail::global_run<T>(Layout);
    if (detail::shows_whole_runs<Layout, length>(to)) return detail::store_runs<length>(to, tile);
    const auto ordered = convert<columns_first(Layout, length)>(tile);
    TILE_UNROLL
    for (int i = 0; i < tile.size / length; ++i)
      detail::scatter_run(to, to.origin + ordered.coord_of(i * length), ordered.values.template run<length>(i));
  }
}

template <class Destination, in_flight Sum> TILE_FN void store(const Destination& /*to*/, const Sum& /*sum*/) {
  static_cast<void>(enforce<!in_flight<Sum>, rules::is_settled.id>{});
}

}  // namespace tile
