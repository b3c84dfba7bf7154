// What TMA cannot describe, a warpgroup copies with cp.async into the same swizzled rows: eight threads to a row.
#pragma once

#include <arch/nvptx/tma.hpp>
#include <arch/nvptx/wgmma.hpp>
#include <tile/op/global_access.hpp>

namespace tile {

constexpr shared_layout swizzled_panels(int rows, int panels) {
  return {rows, arch::swizzled_row_bytes, panels, {0, 0, 0, 0, 0, 0, 0, 16, 32, 64}};
}

// Source is a row-major matrix or a view, with whole runs.
template <int Rows, class Source> class swizzled_gather {
  using T = typename Source::value_type;
  static constexpr int run = max_access_bytes / sizeof(T);
  static constexpr int row_threads = 8;
  static constexpr int pass_rows = arch::warpgroup_threads / row_threads;
  static constexpr int passes = Rows / pass_rows;
  static_assert(Rows % pass_rows == 0, "A gathered tile has a multiple of 16 rows.");

  static constexpr auto row_parts() {
    if constexpr (any_view<Source>)
      return decltype(std::declval<Source>().row_part(0)){};
    else
      return static_cast<const T*>(nullptr);
  }

 public:
  // A view must have a row.
  TILE_DEVICE swizzled_gather(const Source& from, i64 first_row)
      : rows_inside_(static_cast<int>(lesser<i64>(greater<i64>(from.rows - first_row, 0), Rows)) - mine().row) {
    const i64 row = first_row + mine().row;
    TILE_UNROLL
    for (int i = 0; i < passes; ++i) {
      if constexpr (!any_view<Source>) {
        rows_[i] = i == 0 ? &from(row, 0) : rows_[i - 1] + pass_rows * from.stride;
      } else if (i % row_threads == 0) {
        // Finding a row may take a load, so the threads that share rows each find another.
        const auto found = from.row_part(lesser(row + (i + mine().col / run) * pass_rows, from.rows - 1));
        TILE_UNROLL
        for (int j = i; j < lesser(i + row_threads, passes); ++j)
          rows_[j] = arch::from_lane_of_group<row_threads>(found, j - i);
      }
    }
  }

  // 128 bytes of each row. What is outside the source becomes zeros.
  TILE_DEVICE void copy(const Source& from, i64 first_col, u32 to) const {
    const i64 col = first_col + mine().col;
    const int rows_inside = col < from.cols ? rows_inside_ : 0;
    const u32 row = mine().row;
    to += row * arch::swizzled_row_bytes + (mine().col / run ^ row % 8) * max_access_bytes;
    TILE_UNROLL
    for (int i = 0; i < passes; ++i, to += pass_rows * arch::swizzled_row_bytes) {
      if constexpr (any_view<Source>) {
        const T* const data = from.address(rows_[i], from.col_part(col));
        arch::copy_or_zero(to, data, i * pass_rows < rows_inside && data != nullptr);
      } else {
        arch::copy_or_zero(to, rows_[i] + col, i * pass_rows < rows_inside);
      }
    }
  }

 private:
  // This thread's run in the first pass.
  TILE_DEVICE static coord mine() {
    const u32 thread = sm_90a::thread_index() % arch::warpgroup_threads;
    return {static_cast<int>(thread / row_threads), static_cast<int>(thread % row_threads * run)};
  }

  int rows_inside_;  // from this thread's first on
  decltype(row_parts()) rows_[passes];
};

}  // namespace tile
