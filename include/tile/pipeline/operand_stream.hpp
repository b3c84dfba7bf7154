// One operand's way from global memory through LDS to the registers that the instruction reads.
#pragma once

#include <tile/op/global_access.hpp>
#include <tile/op/shared_access.hpp>

namespace tile {

// Reads whole steps along K with no bounds check in the loop: each lane's offsets are computed once, and only the
// wave's base moves. Rows beyond the matrix read as zero or as nearby memory of it; they reach no element of D.
template <class Target, class T, order Order, distribution Layout> class step_reader {
  static constexpr distribution in_memory = Order == row_major ? Layout : transposed(Layout);
  static constexpr int length = detail::global_run<T>(in_memory);
  static constexpr distribution ordered = columns_first(in_memory, length);
  static constexpr int runs = Layout.register_count() / length;
  static constexpr int rows = Layout.rows(), step_k = Layout.cols(), lines = in_memory.rows();
  using reader = typename Target::reader;

 public:
  using staged = register_tile<Target, T, Order == row_major ? ordered : transposed(ordered)>;

  // How many steps from the start of K can be read this way. The rest need bounds checks.
  TILE_FN static int whole_steps(const tile_window<const T, Order>& from) {
    constexpr i64 longest_stride = reader::max_span / (lines * sizeof(T));
    if (from.view.stride >= longest_stride) return 0;
    if (Target::needs_aligned_vectors && !is_aligned(from.view, length * sizeof(T))) return 0;
    // A run that hangs over the edge of one of the last lines could leave the matrix.
    const bool overhangs = Order == col_major && from.visible(rows, 0).row % length != 0;
    return static_cast<int>(static_cast<u64>(greater<i64>(from.view.cols - (overhangs ? length : 0), 0)) / step_k);
  }

  TILE_FN explicit step_reader(const tile_window<const T, Order>& from)
      : reader_(from.data()), step_bytes_(static_cast<u32>(from.view.offset(0, step_k) * sizeof(T))) {
    const int visible = from.visible(rows, 0).row;
    const auto stride = static_cast<u32>(from.view.stride);
    TILE_UNROLL
    for (int i = 0; i < runs; ++i) {
      const coord at = staged::coord_of(i * length);
      const u32 element = Order == row_major ? at.row * stride + at.col : at.col * stride + at.row;
      offsets_[i] = at.row < visible ? element * u32{sizeof(T)} : reader::skip;
    }
  }

  // A pipeline prefetches past the last step. Those reads are not live.
  TILE_FN staged next(bool live) {
    staged tile;
    TILE_UNROLL
    for (int i = 0; i < runs; ++i) tile.values.set_run(i, reader_.template read<vector<T, length>>(offsets_[i], live));
    reader_.advance(step_bytes_);
    return tile;
  }

 private:
  reader reader_;
  u32 step_bytes_;
  u32 offsets_[runs];
};

// Slice is the register tile that the block's product takes. The operand's LDS buffers start at Address.
template <class Slice, order Order, distribution Copy, u32 Address> struct operand_stream {
  using target_type = typename Slice::target_type;
  using value_type = typename Slice::value_type;
  using reader = step_reader<target_type, value_type, Order, Copy>;
  static constexpr shared_layout layout = shared_layout_for<target_type, value_type>(Copy, Slice::layout);
  static constexpr int buffer_bytes = layout.bytes();
  static constexpr int slice_k = Slice::layout.cols();

  TILE_FN static shared_tile<target_type, value_type, layout> tile_in(int buffer) {
    return {Address + buffer * buffer_bytes};
  }

  TILE_FN static Slice read(int buffer, int part) { return load<Slice::layout>(tile_in(buffer), {0, part * slice_k}); }

  TILE_FN static auto load_checked(const tile_window<const value_type, Order>& from) {
    return load<target_type, reader::staged::layout>(from);
  }
};

}  // namespace tile
