// NVIDIA's wide loads and TMA need lines that start at multiples of 16 bytes. Other operands are first copied so.
#pragma once

#include <tile/op/global_access.hpp>

namespace tile {

template <class T, order Order> struct batched_operand {
  matrix<const T, Order> first;
  i64 count;
  i64 stride;  // elements from one matrix to the next; with 0, all are the same

  constexpr i64 distinct() const { return stride == 0 ? 1 : count; }
};

template <class T, order Order> batched_operand(matrix<const T, Order>, i64, i64) -> batched_operand<T, Order>;

// Copies into row-major lines. Neighbouring threads read neighbouring memory.
template <class Target, class T, order From> struct realign_program {
  using target_type = Target;
  static constexpr int threads = 256;
  static constexpr int lds_bytes = 0;
  static constexpr bool starts_early = true;
  using run = vector<T, max_access_bytes / sizeof(T)>;

  batched_operand<T, From> from;
  matrix<T> to;
  u32 blocks;

  constexpr u64 runs_in_line() const { return ceil_div<u64>(to.cols, run::size); }
  constexpr u64 runs() const { return from.distinct() * to.rows * runs_in_line(); }

  TILE_FN void operator()() const {
    Target::follow_previous_kernel();
    const u64 fast = From == row_major ? runs_in_line() : to.rows;
    const u64 slow = From == row_major ? to.rows : runs_in_line();
    for (u64 i = u64{Target::block_index()} * threads + Target::thread_index(); i < runs();
         i += u64{blocks} * threads) {
      const i64 problem = i / fast / slow;
      const i64 row = From == row_major ? i / fast % slow : i % fast;
      const i64 col = (From == row_major ? i % fast : i / fast % slow) * run::size;
      const T* const source = from.first.data + problem * from.stride;
      run values{};
      TILE_UNROLL
      for (int e = 0; e < run::size; ++e)
        if (col + e < to.cols) values.set(e, source[from.first.offset(row, col + e)]);
      Target::global_store(&to(problem * to.rows + row, col), values);
    }
  }
};

// The operand in the order To and aligned: itself, or a copy in the workspace.
template <class Target, order To, class Context, class T, order From>
batched_operand<T, To> aligned(Context& context, const batched_operand<T, From>& operand) {
  if constexpr (To == col_major) {
    const auto lines = aligned<Target, row_major>(
        context, batched_operand<T, opposite(From)>{transposed(operand.first), operand.count, operand.stride});
    return {transposed(lines.first), lines.count, lines.stride};
  } else {
    const matrix<const T, From>& first = operand.first;
    if (first.rows == 0 || first.cols == 0) return {{nullptr, first.rows, first.cols, 0}, operand.count, 0};
    if constexpr (From == row_major) {
      constexpr i64 longest = (i64{1} << 40) / sizeof(T);  // TMA's limit
      if (is_aligned(first, max_access_bytes) && operand.stride * sizeof(T) % max_access_bytes == 0 &&
          greater(first.stride, operand.stride) < longest)
        return operand;
    }
    using program = realign_program<Target, T, From>;
    constexpr i64 cache_line = 128 / sizeof(T);
    const i64 pitch = round_up<i64>(first.cols, first.cols < cache_line ? program::run::size : cache_line);
    auto* const data = static_cast<T*>(context.scratch(operand.distinct() * first.rows * pitch * sizeof(T)));
    program copy{operand, {data, first.rows, first.cols, pitch}, 0};
    copy.blocks = static_cast<u32>(lesser<u64>(ceil_div<u64>(copy.runs(), program::threads), 1 << 20));
    context.run(copy, copy.blocks);
    return {copy.to, operand.count, operand.stride == 0 ? 0 : first.rows * pitch};
  }
}

}  // namespace tile
