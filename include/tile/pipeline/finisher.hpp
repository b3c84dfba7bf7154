// The second kernel of a split along K: it adds each tile's parts in order, and runs the kernel's epilogue on the sum.
#pragma once

#include <tile/pipeline/block.hpp>
#include <tile/pipeline/copy_distribution.hpp>
#include <tile/pipeline/row_finisher.hpp>

namespace tile {

// Stands in for the pipeline, with the product already done. Each block takes a Patch of one tile.
template <class Patch> struct finishing_block {
  struct done {};

  Patch sum;
  position corner;

  TILE_FN position origin() const { return corner; }
  TILE_FN done accumulator() const { return {}; }
  TILE_FN done multiply() const { return {}; }
  TILE_FN tile_place<direct_access, Patch> sum_place() const { return {{}, corner}; }
  template <class Source> TILE_FN void prefetch(const Source& /*from*/) const {}
  template <class... Functions> TILE_FN void for_each_slice(Functions... /*done*/) const {}

  template <class Epilogue> TILE_FN void finish(done /*sum*/, Epilogue epilogue) const {
    TILE_INLINE_CALL epilogue(sum, sum_place());
  }
  template <class Fetch, class Epilogue> TILE_FN void finish(done /*sum*/, Fetch fetch, Epilogue epilogue) const {
    TILE_INLINE_CALL epilogue(fetch(sum_place()), sum_place(), sum);
  }
};

template <class Target, class Kernel, class Order, int PatchCols> struct finisher_program {
  using target_type = Target;
  using sum = sum_type<typename feed_of<Kernel>::left_type>;
  static constexpr int threads = 128;
  static constexpr int lds_bytes = 0;
  static constexpr bool starts_early = true;
  static constexpr int patch_rows = lesser<int>(max_access_bytes / sizeof(sum) * threads / PatchCols, 16);
  using patch_tile = register_tile<Target, sum,
                                   coalesced_copy(patch_rows, PatchCols, threads / Target::wave_size,
                                                  {copy_style::along_k, bits_of<sum>, Target::wave_size})>;
  static_assert(patch_rows * PatchCols >= threads, "The tile is too narrow to split along K.");

  Kernel kernel;
  work_plan plan;

  constexpr u32 patches_across() const { return plan.tile_size.col / PatchCols; }
  constexpr u32 patches() const { return plan.tile_size.row / patch_rows * patches_across(); }

  TILE_FN void operator()() const {
    Target::follow_previous_kernel();
    const u32 tile = Target::block_index() / patches();
    const u32 patch = Target::block_index() % patches();
    const coord within{static_cast<int>(patch / patches_across() * patch_rows),
                       static_cast<int>(patch % patches_across() * PatchCols)};
    const work_item item = plan.whole<Target, Order>(plan.whole_tiles + tile);
    const position corner = plan.corner(item) + within;
    const auto& problem = problem_of(kernel, item.problem, 0);

    // A thread holds one run, which is either outside D or in a part of the workspace that was written.
    finishing_block<patch_tile> mine{{}, corner};
    using run = decltype(mine.sum.values);
    const coord at = patch_tile::coord_of(0);
    if (corner.row + at.row < problem.feed().a.rows && corner.col + at.col < problem.feed().b.cols) {
      const u32 last = plan.worker_of((tile + 1) * plan.steps - 1);
      // Several loads in flight at once: they take longer than all else here.
      constexpr int together = 16;
      for (u32 worker = plan.worker_of(tile * plan.steps); worker <= last; worker += together) {
        run parts[together]{};
        TILE_UNROLL
        for (u32 i = 0; i < together; ++i)
          if (worker + i <= last)
            parts[i] = Target::template global_load<run>(
                &plan.part<sum>(worker + i + tile)(within.row + at.row, within.col + at.col));
        TILE_UNROLL
        for (const run& part : parts) mine.sum = mine.sum + patch_tile{part};
      }
    }
    problem.run(mine);
  }
};

// Takes the workspace for a plan's parts, calls multiply(), and queues the finisher.
template <class Target, class Order, int TileCols, int WavesAcross, bool MaySplit, class Context, class Kernel,
          class Multiply>
void run_plan(Context& context, const Kernel& kernel, work_plan& plan, Multiply multiply) {
  if constexpr (reduces_rows<Kernel>) {
    static_assert(!MaySplit, "A product whose rows are reduced cannot be split along K.");
    return run_row_reduction<Target>(context, kernel, plan, plan.tile_size.col / TileCols * WavesAcross, multiply);
  }
  if (plan.blocks == 0) return;
  if constexpr (MaySplit) {
    using program = finisher_program<Target, Kernel, Order, lesser(binary_factor(TileCols), 64)>;
    if (plan.split_tiles > 0) {
      plan.parts = context.scratch(u64{plan.part_count()} * plan.tile_size.row * plan.tile_size.col *
                                   sizeof(typename program::sum));
      multiply();
      const program finisher{kernel, plan};
      context.run(finisher, plan.split_tiles * finisher.patches());
      return;
    }
  }
  multiply();
}

}  // namespace tile
