// The pipelines in which every wave both moves data and multiplies. They differ only in their schedule.
#pragma once

#include <tile/pipeline/block.hpp>
#include <tile/pipeline/product.hpp>
#include <tile/pipeline/staged_engine.hpp>

namespace tile {

template <class ShapeConstant, class Schedule, class Policies> struct staged_pipeline {
  static constexpr tile_shape shape = ShapeConstant::value;
  using policies = Policies;
  static_assert(is_power_of_two(shape.k), "Make k a power of two.");

  template <class Feed> static constexpr int lds_bytes_for(coord copies) {
    return Schedule::buffers * shape.k *
           (copies.row * shape.m * bits_of<typename Feed::left_type> +
            copies.col * shape.n * bits_of<typename Feed::right_type>) /
           8;
  }

  template <class Target, class Kernel, int MostCopies, loops Loops> struct program {
    using target_type = Target;
    using feed_type = decltype(std::declval<Kernel>().feed());
    static constexpr int threads = MostCopies * shape.waves() * Target::wave_size;
    static constexpr int lds_bytes = MostCopies == 1 ? lds_bytes_for<feed_type>({1, 1}) : Target::lds_bytes;
    static_assert(threads <= 1024, "A block has at most 1024 threads: use fewer waves.");
    static_assert(lds_bytes <= Target::lds_bytes, "The tile needs more LDS than the target has: reduce m, n or k.");

    Kernel kernel;
    tile_grid grid;
    u32 first_tile;
    coord copies;

    TILE_FN void operator()() const {
      const coord tile = Policies::tile_order::template tile_at<Target>(first_tile + Target::block_index(), grid);
      staged_engine<Target, feed_type, shape, Schedule, Policies, MostCopies, Loops> engine(
          kernel.feed(), tile, MostCopies == 1 ? coord{1, 1} : copies);
      block mine(engine);
      kernel.run(mine);
    }
  };

  template <class Target, int MostCopies = 1, class Device, class Kernel>
  static void launch(const Device& device, const Kernel& kernel, coord copies = {1, 1}) {
    const tile_grid grid = kernel.feed().checked_grid(copies.row * shape.m, copies.col * shape.n, shape.k);
    const block_size size{copies.row * copies.col * shape.waves() * Target::wave_size,
                          lds_bytes_for<decltype(kernel.feed())>(copies)};
    if (size.lds_bytes > Target::lds_bytes)
      throw error("these waves need ", size.lds_bytes, " bytes of LDS, but ", Target::name, " has ", Target::lds_bytes);
    const auto run = [&]<loops Loops>(std::integral_constant<loops, Loops> /*which*/) {
      constexpr u32 most_blocks = 1U << 21;  // HIP counts a grid's threads in 32 bits
      for (u32 first = 0; first < grid.count(); first += most_blocks)
        device.run(program<Target, Kernel, MostCopies, Loops>{kernel, grid, first, copies},
                   lesser(most_blocks, grid.count() - first), size);
    };
    // Where the sum fills the accumulator file, clang spills it on the way between two loops. Each then gets a kernel.
    constexpr int sum_registers = shape.m * shape.n / (shape.waves() * Target::wave_size);
    if constexpr (sum_registers < 128 || !Target::uses_accumulator_file(sum_registers, shape.waves()))
      run(std::integral_constant<loops, loops::both>{});
    else if (is_readable_in_steps<Target>(kernel.feed(), shape.m, shape.n, shape.k))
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

  template <class Target, class Device, class Kernel> void launch(const Device& device, const Kernel& kernel) const {
    if (waves_m < 1 || waves_n < 1 || waves_m > MostWaves / waves_n)
      throw error("a grid of ", waves_m, " x ", waves_n, " waves is not between 1 and ", MostWaves, " waves");
    Pipeline::template launch<Target, MostWaves>(device, kernel, {waves_m, waves_n});
  }
};

}  // namespace tile
