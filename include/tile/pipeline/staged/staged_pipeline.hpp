// The pipelines in which every wave both moves data and multiplies. They differ only in their schedule.
#pragma once

#include <tile/pipeline/aligned_operand.hpp>
#include <tile/pipeline/cost_model.hpp>
#include <tile/pipeline/finisher.hpp>
#include <tile/pipeline/plain_tiles.hpp>
#include <tile/pipeline/staged/staged_engine.hpp>
#include <tile/pipeline/validation.hpp>

namespace tile {

template <class ShapeConstant, class Schedule, class Policies> struct staged_pipeline {
  static constexpr tile_shape shape = ShapeConstant::value;
  static constexpr pipeline_config config = staged_config<Schedule>(shape, Policies::mapping::granularity);
  using policies = Policies;

  template <class Target, class Kernel> static constexpr rule why_invalid(int most_copies = 1) {
    pipeline_config in_grid = config;
    in_grid.most_copies = most_copies;
    return tile::why_invalid<Target, feed_of<Kernel>, Policies>(in_grid, needs_of<Schedule>());
  }

  template <class Feed> static constexpr int lds_bytes_for(coord copies) {
    return static_cast<int>(staged_lds_bytes<Feed>(shape, Schedule::buffers, copies));
  }

  static constexpr bool is_persistent = false;
  template <class Feed> static constexpr bool can_address(const Feed& /*feed*/) { return true; }

  template <class Target, class Feed> static constexpr pipeline_traits traits() {
    // Small tiles leave registers for more waves on each compute unit.
    constexpr int resident_waves = sum_words<Feed>(shape) <= 32 * shape.waves() * Target::wave_size ? 16 : 8;
    constexpr int resident =
        lesser(resident_waves / shape.waves(), Target::lds_bytes / greater(lds_bytes_for<Feed>({1, 1}), 1));
    return {.tile = {shape.m, shape.n},
            .step_k = shape.k,
            .cluster = {1, 1},
            .steps_in_flight = greater(Schedule::fetched_steps, Schedule::buffers - 1),
            .hides_epilogue = false,
            .blocks_per_unit = greater(resident, 1),
            .misalignment_cost = 0.5F,
            .flop_per_us =
                bits_of<typename Feed::left_type> > 16 ? 4.4e5F : 3.5e6F * 16 / bits_of<typename Feed::left_type>};
  }

  template <class Target, class Kernel, class Scheduler, int MostCopies, loops Loops> struct program {
    using target_type = Target;
    using feed_type = feed_of<Kernel>;
    static constexpr int threads = MostCopies * shape.waves() * Target::wave_size;
    static constexpr int lds_bytes = MostCopies == 1 ? lds_bytes_for<feed_type>({1, 1}) : Target::lds_bytes;
    static constexpr bool starts_early = true;

    Kernel kernel;
    work_plan plan;
    feed_type feed;  // the kernel's, or an aligned copy
    batch_layout batch;
    u32 first_block;
    coord copies;

    TILE_FN void operator()() const {
      Target::follow_previous_kernel();
      for_each_item<Target, typename Policies::tile_order, Scheduler>(
          plan, kernel, shape.k, first_block + Target::block_index(), [&](const work_item& item) {
            const auto& problem = problem_of(kernel, item.problem, item.first_row);
            staged_engine<Target, feed_type, shape, Schedule, Policies, MostCopies, Loops, Scheduler::splits> engine(
                operands_of(problem, item), item, MostCopies == 1 ? coord{1, 1} : copies);
            run_item<Scheduler::splits>(engine, problem, plan, item, engine.offset());
            if constexpr (Scheduler::loops && Schedule::buffers > 0) Target::sync_block();
          });
    }

    template <class Problem> TILE_FN feed_type operands_of(const Problem& problem, const work_item& item) const {
      if constexpr (sizes_of<Kernel> == sizes::all_on_device || !feed_type::is_two_matrices) {
        return problem.feed();
      } else {
        feed_type mine = feed;
        if constexpr (several_problems<Kernel>) {
          mine.a.data += item.problem * batch.a_stride + feed.a.offset(item.first_row, 0);
          mine.b.data += item.problem * batch.b_stride;
          mine.a.rows = problem.feed().a.rows;
        }
        return mine;
      }
    }
  };

  template <class Target, int MostCopies = 1, class Context, class Kernel, class Scheduler = tile_per_block>
  static void launch(Context& context, const Kernel& kernel, const Scheduler& scheduler = {}, coord copies = {1, 1}) {
    using feed_type = feed_of<Kernel>;
    if constexpr (constexpr int broken = why_invalid<Target, Kernel>(MostCopies).id; broken != 0) {
      static_cast<void>(broken_rule<broken, Target>{});
    } else if constexpr (sizes_of<Kernel> != sizes::uniform && !Scheduler::loops) {
      launch<Target, MostCopies>(context, kernel, persistent{}, copies);
    } else {
      const block_size size{copies.row * copies.col * shape.waves() * Target::wave_size,
                            lds_bytes_for<feed_type>(copies)};
      if (size.lds_bytes > Target::lds_bytes)
        throw error("these waves need ", size.lds_bytes, " bytes of LDS, but ", Target::name, " has ",
                    Target::lds_bytes);
      work_plan plan = plan_work(kernel, {copies.row * shape.m, copies.col * shape.n}, shape.k,
                                 context.compute_units() * traits<Target, feed_type>().blocks_per_unit, scheduler);
      run_plan<Target, typename Policies::tile_order, shape.n, shape.waves_n, Scheduler::splits>(
          context, kernel, plan, [&] { multiply<Target, Scheduler, MostCopies>(context, kernel, plan, size, copies); });
    }
  }

 private:
  template <class Target, class Scheduler, int MostCopies, class Context, class Kernel>
  static void multiply(Context& context, const Kernel& kernel, const work_plan& plan, block_size size, coord copies) {
    auto feed = kernel.feed();
    batch_layout batch = batch_of(kernel);
    using feed_type = feed_of<Kernel>;
    if constexpr (Target::needs_aligned_vectors && sizes_of<Kernel> != sizes::all_on_device &&
                  feed_type::is_two_matrices) {
      const auto a = aligned<Target, feed_type::left_order>(context, feed.left(), batch.count, batch.a_stride);
      const auto b = aligned<Target, feed_type::right_order>(context, feed.right(), batch.count, batch.b_stride);
      feed.a = a.first;
      feed.b = transposed(b.first);
      batch = {batch.count, a.stride, b.stride};
    }

    const auto run = [&]<loops Loops>(std::integral_constant<loops, Loops> /*which*/) {
      run_blocks(
          context, plan.blocks,
          [&](u32 first) {
            return program<Target, Kernel, Scheduler, MostCopies, Loops>{kernel, plan, feed, batch, first, copies};
          },
          size);
    };
    // Where the sum fills the accumulator file, clang spills it on the way between two loops. Each then gets a kernel.
    constexpr int sum_registers = shape.m * shape.n / (shape.waves() * Target::wave_size);
    if constexpr (sum_registers < 128 || !Target::uses_accumulator_file(sum_registers, shape.waves()) ||
                  sizes_of<Kernel> != sizes::uniform)
      run(std::integral_constant<loops, loops::both>{});
    else if (plan.steps > 0 && is_readable_in_steps<Target>(feed, shape.m, shape.n, shape.k))
      run(std::integral_constant<loops, loops::fast>{});
    else
      run(std::integral_constant<loops, loops::checked>{});
  }
};

struct staging {
  int buffers = 2;   // in LDS: one or two
  int prefetch = 1;  // steps on their way through registers
};

template <tile_shape Shape, staging Staging = staging{}, class Policies = default_policies>
using register_staged =
    staged_pipeline<shape_constant<Shape>, prefetch_schedule<Staging.buffers, Staging.prefetch>, Policies>;

template <tile_shape Shape, int Prefetch = 1, class Policies = default_policies>
using no_lds = staged_pipeline<shape_constant<Shape>, unbuffered_schedule<Prefetch>, Policies>;

template <tile_shape Shape, class Policies = default_policies>
using interleaved = staged_pipeline<shape_constant<Shape>, interleaved_schedule, Policies>;

template <tile_shape Shape, class Policies = default_policies>
using ping_pong =
    staged_pipeline<shape_constant<Shape>, ping_pong_schedule<operand_path::through_registers, 2>, Policies>;

// Direct-to-LDS loads on CDNA, cp.async on NVIDIA.
template <tile_shape Shape, int Stages = 3, class Policies = default_policies>
using async_copy = staged_pipeline<shape_constant<Shape>, async_schedule<Stages>, Policies>;

template <tile_shape Shape, int Stages = 4, class Policies = default_policies>
using async_ping_pong =
    staged_pipeline<shape_constant<Shape>, ping_pong_schedule<operand_path::straight_to_lds, Stages>, Policies>;

// A block whose grid of waves is chosen at run time. Pipeline's shape is one wave's tile.
template <class Pipeline, int MostWaves = 8> struct wave_grid {
  static_assert(Pipeline::shape.waves() == 1, "Give the pipeline one wave's tile: leave waves_m and waves_n at 1.");
  static_assert(Pipeline::policies::mapping::granularity != level::workgroup,
                "Use block_level or wave_level: workgroup_level needs the waves at compile time.");

  int waves_m = 1;
  int waves_n = 1;

  template <class Target, class Kernel> static constexpr rule why_invalid() {
    return Pipeline::template why_invalid<Target, Kernel>(MostWaves);
  }

  template <class Target, class Context, class Kernel, class Scheduler = tile_per_block>
  void launch(Context& context, const Kernel& kernel, const Scheduler& scheduler = {}) const {
    if (waves_m < 1 || waves_n < 1 || waves_m > MostWaves / waves_n)
      throw error("a grid of ", waves_m, " x ", waves_n, " waves is not between 1 and ", MostWaves, " waves");
    Pipeline::template launch<Target, MostWaves>(context, kernel, scheduler, {waves_m, waves_n});
  }
};

}  // namespace tile
