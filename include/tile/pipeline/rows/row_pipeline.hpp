// Kernels that need whole rows, such as norms. They are written for one row, and one program serves every width.
#pragma once

#include <bit>
#include <tile/pipeline/plain_tiles.hpp>
#include <tile/pipeline/rows/held_row.hpp>
#include <tile/pipeline/steps.hpp>

namespace tile {

struct row_plan {
  static constexpr int shared_block = 128;  // threads, where rows take a wave or less

  int threads;  // that share a row
  int turns;    // how often they fill their registers to go over it once
  int log2_rows_in_block;
};

// A thread takes as many runs as it can hold, unless that would leave the device idle. `wanted` overrides that.
template <class Target, class T> row_plan plan_rows(const matrix<const T>& rows, int compute_units, int wanted) {
  constexpr int wave = Target::wave_size;
  constexpr int most = row_team<Target>::most_threads;
  const i64 runs = greater<i64>(rows.cols / row_run, 1);
  const auto turns_of = [&](i64 threads) { return ceil_div(runs, threads * held_runs<T>); };

  const i64 to_fill_device = ceil_div<i64>(compute_units * most / 4, greater<i64>(rows.rows, 1));
  const i64 to_hold_row = ceil_div(runs, turns_of(most) * held_runs<T>);
  const i64 to_fill_sectors = 4;
  i64 threads = wanted > 0 ? wanted : greater(to_hold_row, lesser(greater(to_fill_device, to_fill_sectors), runs));
  if (!is_aligned(rows, row_run * sizeof(T)) || rows.cols % row_run != 0)
    threads = greater(threads, lesser<i64>(rows.cols, most_edge_cols));
  threads = threads > wave ? lesser<i64>(round_up<i64>(threads, wave), most) : std::bit_ceil<u64>(threads);
  return {static_cast<int>(threads), static_cast<int>(turns_of(threads)),
          threads > wave ? 0 : std::countr_zero<u64>(row_plan::shared_block / threads)};
}

// How many blocks should share each of a few long rows. It has to pay for a second kernel.
template <class T> i64 parts_for(const matrix<const T>& rows, int compute_units) {
  const i64 parts = lesser<i64>(compute_units / greater<i64>(rows.rows, 1), 16);
  return parts >= 3 && rows.cols > 40960 ? parts : 1;
}

template <class Target, class Kernel, bool Adds> struct row_program {
  using target_type = Target;
  static constexpr int threads = row_team<Target>::most_threads;
  static constexpr int lds_bytes = row_team<Target>::lds_bytes;
  static constexpr bool starts_early = true;

  Kernel kernel;
  row_plan plan;
  u32 first_block;

  TILE_FN void operator()() const {
    const auto feed = kernel.feed();
    const int shift = plan.log2_rows_in_block;
    const u32 index = ((first_block + Target::block_index()) << shift) +
                      (shift > 0 ? (Target::thread_index() << shift) / row_plan::shared_block : 0);
    Target::follow_previous_kernel();
    held_row<Target, typename decltype(feed.source)::value_type> row(feed.source, feed.share(index), plan.threads,
                                                                     plan.turns);
    if constexpr (Adds) row.add_and_store(feed.addend, feed.sum);
    kernel.run(row);
  }
};

// About this many threads share each row. 0 chooses by the size of the matrix.
struct row_threads {
  int count = 0;

  template <class Target, class Context, class Kernel> void launch(Context& context, const Kernel& kernel) const {
    if (count < 0) throw error("a row cannot have ", count, " threads");
    // Adding takes registers, which rows that do not add can spend on more blocks.
    if constexpr (requires { kernel.feed().addend; })
      if (kernel.feed().addend.data != nullptr) return run<Target, true>(context, kernel);
    run<Target, false>(context, kernel);
  }

 private:
  template <class Target, bool Adds, class Context, class Kernel>
  void run(Context& context, const Kernel& kernel) const {
    using program = row_program<Target, Kernel, Adds>;
    const auto source = kernel.feed().shares();
    const row_plan plan = plan_rows<Target>(source, context.compute_units(), count);
    run_blocks(
        context, static_cast<u32>(ceil_div(source.rows, i64{1} << plan.log2_rows_in_block)),
        [&](u32 first) { return program{kernel, plan, first}; },
        block_size{plan.threads << plan.log2_rows_in_block, program::lds_bytes});
  }
};

// The feed of a row kernel: the matrix whose rows it is given.
template <class T> struct rows_of {
  matrix<const T> source;

  TILE_FN static row_share share(u32 index) { return {index}; }
  matrix<const T> shares() const { return source; }

  void check() const {
    check_matrix("x", source);
    if (source.rows > i64{1} << 31 || source.cols > i64{1} << 30)
      throw error("x is ", source.rows, " x ", source.cols, ", but a row kernel takes at most 2^31 x 2^30");
  }

  struct own_pipeline {
    template <class Target, class Context, class Kernel> static void launch(Context& context, const Kernel& kernel) {
      step_queue<Target, Context> queue(context);
      if constexpr (requires { kernel.queue_in_parts(queue, 1); })
        if (const i64 parts = parts_for(kernel.feed().source, context.compute_units()); parts > 1)
          return kernel.queue_in_parts(queue, parts);
      row_threads{}.launch<Target>(context, kernel);
    }
  };
};

// The kernel is given each part of a row as if it were a whole one. Parts must be longer than a wave's runs.
template <class T> struct parts_of_rows : rows_of<T> {
  u32 parts;
  u32 part_cols = round_up<u32>(ceil_div<u32>(this->source.cols, parts), row_run);

  TILE_FN row_share share(u32 index) const {
    const u32 part = index % parts;
    return {index / parts, part, part * part_cols, (part + 1) * part_cols};
  }
  // Only its sizes matter.
  matrix<const T> shares() const { return {nullptr, this->source.rows * parts, part_cols}; }
};

// If there is an addend, the rows are source + addend, rounded to T, and are stored in `sum` too.
template <class T> struct rows_of_sum : rows_of<T> {
  matrix<const T> addend;
  matrix<T> sum;
};

}  // namespace tile
