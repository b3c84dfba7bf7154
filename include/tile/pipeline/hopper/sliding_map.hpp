#pragma once

#include <arch/nvptx/tma.hpp>
#include <tile/core/view.hpp>
#include <tile/pipeline/aligned_operand.hpp>

namespace tile {

// An operand's TMA map. It stands for every matrix of the same columns and stride that starts a multiple of 16 bytes
// after this one, and has no more rows, so it serves all problems of a kernel.
template <class T> struct sliding_map {
  static constexpr i64 unit = arch::tma_alignment / sizeof(T);
  static constexpr i64 reach = (i64{1} << 31) - 1;  // of TMA's coordinates

  arch::tensor_map boxes;
  matrix<const T> first;

  template <class Device, class Source> static sliding_map of(const Device& device, const Source& from, int box_rows) {
    if constexpr (!any_view<Source>) {
      if (from.data != nullptr && is_aligned(from, arch::tma_alignment) && from.cols > 0 && from.cols <= from.stride &&
          from.stride < reach && from.rows > 0 && from.rows < reach - box_rows)
        return {device.swizzled_boxes(batched_operand<T, row_major>{from, reach, unit}, box_rows), from};
    }
    return {};
  }

  // The matrix's coordinate in the map, or -1.
  template <class Source> TILE_DEVICE int place_of(const Source& from) const {
    if constexpr (!any_view<Source>) {
      const auto offset = static_cast<u64>(from.data - first.data);
      if (first.data != nullptr && from.cols == first.cols && from.stride == first.stride && offset % unit == 0 &&
          offset / unit < reach && from.rows <= first.rows)
        return static_cast<int>(offset / unit);
    }
    return -1;
  }

  // TMA fills only what is beyond the map's own rows with zeros.
  TILE_DEVICE bool can_load(i64 end_row, i64 rows) const { return end_row <= rows || rows == first.rows; }
};

}  // namespace tile
