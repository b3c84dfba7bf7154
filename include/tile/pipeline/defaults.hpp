// The pipelines that launch() uses when none is named.
#pragma once

#include <tile/pipeline/staged_pipeline.hpp>

#ifdef TILE_BACKEND_CUDA
#include <tile/pipeline/tma_pipeline.hpp>
#endif

namespace tile {

template <class Target> struct default_pipelines {
  using small = register_staged<tile_shape{.m = 64, .n = 64, .k = 32, .waves_m = 2, .waves_n = 2}>;

  static constexpr tile_shape eight_waves{.m = 256, .n = 256, .k = 32, .waves_m = 2, .waves_n = 4};
  using on_cdna =
      std::conditional_t<Target::lds_copy_bytes == 16, async_ping_pong<eight_waves>, ping_pong<eight_waves>>;
  using on_rdna = register_staged<tile_shape{.m = 128, .n = 256, .k = 32, .waves_m = 2, .waves_n = 4}>;
  using large = std::conditional_t<Target::wave_size == 64, on_cdna, on_rdna>;

  // For CDNA: fewer instructions than ping-pong, but a little slower where both were measured.
  using four_waves = interleaved<tile_shape{.m = 256, .n = 256, .k = 32, .waves_m = 2, .waves_n = 2}>;
};

#ifdef TILE_BACKEND_CUDA
template <> struct default_pipelines<sm_80> {
  using small = register_staged<tile_shape{.m = 64, .n = 64, .k = 32, .waves_m = 2, .waves_n = 2}>;
  using large = async_copy<tile_shape{.m = 128, .n = 256, .k = 32, .waves_m = 2, .waves_n = 4}, 4>;
};

template <> struct default_pipelines<sm_90a> {
  using small = tma_pipeline<tile_shape{.m = 64, .n = 128, .k = 64, .waves_m = 4}, tma_options{.stages = 8}>;
  using large =
      tma_pipeline<tile_shape{.m = 128, .n = 256, .k = 64, .waves_m = 8}, tma_options{.stages = 4, .cluster = 2}>;
};
#endif

// Large tiles win once there are enough of them to occupy half of the device.
template <class Target> constexpr bool prefers_large(i64 m, i64 n, int compute_units) {
  constexpr tile_shape large = default_pipelines<Target>::large::shape;
  const auto tiles = [](i64 size, int tile) { return lesser<i64>(size / tile + (size % tile > 0 ? 1 : 0), 1 << 20); };
  return lesser(m, n) > 64 && 2 * tiles(m, large.m) * tiles(n, large.n) >= compute_units;
}

// Launches one of the target's defaults: `large`, `small`, or whichever suits the problem.
struct large_pipeline {
  template <class Target, class Device, class Kernel> static void launch(Device& device, const Kernel& kernel) {
    default_pipelines<Target>::large::template launch<Target>(device, kernel);
  }
};

struct small_pipeline {
  template <class Target, class Device, class Kernel> static void launch(Device& device, const Kernel& kernel) {
    default_pipelines<Target>::small::template launch<Target>(device, kernel);
  }
};

struct default_pipeline {
  template <class Target, class Device, class Kernel> static void launch(Device& device, const Kernel& kernel) {
    if (prefers_large<Target>(kernel.feed().a.rows, kernel.feed().b.cols, device.compute_units()))
      large_pipeline::launch<Target>(device, kernel);
    else
      small_pipeline::launch<Target>(device, kernel);
  }
};

}  // namespace tile
