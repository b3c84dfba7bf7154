// Views of tensors in global memory, and windows onto them.
#pragma once

#include <arch/core/trace.hpp>
#include <concepts>
#include <type_traits>

namespace tile {

enum class order { row_major, col_major };
inline constexpr order row_major = order::row_major;
inline constexpr order col_major = order::col_major;

constexpr order opposite(order o) { return o == row_major ? col_major : row_major; }

template <class T, order Order = row_major> struct matrix {
  using value_type = std::remove_const_t<T>;
  static constexpr order storage = Order;

  T* data = nullptr;
  i64 rows = 0;
  i64 cols = 0;
  i64 stride = Order == row_major ? cols : rows;  // elements from one row to the next; column, if column-major

  constexpr i64 offset(i64 row, i64 col) const { return Order == row_major ? row * stride + col : col * stride + row; }
  constexpr T& operator()(i64 row, i64 col, [[maybe_unused]] call_site site = {}) const {
    TILE_IF_EMULATED(if (!std::is_constant_evaluated())
                         emu::refer_to(data + offset(row, col), sizeof(T), site, traced(*this)));
    return data[offset(row, col)];
  }

  // The length of one contiguous row or column, and their number.
  constexpr i64 inner() const { return Order == row_major ? cols : rows; }
  constexpr i64 outer() const { return Order == row_major ? rows : cols; }

  template <std::same_as<const T> Const>
  constexpr operator matrix<Const, Order>() const {  // NOLINT(google-explicit-constructor)
    return {data, rows, cols, stride};
  }
};

template <class T, order Order> constexpr matrix<T, opposite(Order)> transposed(const matrix<T, Order>& view) {
  return {view.data, view.cols, view.rows, view.stride};
}

struct position {
  i64 row = 0;
  i64 col = 0;

  constexpr position operator+(coord step) const { return {row + step.row, col + step.col}; }
};

// The part of a matrix from `origin` on. A tile may hang over the matrix's edges: there it reads zeros and writes
// nothing.
template <class T, order Order> struct tile_window {
  matrix<T, Order> view;
  position origin;

  constexpr T* data() const { return view.data + view.offset(origin.row, origin.col); }

  // How much of a tile of this size is inside the matrix.
  constexpr coord visible(int rows, int cols) const {
    return {clamp(view.rows - origin.row, rows), clamp(view.cols - origin.col, cols)};
  }

 private:
  static constexpr int clamp(i64 left, int size) { return static_cast<int>(greater<i64>(lesser<i64>(left, size), 0)); }
};

template <class T, order Order>
constexpr tile_window<T, Order> window(const matrix<T, Order>& view, position origin = {}) {
  return {view, origin};
}

template <class T, order Order> constexpr tile_window<T, opposite(Order)> transposed(const tile_window<T, Order>& w) {
  return {transposed(w.view), {w.origin.col, w.origin.row}};
}

#ifdef TILE_BACKEND_EMULATOR
template <class T, order Order> emu::traced_tile traced(const matrix<T, Order>& view, position origin = {}) {
  return {reinterpret_cast<u64>(view.data),
          8 * sizeof(T),
          nullptr,
          view.stride,
          Order == col_major,
          origin.row,
          origin.col};
}

template <class T, order Order> emu::traced_tile traced(const tile_window<T, Order>& w) {
  return traced(w.view, w.origin);
}
#endif

}  // namespace tile
