// TMA reads only matrices whose lines start at multiples of 16 bytes. Any other is first copied to such a pitch.
#pragma once

#include <arch/nvptx/tma.hpp>
#include <tile/op/global_access.hpp>

namespace tile {

template <class Target, class T> struct realign_program {
  using target_type = Target;
  static constexpr int threads = 256;
  static constexpr int lds_bytes = 0;
  using run = vector<T, arch::tma_alignment / sizeof(T)>;

  matrix<const T> from;
  matrix<T> to;
  u32 blocks;

  TILE_DEVICE void operator()() const {
    const i64 runs_in_line = ceil_div<i64>(from.cols, run::size);
    for (i64 i = i64{Target::block_index()} * threads + Target::thread_index(); i < from.rows * runs_in_line;
         i += i64{blocks} * threads) {
      const i64 row = i / runs_in_line;
      const i64 col = i % runs_in_line * run::size;
      run values{};
      TILE_UNROLL
      for (int e = 0; e < run::size; ++e)
        if (col + e < from.cols) values.set(e, from(row, col + e));
      Target::global_store(&to(row, col), values);
    }
  }
};

// Holds the copy, if one is needed, until the work queued before its destruction is done.
template <class Target, class Device, class T> class aligned_operand {
 public:
  template <order Order>
  aligned_operand(Device& device, const matrix<const T, Order>& operand)
      : lines_{operand.data, operand.outer(), operand.inner(), operand.stride} {
    constexpr i64 longest_pitch = i64{1} << 40;
    if (is_aligned(lines_, arch::tma_alignment) && lines_.stride * i64{sizeof(T)} < longest_pitch) return;

    using program = realign_program<Target, T>;
    constexpr i64 cache_line = 128 / sizeof(T);
    const i64 pitch = round_up<i64>(lines_.cols, lines_.cols < cache_line ? program::run::size : cache_line);
    scratch_ = device.scratch(lines_.rows * pitch * sizeof(T));
    const matrix<T> copy{static_cast<T*>(scratch_.get()), lines_.rows, lines_.cols, pitch};
    const auto blocks =
        static_cast<u32>(lesser<i64>(ceil_div<i64>(copy.rows * pitch, program::threads * program::run::size), 1 << 20));
    device.run(program{lines_, copy, blocks}, blocks);
    lines_ = copy;
  }

  // The contiguous lines as rows, whichever way the operand lies.
  const matrix<const T>& lines() const { return lines_; }

 private:
  matrix<const T> lines_;
  typename Device::scratch_memory scratch_;
};

}  // namespace tile
