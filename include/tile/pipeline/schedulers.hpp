// Work schedulers: which block multiplies which steps of which tile.
//
// A tile whose K is split is finished by a second kernel, which adds the parts in order. So the bits are the same on
// every run, no memory has to start as zero, and no block waits for another.
#pragma once

#include <arch/core/rules.hpp>
#include <tile/pipeline/problems.hpp>

namespace tile {

struct work_item {
  u32 problem = 0;
  i64 first_row = 0;  // of this problem, in an A that the problems share
  coord tile{};
  int first_step = 0;
  int steps = 0;
  int part = -1;  // where the sum goes in the workspace, if the tile is split
};

// The tiles of all problems are numbered in a row. The first are done whole. The steps of the rest are laid end to end
// and cut evenly among the workers, of which there are at least as many, so that each touches at most two tiles.
struct work_plan {
  tile_grid grid{};  // of one problem
  coord tile_size{};
  int steps = 0;  // of one tile
  u32 whole_tiles = 0;
  u32 split_tiles = 0;
  u32 workers = 0;
  u32 blocks = 0;
  void* parts = nullptr;  // tiles of the sum's type, row-major; or what each wave made of each row
  i64 values_in_row = 0;

  constexpr u32 tiles() const { return whole_tiles + split_tiles; }
  constexpr u32 part_count() const { return workers + split_tiles; }

  // Plans keep split_tiles * steps * workers below 2^32.
  constexpr u32 first_step_of(u32 worker) const { return worker * split_tiles * steps / workers; }
  constexpr u32 worker_of(u32 step) const { return ((step + 1) * workers - 1) / (split_tiles * steps); }

  // Gives the last `count` tiles to `sharing` workers, if that splits them at all.
  constexpr void split(u32 count, u64 sharing) {
    const u64 all_steps = u64{count} * steps;
    sharing = lesser(sharing, lesser(all_steps, u64{~0U} / greater<u64>(all_steps, 1)));
    if (sharing <= count) return;
    whole_tiles -= count;
    split_tiles = count;
    workers = static_cast<u32>(sharing);
  }

  template <class Target, class Order> TILE_FN work_item whole(u32 tile) const {
    return {tile / grid.count(), 0, Order::template tile_at<Target>(tile % grid.count(), grid), 0, steps};
  }

  constexpr position corner(const work_item& item) const {
    return {i64{item.tile.row} * tile_size.row, i64{item.tile.col} * tile_size.col};
  }

  template <class Value> constexpr matrix<Value, col_major> row_values(i64 rows) const {
    return {static_cast<Value*>(parts), rows, values_in_row};
  }

  template <class Sum> TILE_FN matrix<Sum> part(u32 index) const {
    return {static_cast<Sum*>(parts) + u64{index} * tile_size.row * tile_size.col, tile_size.row, tile_size.col};
  }
};

// A scheduler completes a plan in which all tiles are whole. `slots` blocks can run at once.

struct tile_per_block {
  static constexpr bool loops = false, splits = false;
  static constexpr void complete(work_plan& plan, u32 /*slots*/) { plan.blocks = plan.tiles(); }
};

// As many blocks as run at once, each taking tile after tile.
struct persistent {
  static constexpr bool loops = true, splits = false;
  static constexpr void complete(work_plan& plan, u32 slots) { plan.blocks = lesser(plan.tiles(), slots); }
};

// Every tile is cut into `parts` along K, or as many as it has steps.
struct split_k {
  static constexpr bool loops = true, splits = true;
  int parts = 2;

  constexpr void complete(work_plan& plan, u32 slots) const {
    plan.split(plan.tiles(), u64{plan.tiles()} * greater(parts, 1));
    plan.blocks = lesser(plan.whole_tiles + plan.workers, slots);
  }
};

// Persistent, and the tiles that would leave the last round partly idle are shared by `workers` blocks; 0 means all.
struct stream_k {
  static constexpr bool loops = true, splits = true;
  u32 workers = 0;

  constexpr void complete(work_plan& plan, u32 slots) const {
    plan.split(plan.tiles() % slots, workers == 0 ? slots : lesser(workers, slots));
    plan.blocks = lesser(plan.whole_tiles + plan.workers, slots);
  }
};

template <class Kernel, class Scheduler>
work_plan plan_work(const Kernel& kernel, coord tile_size, int step_k, u32 slots, const Scheduler& scheduler) {
  constexpr bool can_split = !Scheduler::splits || splits_along_k<Kernel>;
  static_cast<void>(enforce<can_split, rules::splits_k.id>{});
  using feed_type = feed_of<Kernel>;
  static_assert(!several_problems<Kernel> || (!feed_type::changes_a && !feed_type::changes_b &&
                                              (!feed_type::a_is_view || sizes_of<Kernel> != sizes::uniform)),
                "A batch takes no view and no prologue, and groups take no prologue.");
  if (sizes_of<Kernel> == sizes::all_on_device)
    return {.tile_size = tile_size, .blocks = batch_of(kernel).count > 0 ? slots : 0};

  const auto feed = kernel.feed();
  constexpr i32 limit = 1 << 30;
  const i64 problems = sizes_of<Kernel> == sizes::uniform ? batch_of(kernel).count : 1;
  if (static_cast<f64>(ceil_div<i64>(feed.a.rows, tile_size.row)) *
          static_cast<f64>(ceil_div<i64>(feed.b.cols, tile_size.col)) * static_cast<f64>(problems) >
      limit)
    throw error("a result of ", problems, " x ", feed.a.rows, " x ", feed.b.cols, " has more than 2^30 tiles");
  if (feed.k() / step_k > limit) throw error("K = ", feed.k(), " takes more than 2^30 steps");

  work_plan plan{feed.grid(tile_size), tile_size, feed.steps(step_k)};
  plan.whole_tiles = plan.grid.count() * static_cast<u32>(problems);
  scheduler.complete(plan, slots);
  // Each group may add a partial row of tiles.
  if (sizes_of<Kernel> == sizes::rows_on_device && plan.blocks > 0)
    plan.blocks = static_cast<u32>(
        lesser<i64>(plan.tiles() + lesser<i64>(batch_of(kernel).count, slots) * plan.grid.cols, slots));
  return plan;
}

inline constexpr u32 groups_at_once = 8;

// Passes several groups at a time while they end before `tile`, and never the last. One by one, each group would wait
// for its size to load, which adds up where there are many groups and few rows.
template <class Kernel>
TILE_FN void skip_groups(const work_plan& plan, const Kernel& kernel, u32& group, i64& first_row, u32& tile) {
  for (; group + groups_at_once < kernel.batch().count; group += groups_at_once) {
    i64 rows = 0;
    u32 tiles = 0;
    TILE_UNROLL
    for (u32 i = 0; i < groups_at_once; ++i) {
      const auto feed = kernel.problem(group + i, 0).feed();
      rows += feed.a.rows;
      tiles += feed.grid(plan.tile_size).count();
    }
    if (tile < tiles || (sizes_of<Kernel> == sizes::rows_on_device && first_row + rows > kernel.feed().a.rows)) return;
    tile -= tiles;
    first_row += rows;
  }
}

template <class Target, class Order, class Kernel, class Visit>
TILE_FN void for_each_item_sized_on_device(const work_plan& plan, const Kernel& kernel, int step_k, u32 block,
                                           Visit& visit) {
  i64 first_row = 0;
  u32 tile = block;
  for (u32 problem = 0; problem < kernel.batch().count; ++problem) {
    if (problem % groups_at_once == 0) skip_groups(plan, kernel, problem, first_row, tile);
    if constexpr (sizes_of<Kernel> == sizes::all_on_device) {
      // Or clang keeps these in vector registers, and then fails to bring the operands' addresses into scalar ones.
      problem = Target::uniform(problem);
      tile = Target::uniform(tile);
    }
    const auto feed = kernel.problem(problem, first_row).feed();
    const tile_grid grid = feed.grid(plan.tile_size);
    for (; tile < grid.count(); tile += plan.blocks) TILE_INLINE_CALL
      visit(work_item{problem, first_row, Order::template tile_at<Target>(tile, grid), 0, feed.steps(step_k)});
    tile -= grid.count();
    first_row += feed.a.rows;
  }
}

// Calls visit(item) for each piece of work of one block.
template <class Target, class Order, class Scheduler, class Kernel, class Visit>
TILE_FN void for_each_item(const work_plan& plan, const Kernel& kernel, int step_k, u32 block, Visit visit) {
  if constexpr (sizes_of<Kernel> != sizes::uniform) {
    for_each_item_sized_on_device<Target, Order>(plan, kernel, step_k, block, visit);
  } else if constexpr (!Scheduler::loops) {
    TILE_INLINE_CALL visit(plan.whole<Target, Order>(block));
  } else {
    u32 step = 0;  // among the split tiles' steps, of which this block still has those before `end`
    u32 end = 0;
    for (u32 index = block; index < plan.whole_tiles + plan.workers;) {
      const bool is_split = Scheduler::splits && index >= plan.whole_tiles;
      const u32 worker = index - plan.whole_tiles;
      if (is_split && step == end) {
        step = plan.first_step_of(worker);
        end = plan.first_step_of(worker + 1);
      }
      const u32 tile = is_split ? step / plan.steps : 0;
      work_item item = plan.whole<Target, Order>(is_split ? plan.whole_tiles + tile : index);
      if (is_split) {
        item.first_step = step - tile * plan.steps;
        item.steps = lesser<int>(plan.steps - item.first_step, end - step);
        item.part = worker + tile;
        step += item.steps;
      }
      TILE_INLINE_CALL visit(item);
      if (step == end) index += plan.blocks;
    }
  }
}

}  // namespace tile
