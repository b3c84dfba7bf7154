#pragma once

#include <stdexcept>
#include <string>
#include <string_view>
#include <tile/core/matrix.hpp>

namespace tile {

// Thrown on the host for invalid arguments and for failures of the GPU's runtime.
class error : public std::runtime_error {
 public:
  template <class... Parts>
  explicit error(std::string_view first, const Parts&... rest) : std::runtime_error((text(first) + ... + text(rest))) {}

 private:
  static std::string text(std::string_view words) { return std::string(words); }
  static std::string text(i64 number) { return std::to_string(number); }
};

template <class T, order Order> void check_matrix(std::string_view name, const matrix<T, Order>& view) {
  constexpr i64 limit = i64{1} << 56;  // more than any address space, and far from overflow
  if (view.rows < 0 || view.cols < 0) throw error(name, " has a negative size: ", view.rows, " x ", view.cols);
  if (view.rows > limit || view.cols > limit) throw error(name, " is too large: ", view.rows, " x ", view.cols);
  if (view.rows == 0 || view.cols == 0) return;
  if (view.data == nullptr) throw error(name, " has ", view.rows, " x ", view.cols, " elements but null data");
  if (reinterpret_cast<u64>(view.data) % alignof(T) != 0)
    throw error(name, "'s data is not aligned to its element type");
  if (view.stride < view.inner())
    throw error(name, "'s stride of ", view.stride, " is shorter than its ", Order == row_major ? "rows" : "columns",
                " of ", view.inner());
  if (view.stride > limit / view.outer()) throw error(name, "'s stride of ", view.stride, " is too large");
}

}  // namespace tile
