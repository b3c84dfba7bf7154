// For tests with many small kernels.
#pragma once

#include <arch/core/this_lane.hpp>

#include "on_target.hpp"

namespace tile::test {

using runtime = device::runtime_type;

// A HIP device pass can skip the other targets' kernels, which saves most of the compile time. nvcc's passes must
// agree.
#ifdef TILE_BACKEND_HIP
template <class Target> constexpr bool is_needed = arch::is_host_pass || Target::is_compiling();
#else
template <class Target> constexpr bool is_needed = true;
#endif

template <class Target, class Body> struct wave_program {
  using target_type = Target;
  static constexpr int threads = Target::wave_size;
  static constexpr int lds_bytes = 0;

  Body body;

  TILE_DEVICE void operator()() const { body(); }
};

// Runs Body{arguments}() in one wave.
template <class Target, class Body, class Arguments> void run_wave(const runtime& gpu, Arguments arguments) {
  gpu.run(wave_program<Target, Body>{{arguments}}, 1);
}

}  // namespace tile::test
