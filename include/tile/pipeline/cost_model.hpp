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
  f32 misalignment_cost;  // how much longer requests for lines take at worst
  f32 flop_per_us;        // of one compute unit, in the operands' type
  f32 epilogue_cost = 1;  // less with more waves to hide its latency
};

// A with its rows, or B with its columns.
struct operand_traits {
  i64 size;
  f32 bytes;         // of one number
  f32 misalignment;  // 0 if lines start at cache lines, to 1 if they straddle 32-byte sectors
  bool along_k;
};

struct problem_traits {
  operand_traits a, b;
  i64 k, count;
  f32 epilogue_cost = 1;
  int sum_bytes = 4;
};

// An H100's.
struct machine_traits {
  f32 unit_bytes_per_us = 7.25e4F;  // from L2 to each compute unit, while all of them load
  f32 memory_bytes_per_us = 3.33e6F;
  f32 sustained_share = 0.715F;  // of the multiplying speed, that the power limit allows on all units
};

struct estimate {
  f32 microseconds;
  u32 workers;  // for stream_k; 1 splits nothing
};

constexpr f32 misalignment_of(u64 pitch_bytes) {
  return pitch_bytes % 128 == 0 ? 0 : pitch_bytes % 32 == 0 ? 0.38F : 1;
}

// The constants were fitted to timings of random shapes on Hopper. No AMD GPU was measured.
class cost_model {
  static constexpr f32 part_bytes_per_us = 1.56e6F;                                  // out to the workspace and back
  static constexpr f32 store_bytes_per_us = 5.3e4F, request_bytes_per_us = 9.75e5F;  // of one compute unit
  static constexpr f32 launch_us = 1.39F, cluster_us = 0.136F, finisher_us = 1.02F;
  static constexpr f32 latency_us = 0.94F, tile_us = 0.385F, barrier_us = 0.0172F;
  static constexpr f32 starting_steps = 3.4F;   // what filling and draining the pipeline take
  static constexpr f32 unhidden_share = 0.21F;  // of an epilogue that runs beside the next tile's product

 public:
  constexpr cost_model(const pipeline_traits& pipeline, const problem_traits& problem, int compute_units,
                       machine_traits machine = {})
      : pipeline_(pipeline), steps_(ceil_div<i64>(problem.k, pipeline.step_k)) {
    // Larger clusters do not divide the groups of SMs that they must lie in.
    const int cluster = pipeline.cluster.row * pipeline.cluster.col;
    slots_ = greater((cluster > 2 ? compute_units * 10 / 11 : compute_units) * pipeline.blocks_per_unit / cluster, 1);
    slot_share_ = static_cast<f32>(cluster) / (greater(compute_units, 1) * pipeline.blocks_per_unit);

    const i64 down = greater<i64>(ceil_div<i64>(problem.a.size, pipeline.tile.row * pipeline.cluster.row), 1);
    const i64 across = greater<i64>(ceil_div<i64>(problem.b.size, pipeline.tile.col * pipeline.cluster.col), 1);
    tiles_ = static_cast<u64>(lesser(static_cast<f64>(down) * across * problem.count, 1e18));
    add_loads(problem.a, pipeline.tile.row, down * pipeline.cluster.row, pipeline.cluster.col, across, machine);
    add_loads(problem.b, pipeline.tile.col, across * pipeline.cluster.col, pipeline.cluster.row, down, machine);
    multiplying_us_ =
        barrier_us + 2.0F * pipeline.tile.row * pipeline.tile.col * pipeline.step_k / pipeline.flop_per_us;

    const f32 results = static_cast<f32>(problem.a.size) * problem.b.size;
    const f32 stored = lesser<i64>(problem.a.size, pipeline.tile.row) * pipeline.tile.col;
    epilogue_us_ = (tile_us + stored * (2 + 1.52F * misalignment_of(2 * problem.b.size)) / store_bytes_per_us) *
                   problem.epilogue_cost * pipeline.epilogue_cost;
    finishing_us_ = finisher_us + epilogue_us_ * (1 - 1 / greater(problem.epilogue_cost, 1.0F));
    part_epilogue_us_ = tile_us + stored * problem.sum_bytes / store_bytes_per_us;
    part_us_ = problem.sum_bytes * results / down / across / part_bytes_per_us;
    memory_us_ = ((problem.a.size * problem.a.bytes + problem.b.size * problem.b.bytes) * problem.k + 2 * results) *
                 problem.count / machine.memory_bytes_per_us;
    sustained_us_ = 2 * results * problem.k * problem.count /
                    (machine.sustained_share * pipeline.flop_per_us * greater(compute_units, 1));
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
        const f32 time = split_us(tiles_ % slots_, workers);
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
    return greater(a, b) * (1 + 0.183F * ratio * ratio);
  }

  // The operand is cut into `pieces` of `tile` lines. `sharers` in a cluster load each, and so do `readers` clusters.
  constexpr void add_loads(const operand_traits& operand, int tile, i64 pieces, int sharers, i64 readers,
                           const machine_traits& machine) {
    constexpr int panel = 64;  // the least that is loaded of an operand that is not contiguous along K
    const f32 line_bytes = operand.bytes * pipeline_.step_k;
    const i64 lines = lesser<i64>(operand.size, tile);
    requesting_us_ += (operand.along_k ? lines : greater(tile, panel)) * line_bytes / sharers *
                      (1 + pipeline_.misalignment_cost * operand.misalignment) / request_bytes_per_us;
    // All blocks then wait for the same few slices of L2.
    if (!operand.along_k && operand.size < panel) crowding_us_ += 0.00117F * lesser<i64>(readers, slots_);

    // On their way to L2, requests of several blocks for a whole cache line merge. Multicast ones do not.
    const f32 asked = sharers > 1 ? (1 + 0.238F * (sharers - 1)) / sharers
                                  : 1 / (1 + 0.051F * (lesser<i64>(readers, 16) - 1) * (1 - operand.misalignment));
    const f32 mean_lines = !operand.along_k && lines < panel ? panel : static_cast<f32>(operand.size) / pieces;
    cache_us_ += mean_lines * line_bytes * asked * (1 + 0.258F * operand.misalignment) / machine.unit_bytes_per_us;
  }

  // While `active` slots are at work.
  constexpr f32 step_us(u64 active) const {
    const u64 neighbours = ceil_div<u64>(active * pipeline_.blocks_per_unit, slots_);  // on one compute unit
    const f32 loading =
        neighbours * requesting_us_ + active * slot_share_ * pipeline_.blocks_per_unit * cache_us_ + crowding_us_;
    return overlap(overlap(loading, neighbours * multiplying_us_), latency_us / pipeline_.steps_in_flight);
  }

  constexpr f32 round_us(u64 active) const {
    const f32 product = steps_ * step_us(active);
    return pipeline_.hides_epilogue ? greater(product + unhidden_share * epilogue_us_, (product + epilogue_us_) / 2)
                                    : product + epilogue_us_;
  }

  // All slots work for `rounds` tiles each, and then `active` slots work for `last_us`.
  constexpr f32 total_us(u64 rounds, u64 active, f32 last_us, f32 after_us) const {
    const f32 idle = rounds > 0 ? 0 : 1 - active * slot_share_;  // few units cannot keep the memory busy
    const f32 working =
        overlap((rounds > 0 ? rounds * round_us(slots_) : 0) + last_us, memory_us_ * (1 + 0.176F * idle * idle));
    const f32 starting =
        launch_us + (pipeline_.cluster == coord{1, 1} ? 0 : cluster_us) + starting_steps * multiplying_us_;
    return greater(starting + working + after_us, sustained_us_);
  }

  constexpr f32 whole_us() const {
    const u64 rest = tiles_ % slots_;
    const f32 last_epilogue = pipeline_.hides_epilogue ? (1 - unhidden_share) * epilogue_us_ : 0;
    return total_us(tiles_ / slots_, rest, (rest > 0 ? round_us(rest) : 0) + last_epilogue, 0);
  }

  constexpr f32 split_us(u64 rest, u64 workers) const {
    const bool straddles = workers % rest != 0;
    const u64 active = lesser<u64>(workers, slots_);
    const f32 worker_us = ceil_div(rest * steps_, workers) * step_us(active) + (straddles ? 2 : 1) * part_epilogue_us_;
    return total_us((tiles_ - rest) / slots_, active, ceil_div<u64>(workers, slots_) * worker_us,
                    finishing_us_ + (workers + (straddles ? rest : 0)) * part_us_);
  }

  pipeline_traits pipeline_;
  u64 steps_;
  u32 slots_ = 0;
  f32 slot_share_ = 0;  // of the device
  u64 tiles_ = 0;
  f32 requesting_us_ = 0, cache_us_ = 0, crowding_us_ = 0, multiplying_us_ = 0;  // for one step of one block
  f32 epilogue_us_ = 0, part_epilogue_us_ = 0, part_us_ = 0;                     // for one tile
  f32 memory_us_ = 0, sustained_us_ = 0, finishing_us_ = 0;                      // for the whole problem
};

template <class T, order Order, class Operand> operand_traits traits_of_operand(const Operand& operand, i64 size) {
  u64 pitch = 0;
  if constexpr (requires { operand.stride; }) pitch = operand.stride * sizeof(*operand.data);
  // Where alignment or the order of bytes matters most, such operands are first copied.
  return {size, bits_of<T> / 8.0F, pitch % 16 != 0 ? 0 : misalignment_of(pitch), Order == row_major || bits_of<T> <= 8};
}

template <class Kernel> problem_traits traits_of(const Kernel& kernel) {
  using feed_type = feed_of<Kernel>;
  const feed_type feed = kernel.feed();
  const i64 count = batch_of(kernel).count;
  const i64 rows = sizes_of<Kernel> == sizes::uniform ? feed.a.rows : ceil_div(feed.a.rows, greater<i64>(count, 1));
  return {traits_of_operand<typename feed_type::left_type, feed_type::left_order>(feed.a, rows),
          traits_of_operand<typename feed_type::right_type, feed_type::right_order>(feed.right(), feed.b.cols),
          feed.k(),
          count,
          epilogue_cost_of<Kernel>,
          sizeof(sum_type<typename feed_type::left_type>)};
}

}  // namespace tile
