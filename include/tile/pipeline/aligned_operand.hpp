// NVIDIA's wide loads and TMA need lines that start at multiples of 16 bytes. Other operands are first copied so.
#pragma once

#include <tile/op/global_access.hpp>
#include <tile/pipeline/product.hpp>

namespace tile {

template <class T, order Order> struct batched_operand {
  matrix<const T, Order> first;
  i64 count;
  i64 stride;  // elements from one matrix to the next; with 0, all are the same

  constexpr i64 distinct() const { return stride == 0 ? 1 : count; }
};

// Reads the elements of a batch of matrices or of one view, through a prologue.
template <class Source, class Prologue, bool Transposed> struct element_reader {
  using value_type = typename Source::value_type;

  Source source;
  i64 stride;
  Prologue prologue;

  TILE_FN value_type operator()(i64 problem, i64 row, i64 col) const {
    Source mine = source;
    if constexpr (!any_view<Source>) mine.data += problem * stride;
    return through_prologue(prologue, element_of(mine, {row, col}), Transposed ? col : row, Transposed ? row : col);
  }
};

// Copies into row-major lines. Neighbouring threads read neighbouring memory.
template <class Target, class Reader> struct realign_program {
  using T = typename Reader::value_type;
  static constexpr bool along_rows = decltype(Reader::source)::storage == row_major;
  using target_type = Target;
  static constexpr int threads = 256;
  static constexpr int lds_bytes = 0;
  static constexpr bool starts_early = true, is_copy = true;
  using run = vector<T, max_access_bytes / sizeof(T)>;

  Reader from;
  i64 count;
  matrix<T> to;
  bool follows_copy;  // of the same launch, which has waited for all earlier work: the two can run at once
  u32 blocks = 0;

  constexpr u64 runs_in_line() const { return ceil_div<u64>(to.cols, run::size); }
  constexpr u64 runs() const { return count * to.rows * runs_in_line(); }

  TILE_FN void operator()() const {
    if (follows_copy)
      Target::let_next_kernel_start();
    else
      Target::follow_previous_kernel();
    const u64 fast = along_rows ? runs_in_line() : to.rows;
    const u64 slow = along_rows ? to.rows : runs_in_line();
    for (u64 i = u64{Target::block_index()} * threads + Target::thread_index(); i < runs();
         i += u64{blocks} * threads) {
      const i64 problem = i / fast / slow;
      const i64 row = along_rows ? i / fast % slow : i % fast;
      const i64 col = (along_rows ? i % fast : i / fast % slow) * run::size;
      run values{};
      TILE_UNROLL
      for (int e = 0; e < run::size; ++e)
        if (col + e < to.cols) values.set(e, from(problem, row, col + e));
      Target::global_store(&to(problem * to.rows + row, col), values);
    }
    // The next kernel waits only for this one.
    if (follows_copy && Target::block_index() == 0) Target::follow_previous_kernel();
  }
};

// A matrix or view of rows by K in the order To and aligned: itself, or a copy in the workspace. `stride` leads to the
// next of `count`. A prologue is applied on the way, with B's coordinates if Transposed.
template <class Target, order To, bool Transposed = false, class Context, class Source, class Prologue = no_prologue>
auto aligned(Context& context, const Source& first, i64 count, i64 stride, const Prologue& prologue = {})
    -> batched_operand<typename Source::value_type, To> {
  using T = typename Source::value_type;
  if constexpr (To == col_major) {
    const auto lines = aligned<Target, row_major, !Transposed>(context, transposed(first), count, stride, prologue);
    return {transposed(lines.first), lines.count, lines.stride};
  } else {
    if (first.rows == 0 || first.cols == 0) return {{nullptr, first.rows, first.cols, 0}, count, 0};
    if constexpr (!any_view<Source> && Source::storage == row_major && std::is_same_v<Prologue, no_prologue>) {
      constexpr i64 longest = (i64{1} << 40) / sizeof(T);  // TMA's limit
      if (is_aligned(first, max_access_bytes) && stride * sizeof(T) % max_access_bytes == 0 &&
          greater(first.stride, stride) < longest)
        return {first, count, stride};
    }
    // Without a prologue, one program serves A and B.
    using reader = element_reader<Source, Prologue, Transposed && !std::is_same_v<Prologue, no_prologue>>;
    using program = realign_program<Target, reader>;
    constexpr i64 cache_line = 128 / sizeof(T);
    const i64 pitch = round_up<i64>(first.cols, first.cols < cache_line ? program::run::size : cache_line);
    const i64 distinct = stride == 0 ? 1 : count;
    auto* const data = static_cast<T*>(context.scratch(distinct * first.rows * pitch * sizeof(T)));
    program copy{{first, stride, prologue}, distinct, {data, first.rows, first.cols, pitch}, context.ends_with_copy()};
    copy.blocks = static_cast<u32>(lesser<u64>(ceil_div<u64>(copy.runs(), program::threads), 1 << 20));
    context.run(copy, copy.blocks);
    return {copy.to, count, stride == 0 ? 0 : first.rows * pitch};
  }
}

}  // namespace tile
