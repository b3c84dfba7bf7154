// The second kernel of a product whose rows are reduced: it combines what each wave found, always in the same order.
#pragma once

#include <tile/op/reduce.hpp>
#include <tile/pipeline/schedulers.hpp>

namespace tile {

template <class Target, class Kernel> struct row_finisher_program {
  using target_type = Target;
  using value = typename Kernel::row_value;
  static constexpr int threads = 256;
  static constexpr int lds_bytes = 0;
  static constexpr bool starts_early = true;
  static constexpr int wave_rows = 8;
  static constexpr int rows = threads / Target::wave_size * wave_rows;

  static constexpr distribution layout() {
    distribution layout{{}, stepping(wave_rows, {1, 0}), stepping(rows / wave_rows, {wave_rows, 0})};
    layout.lanes.append(stepping(Target::wave_size / wave_rows, {0, 1}));
    return layout;
  }

  Kernel kernel;
  matrix<const value, col_major> parts;

  TILE_FN void operator()() const {
    Target::follow_previous_kernel();
    register_tile<Target, value, layout()> total{};
    const position first = position{i64{Target::block_index()} * rows, 0} + total.coord_of(0);
    const auto combine = [](value a, value b) { return Kernel::combine(a, b); };
    value mine = Kernel::no_columns();
    constexpr int together = 8;  // loads in flight
    constexpr int stride = Target::wave_size / wave_rows;
    for (i64 col = first.col; first.row < parts.rows && col < parts.cols; col += together * stride) {
      vector<value, together> loaded{};
      TILE_UNROLL
      for (int i = 0; i < together; ++i)
        loaded.set(i, col + i * stride < parts.cols ? parts(first.row, col + i * stride) : Kernel::no_columns());
      TILE_UNROLL
      for (int i = 0; i < together; ++i) mine = combine(mine, loaded[i]);
    }
    total.values.set(0, mine);
    mine = row_reduce(total, combine).values[0];
    if (first.col == 0 && first.row < parts.rows) kernel.finish_row(first.row, mine);
  }
};

// Takes the workspace for `per_tile` values of each row from each tile, calls multiply(), and queues the finisher.
template <class Target, class Context, class Kernel, class Multiply>
void run_row_reduction(Context& context, const Kernel& kernel, work_plan& plan, int per_tile, Multiply multiply) {
  static_assert(!several_problems<Kernel>, "Only a single product's rows can be reduced.");
  using program = row_finisher_program<Target, Kernel>;
  const i64 rows = kernel.feed().a.rows;
  if (rows == 0) return;
  plan.values_in_row = u64{plan.grid.cols} * per_tile;
  if (plan.blocks > 0) {
    plan.parts = context.scratch(rows * plan.values_in_row * sizeof(typename program::value));
    multiply();
  }
  context.run(program{kernel, plan.row_values<typename program::value>(rows)},
              static_cast<u32>(ceil_div<i64>(rows, program::rows)));
}

}  // namespace tile
