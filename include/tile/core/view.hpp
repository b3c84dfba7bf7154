// Matrices whose elements are found by a rule, not by one stride. The rule has a part for the row and a part for the
// column, so that each is worked out once for many elements. A view has
//   value_type, rows, cols
//   row_part(row), col_part(col)   for coordinates inside the view
//   address(row_part, col_part)    or null, where the view reads as zero and takes no writes
//   has_runs(length)               whether runs of columns from multiples of `length` are contiguous and aligned
//   check(name)                    throws if the view is invalid
#pragma once

#include <tile/core/error.hpp>

namespace tile {

template <class View>
concept any_view = requires(const View& view) { view.address(view.row_part(0), view.col_part(0)); };

// Whether every run of `bytes` that starts at a multiple of its own length can be one access.
template <class T, order Order> TILE_FN bool is_aligned(const matrix<T, Order>& view, int bytes) {
  return ((reinterpret_cast<u64>(view.data) | (view.stride * sizeof(T))) & (bytes - 1U)) == 0;
}

template <class T, order Order> TILE_FN bool is_aligned(const tile_window<T, Order>& from, int bytes) {
  return is_aligned(matrix<T, Order>{from.data(), 0, 0, from.view.stride}, bytes);
}

// Row r is row row_of(r) of `source`, or zeros if that is outside it.
template <class T, class RowOf> struct mapped_rows {
  using value_type = std::remove_const_t<T>;
  static constexpr order storage = row_major;

  matrix<T> source;
  RowOf row_of;
  i64 rows = 0;
  i64 cols = source.cols;

  TILE_FN T* row_part(i64 row) const {
    const i64 found = row_of(row);
    return static_cast<u64>(found) < static_cast<u64>(source.rows) ? source.data + found * source.stride : nullptr;
  }
  TILE_FN static i64 col_part(i64 col) { return col; }
  TILE_FN static T* address(T* row, i64 col) { return row != nullptr ? row + col : nullptr; }
  TILE_FN bool has_runs(int length) const { return is_aligned(source, length * sizeof(T)); }

  void check(std::string_view name) const {
    check_matrix(name, source);
    if (rows < 0) throw error(name, " has a negative number of rows: ", rows);
    if constexpr (requires { row_of.indices; })
      if (rows > 0 && row_of.indices == nullptr) throw error(name, "'s indices are null");
  }
};

template <class Index> struct listed_row {
  const Index* indices;

  TILE_FN i64 operator()(i64 row) const { return indices[row]; }
};

// The rows of `source` that `indices`, in device memory, name. Loading from it gathers, and storing to it scatters.
template <class T, class Index>
constexpr mapped_rows<T, listed_row<Index>> rows_at(const matrix<T>& source, const Index* indices, i64 count) {
  return {source, {indices}, count};
}

// An element inside a matrix or view.
template <class Source> TILE_FN typename Source::value_type element_of(const Source& from, position at) {
  if constexpr (any_view<Source>) {
    const auto* const data = from.address(from.row_part(at.row), from.col_part(at.col));
    return data != nullptr ? *data : typename Source::value_type{};
  } else {
    return from(at.row, at.col);
  }
}

template <any_view View> void check_matrix(std::string_view name, const View& view) { view.check(name); }

// For a kernel's check(): throws unless the matrix or view is valid and of this size.
template <class View> void check_size(std::string_view name, const View& view, i64 rows, i64 cols) {
  check_matrix(name, view);
  if (view.rows != rows || view.cols != cols)
    throw error(name, " is ", view.rows, " x ", view.cols, ", not ", rows, " x ", cols);
}

template <class View> struct view_window {
  View view;
  position origin;
};

template <any_view View> constexpr view_window<View> window(const View& view, position origin = {}) {
  return {view, origin};
}

}  // namespace tile
