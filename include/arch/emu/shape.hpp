#pragma once

#include <arch/amdgcn/families.hpp>
#include <arch/core/target.hpp>
#include <bit>

namespace tile::emu {

// What the emulator needs to know of a target and a launch.
struct workgroup_shape {
  arch::family family;
  int wave_size;
  lds_phase (*lds_phase_of)(int bytes, direction way);
  int threads;
  int lds_bytes;

  int waves() const { return ceil_div(threads, wave_size); }
  int wave_of(int thread) const { return thread >> std::countr_zero(static_cast<u32>(wave_size)); }
  int lane_of(int thread) const { return thread & (wave_size - 1); }
};

template <class Target> workgroup_shape shape_of(block_size size) {
  return {Target::family, Target::wave_size, &Target::lds_phase_of, size.threads, size.lds_bytes};
}

}  // namespace tile::emu
