// Estimates a pipeline's time, well enough to rank pipelines and ways to split K.
#pragma once

#include <tile/pipeline/schedulers.hpp>

namespace tile {

// What the model knows of a pipeline on a device. Sizes are one block's.
struct pipeline_traits {
  coord tile;
  int step_k;
  coord cluster;
  int steps_in_flight;
  bool hides_epilogue;
  int blocks_per_unit;
  f32 misalignment_cost;  // how much longer loads take at worst
  f32 flop_per_us;        // of one compute unit, in the operands' type
};

struct problem_traits {
  i64 m, n, k, count;
  f32 a_bytes, b_bytes;  // of one number
  f32 misalignment;      // 0 if lines start at cache lines, to 1 if they straddle 32-byte sectors
};

// An H100's.
struct machine_traits {
  f32 unit_bytes_per_us = 1.2e5F;  // from L2 to one compute unit
  f32 memory_bytes_per_us = 3.1e6F;
};

struct estimate {
  f32 microseconds;
  u32 workers;  // for stream_k; 1 splits nothing
};

// The constants were fitted to timings of random shapes on Hopper. No AMD GPU was measured.
class cost_model {
  static constexpr f32 part_bytes_per_us = 2.4e6F;  // out to the workspace and back
  static constexpr f32 store_bytes_per_us = 3.1e4F;
  static constexpr f32 latency_us = 0.89F, tile_us = 0.31F, cluster_us = 0.36F, finisher_us = 1.5F;

 public:
  constexpr cost_model(const pipeline_traits& pipeline, const problem_traits& problem, int compute_units,
                       machine_traits machine = {})
      : pipeline_(pipeline),
        slots_(greater(compute_units * pipeline.blocks_per_unit / (pipeline.cluster.row * pipeline.cluster.col), 1)),
        steps_(ceil_div<i64>(problem.k, pipeline.step_k)) {
    const coord span{pipeline.tile.row * pipeline.cluster.row, pipeline.tile.col * pipeline.cluster.col};
    tiles_ = static_cast<u64>(lesser(static_cast<f64>(ceil_div<i64>(problem.m, span.row)) *
                                         static_cast<f64>(ceil_div<i64>(problem.n, span.col)) *
                                         static_cast<f64>(problem.count),
                                     1e18));
    part_bytes_ = 4.0F * lesser<i64>(span.row, problem.m) * span.col;
    memory_us_ =
        static_cast<f32>(problem.count) *
        ((problem.m * problem.a_bytes + problem.n * problem.b_bytes) * problem.k + 2.0F * problem.m * problem.n) /
        machine.memory_bytes_per_us;

    // A block pays half for a byte that another block of its cluster asked for.
    const f32 a_bytes = pipeline.tile.row * problem.a_bytes * (1 + 1.0F / pipeline.cluster.col) / 2;
    const f32 b_bytes = pipeline.tile.col * problem.b_bytes * (1 + 1.0F / pipeline.cluster.row) / 2;
    const f32 loading = (a_bytes + b_bytes) * pipeline.step_k *
                        (1 + pipeline.misalignment_cost * problem.misalignment) / machine.unit_bytes_per_us;
    const f32 multiplying = 2.0F * pipeline.tile.row * pipeline.tile.col * pipeline.step_k / pipeline.flop_per_us *
                            (pipeline.hides_epilogue ? 1 : 1.086F);
    step_us_ = greater(pipeline.blocks_per_unit * overlap(loading, multiplying), latency_us / pipeline.steps_in_flight);
  }

  // The numbers of workers that are worth trying for stream_k.
  template <class Visit> constexpr void for_each_split(Visit visit) const {
    const u64 rest = tiles_ % slots_;
    if (rest == 0) return;
    // Equal parts of each tile keep the blocks at the same k, and need fewer parts than an even cut over all.
    const u64 parts = lesser<u64>(slots_ / rest, steps_ / 4);
    for (const u64 workers : {rest * parts, rest * (parts / 2), u64{slots_}})
      if (workers > rest && rest * steps_ >= 4 * workers) visit(static_cast<u32>(workers));
  }

  constexpr estimate best(bool may_split) const {
    estimate found{whole_us(), 1};
    if (may_split)
      for_each_split([&](u32 workers) {
        const f32 time = 1.04F * split_us(tiles_ % slots_, workers);  // in a near tie, leave the tiles whole
        if (time < found.microseconds) found = {time, workers};
      });
    return found;
  }

  template <class Scheduler> constexpr f32 microseconds(const Scheduler& scheduler) const {
    work_plan plan{.steps = static_cast<int>(steps_), .whole_tiles = static_cast<u32>(tiles_)};
    scheduler.complete(plan, slots_);
    return plan.split_tiles == 0 ? whole_us() : split_us(plan.split_tiles, plan.workers);
  }

 private:
  // Two things that run at once slow each other when they take about as long.
  static constexpr f32 overlap(f32 a, f32 b) {
    const f32 ratio = lesser(a, b) / greater(greater(a, b), 1e-9F);
    const f32 fourth = ratio * ratio * ratio * ratio;
    return greater(a, b) * (1 + 0.19F * fourth * fourth);
  }

  constexpr f32 epilogue_us(int bytes) const {
    // A width with an odd factor leaves in pieces of half a cache line.
    const bool is_narrow = pipeline_.tile.col % 64 != 0;
    return tile_us + static_cast<f32>(pipeline_.tile.row * pipeline_.tile.col * bytes) * (is_narrow ? 3.5F : 1) /
                         store_bytes_per_us;
  }

  constexpr f32 round_us() const {
    const f32 multiplying = steps_ * step_us_;
    return pipeline_.hides_epilogue ? greater(multiplying, (multiplying + epilogue_us(2)) / 2)
                                    : multiplying + epilogue_us(2);
  }

  constexpr f32 total_us(f32 working, f32 after) const {
    return (pipeline_.cluster == coord{1, 1} ? 0 : cluster_us) + overlap(working + after, memory_us_ + after);
  }

  constexpr f32 whole_us() const {
    return total_us(ceil_div<u64>(tiles_, slots_) * round_us() + (pipeline_.hides_epilogue ? epilogue_us(2) : 0), 0);
  }

  constexpr f32 split_us(u64 rest, u64 workers) const {
    const u64 whole_rounds = (tiles_ - rest) / slots_;
    const bool straddles = workers % rest != 0;
    const f32 parts = (workers + (straddles ? rest : 0)) * part_bytes_ / part_bytes_per_us;
    const f32 worker_us = ceil_div(rest * steps_, workers) * step_us_ + (straddles ? 2 : 1) * epilogue_us(4);
    return total_us(whole_rounds * round_us() + ceil_div<u64>(workers, slots_) * worker_us + parts, finisher_us);
  }

  pipeline_traits pipeline_;
  u32 slots_;
  u64 steps_;
  u64 tiles_ = 0;
  f32 part_bytes_ = 0;
  f32 memory_us_ = 0;
  f32 step_us_ = 0;
};

template <class Kernel> problem_traits traits_of(const Kernel& kernel) {
  const auto feed = kernel.feed();
  const i64 count = batch_of(kernel).count;
  // Lines that are not even multiples of 16 bytes apart are copied to a good pitch first, where that matters.
  const auto misalignment = [](const auto& operand) {
    u64 pitch = 0;
    if constexpr (requires { operand.stride; }) pitch = operand.stride * sizeof(*operand.data);
    return pitch % 128 == 0 || pitch % 16 != 0 ? 0 : pitch % 32 == 0 ? 0.25F : 0.5F;
  };
  return {sizes_of<Kernel> == sizes::uniform ? feed.a.rows : ceil_div(feed.a.rows, greater<i64>(count, 1)),
          feed.b.cols,
          feed.k(),
          count,
          bits_of<typename feed_of<Kernel>::left_type> / 8.0F,
          bits_of<typename feed_of<Kernel>::right_type> / 8.0F,
          misalignment(feed.a) + misalignment(feed.right())};
}

}  // namespace tile
