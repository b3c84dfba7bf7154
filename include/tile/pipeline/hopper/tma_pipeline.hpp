// Hopper's pipeline. Blocks are persistent. In each, one thread loads through TMA and warpgroups multiply with wgmma.
#pragma once

#include <limits>
#include <tile/pipeline/aligned_operand.hpp>
#include <tile/pipeline/cost_model.hpp>
#include <tile/pipeline/finisher.hpp>
#include <tile/pipeline/hopper/tma_engine.hpp>
#include <tile/pipeline/staged/policies.hpp>
#include <tile/pipeline/validation.hpp>

namespace tile {

template <class ShapeConstant, class OptionsConstant, class Policies> struct producer_consumer_pipeline {
  static constexpr tile_shape shape = ShapeConstant::value;
  static constexpr tma_options options = OptionsConstant::value;
  using policies = Policies;
  static constexpr pipeline_config config{
      pipeline_kind::tma, shape,        options.stages, 1, level::workgroup, options.cluster_m,
      options.cluster_n,  options.teams};

  template <class Target, class Kernel> static constexpr rule why_invalid() {
    const bool can_copy =
        copies_without_maps<feed_of<Kernel>> && cluster == 1 && shape.m % 32 == 0 && shape.n % 32 == 0;
    return sizes_of<Kernel> == sizes::all_on_device && !can_copy ? rules::described_on_host
                                                                 : tile::why_invalid<Target, feed_of<Kernel>>(config);
  }

  // To the schedulers, a cluster is one block with a larger tile.
  static constexpr int cluster = options.cluster();
  static constexpr coord tile_size{options.cluster_m * shape.m, options.cluster_n * shape.n};
  static constexpr bool is_persistent = true;

  template <class Target, class Feed> static constexpr pipeline_traits traits() {
    // Two warpgroups that each stop to add up fp8 products leave the tensor cores idle at times.
    constexpr bool starves = one_of<typename Feed::left_type, e4m3, e5m2> && shape.waves() < 12;
    constexpr bool is_crowded = options.teams * shape.waves() > 12;
    return {
        .tile = {shape.m, shape.n},
        .step_k = shape.k,
        .cluster = {options.cluster_m, options.cluster_n},
        .steps_in_flight = static_cast<int>(ring_sizes_of<Target, Feed>(shape, options.stages, options.teams).stages),
        .hides_epilogue = options.teams == 2,
        .blocks_per_unit = 1,
        .misalignment_cost = 3.8F,
        .flop_per_us = 7.7e6F * 16 / bits_of<typename Feed::left_type> *
                       (starves      ? 0.9F
                        : is_crowded ? 0.97F
                                     : 1),
        .epilogue_cost = is_crowded ? 0.88F : 1};
  }

  template <class Target, class Kernel, class Scheduler> struct program {
    using target_type = Target;
    using engine = tma_engine<Target, feed_of<Kernel>, shape, options>;
    // With more than one consumer warpgroup, the producer has a warpgroup too, and gives them most of its registers.
    static constexpr bool moves_registers = engine::consumers > arch::warpgroup_threads;
    static constexpr bool has_no_maps = sizes_of<Kernel> == sizes::all_on_device;
    static constexpr bool may_gather = has_no_maps || (feed_of<Kernel>::a_is_view && !feed_of<Kernel>::changes_a);
    static constexpr int threads =
        engine::consumers + (moves_registers || may_gather ? arch::warpgroup_threads : Target::wave_size);
    static constexpr int lds_bytes = engine::lds_bytes;
    static constexpr int cluster = options.cluster();
    static constexpr bool starts_early = true;

    static constexpr int producer_registers = may_gather ? 56 + shape.m / 32 * 8 : 40;

    typename engine::operands operands;
    Kernel kernel;
    work_plan plan;

    TILE_DEVICE void operator()() const {
      if (Target::thread_index() == engine::consumers) {
        if (plan.steps > 0) {
          if (!gathers()) operands.a.prefetch();
          for (const tma_operand& b : operands.b) b.prefetch();
        }
        engine::init_barriers(gathers());
      }
      sync_all();
      // Otherwise each finds its first tile while the previous kernel ends.
      if constexpr (sizes_of<Kernel> != sizes::uniform) Target::follow_previous_kernel();

      engine mine;
      if (Target::uniform(Target::thread_index() >= engine::consumers)) {
        if constexpr (moves_registers) arch::shrink_registers<producer_registers>();
        if constexpr (may_gather) {
          if (gathers())
            for_each([&](const work_item& item) {
              const auto feed = problem_of(kernel, item.problem, item.first_row).feed();
              if constexpr (has_no_maps)
                mine.produce_both(feed, item);
              else
                mine.produce(operands, item, feed.a);
            });
          arch::wait_for_all_copies();
        }
        if (!gathers() && Target::thread_index() == engine::consumers)
          for_each([&](const work_item& item) {
            if (may_gather && operands.patches.channels > 0)
              mine.produce_patches(operands, item);
            else
              mine.produce(operands, item);
          });
      } else {
        if constexpr (moves_registers) arch::grow_registers<arch::consumer_registers(threads, producer_registers)>();
        mine.start_consuming(gathers());
        for_each([&](const work_item& item) {
          Target::follow_previous_kernel();
          if (mine.take(item))
            run_item<Scheduler::splits>(mine, problem_of(kernel, item.problem, item.first_row), plan, item,
                                        {engine::place().row * shape.m, engine::place().col * shape.n});
        });
      }
      // A block's barriers must outlive the other blocks' arrivals.
      if constexpr (cluster > 1) sync_all();
    }

    TILE_DEVICE bool gathers() const { return has_no_maps || (may_gather && operands.gathers_a); }

    TILE_DEVICE static void sync_all() {
      if constexpr (cluster > 1)
        arch::sync_cluster();
      else
        Target::sync_block();
    }

    template <class Visit> TILE_DEVICE void for_each(Visit visit) const {
      work_plan fixed = plan;
      fixed.tile_size = {options.cluster_m * shape.m, options.cluster_n * shape.n};  // constants divide quickly
      for_each_item<Target, typename Policies::tile_order, Scheduler>(fixed, kernel, shape.k,
                                                                      Target::block_index() / cluster, visit);
    }
  };

  // TMA's coordinates have 31 bits, and the last tile may hang over the edge.
  template <class Feed> static constexpr bool can_address(const Feed& feed) {
    return greater(greater(feed.a.rows, feed.a.cols), feed.b.cols) < (i64{1} << 31) - 4096;
  }

  template <class Target, class Context, class Kernel, class Scheduler = persistent>
  static void launch(Context& context, const Kernel& kernel, const Scheduler& scheduler = {}) {
    static_cast<void>(broken_rule<why_invalid<Target, Kernel>().id, Target>{});
    const auto feed = kernel.feed();
    if (!can_address(feed)) throw error("tma_pipeline takes sizes below 2^31 - 4096: use async_copy");
    work_plan plan =
        plan_work(kernel, tile_size, shape.k,
                  context.device().template resident_clusters<program<Target, Kernel, Scheduler>>(), scheduler);

    run_plan<Target, typename Policies::tile_order, shape.n, shape.waves_n, Scheduler::splits>(
        context, kernel, plan, [&] {
          program<Target, Kernel, Scheduler> work{{}, kernel, plan};
          if constexpr (sizes_of<Kernel> != sizes::all_on_device)
            if (plan.steps > 0) describe_operands<Target>(context, work);
          context.run(work, plan.blocks * cluster);
        });
  }

 private:
  // TMA brings operands into shared memory unchanged, so a prologue runs in a copy before.
  template <class Target, class Context, class Program> static void describe_operands(Context& context, Program& work) {
    using engine = typename Program::engine;
    using kernel_type = decltype(work.kernel);
    const auto feed = work.kernel.feed();
    const batch_layout batch = batch_of(work.kernel);
    if constexpr (Program::may_gather) {
      if constexpr (requires { feed.a.source.axes; } && !several_problems<kernel_type> &&
                    engine::left_rows_in_step == 1) {
        work.operands.patches = patches_in(feed.a);
        if (work.operands.patches.channels > 0)
          work.operands.a.boxes = work.operands.a.last_box =
              context.device().swizzled_patches(feed.a.source.data, work.operands.patches, shape.m);
      }
      work.operands.gathers_a = work.operands.patches.channels == 0 && has_whole_runs<Target>(feed.a);
    }
    if (!work.operands.gathers_a && work.operands.patches.channels == 0)
      work.operands.a =
          describe(context.device(),
                   aligned<Target, engine::left_order>(context, feed.left(), batch.count, batch.a_stride, feed.on_a),
                   engine::template box_rows<typename engine::left>(engine::left_share));
    const auto describe_b = [&](const auto& rows) {
      return describe(context.device(),
                      aligned<Target, engine::right_order, true>(context, rows, batch.count, batch.b_stride, feed.on_b),
                      engine::template box_rows<typename engine::right>(engine::right_box));
    };
    work.operands.b[0] = describe_b(feed.right());
    if constexpr (feed_of<kernel_type>::has_two_b) work.operands.b[1] = describe_b(transposed(feed.b.second));
    // Groups start at any row, so no one height suits their last boxes.
    if (sizes_of<kernel_type> == sizes::rows_on_device) work.operands.a.rows = std::numeric_limits<int>::max();
  }

  template <class Device, class T, order Order>
  static tma_operand describe(const Device& device, const batched_operand<T, Order>& operand, int box_rows) {
    const auto rows = static_cast<int>(operand.first.rows);
    const arch::tensor_map boxes = device.swizzled_boxes(operand, box_rows);
    const bool has_last = Order == row_major && rows % box_rows != 0;
    return {boxes, has_last ? device.swizzled_boxes(operand, rows % box_rows) : boxes, rows, operand.stride != 0};
  }
};

template <tma_options O> struct option_fields {
  using type = constant<tma_options, O.stages, O.cluster_m, O.cluster_n, O.teams>;
};

template <tile_shape Shape, tma_options Options = tma_options{}, class Policies = default_policies>
using tma_pipeline = producer_consumer_pipeline<shape_constant<Shape>, typename option_fields<Options>::type, Policies>;

}  // namespace tile
