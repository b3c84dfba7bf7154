#pragma once

#include <tile/op/shared_access.hpp>
#include <tile/pipeline/hopper/swizzled_gather.hpp>

namespace tile {

// A swizzled_gather of a matrix with any alignment and width.
template <int Rows, class T> class swizzled_lines {
  static constexpr int width = arch::swizzled_row_bytes / sizeof(T);
  static constexpr int pass_rows = arch::warpgroup_threads / width;
  static constexpr int together = 16;  // loads in flight

 public:
  TILE_DEVICE swizzled_lines(const matrix<const T>& from, i64 first_row) : from_(from), first_row_(first_row) {}

  TILE_DEVICE void copy(i64 first_col, u32 to) const {
    if (is_aligned(from_, max_access_bytes) &&
        (from_.cols * sizeof(T) % max_access_bytes == 0 || first_col + width <= from_.cols))
      swizzled_gather<Rows, matrix<const T>>(from_, first_row_).copy(from_, first_col, to);
    else
      copy_values(first_col, to - arch::shared_address(0));
  }

 private:
  TILE_DEVICE void copy_values(i64 first_col, u32 to) const {
    const u32 thread = sm_90a::thread_index() % arch::warpgroup_threads;
    const coord mine{static_cast<int>(thread / width), static_cast<int>(thread % width)};
    const auto source = window(from_, {first_row_ + mine.row, first_col + mine.col});
    const int rows = source.origin.col < from_.cols ? source.visible(Rows, 0).row : 0;
    const T* data = source.data();
    TILE_NO_UNROLL
    for (int first = 0; first < Rows; first += together * pass_rows) {
      vector<T, 1> values[together]{};
      TILE_UNROLL
      for (int i = 0; i < together; ++i, data += pass_rows * from_.stride)
        if (first + i * pass_rows < rows) values[i] = sm_90a::global_load<vector<T, 1>>(data);
      TILE_UNROLL
      for (int i = 0; i < together; ++i)
        sm_90a::lds_store(
            to + first * arch::swizzled_row_bytes +
                detail::swizzled_offset<swizzled_panels(Rows, 1), bits_of<T>>(mine + coord{i * pass_rows, 0}),
            values[i]);
    }
    arch::fence_block();  // the arrival that follows waits only for cp.async
  }

  matrix<const T> from_;
  i64 first_row_;
};

}  // namespace tile
