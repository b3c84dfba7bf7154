// Barriers, waits, and hints to the compiler's and the hardware's schedulers.
#pragma once

#include <arch/amdgcn/builtins.hpp>
#include <arch/amdgcn/families.hpp>
#include <arch/core/target.hpp>
#include <arch/core/trace.hpp>

namespace tile::arch {

template <family Family> struct amdgcn_scheduling {
  // Consecutive blocks go to the dies in turn, and each die has its own L2.
  static constexpr int dies = Family == family::cdna3 || Family == family::cdna4 ? 8 : 1;

  // The registers that a lane can have in a block of this many waves, spread over four SIMDs.
  static constexpr int register_budget(int waves) {
    return Family <= family::cdna4 ? 512 / ceil_div(waves, 4) : lesser(256, 1024 / ceil_div(waves, 4));
  }

  // The fences cover LDS only, so that global loads stay in flight across the barrier.
  TILE_DEVICE static void sync_block(call_site site = {}) {
    TILE_TRACE(site);
    __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup", "local");
    // clang 22 drops the fence's own wait at the head of a loop if nothing is pending on the way in.
    if constexpr (Family >= family::rdna4)
      s_wait_dscnt();
    else
      __builtin_amdgcn_s_waitcnt(Family == family::rdna3 ? 0xfc07 : 0xc07f);  // lgkmcnt(0)
    __builtin_amdgcn_s_barrier();
    __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup", "local");
  }

  TILE_DEVICE static void sync_wave(call_site site = {}) {
    TILE_TRACE(site);
    __builtin_amdgcn_fence(__ATOMIC_RELEASE, "wavefront", "local");
    __builtin_amdgcn_wave_barrier();
    __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "wavefront", "local");
  }

  // A barrier that waits for no memory access.
  TILE_DEVICE static void meet_block(call_site site = {}) {
    TILE_TRACE(site);
    __builtin_amdgcn_fence(__ATOMIC_RELEASE, "wavefront", "local");
    __builtin_amdgcn_s_barrier();
    __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "wavefront", "local");
  }

  // Loads return in order, so waiting for the last one's result saves a wait for each of the others.
  TILE_DEVICE static void wait_for(u32 loaded) { use_register(loaded); }

  // gfx908 can accumulate only in AGPRs. Later CDNA needs them once a lane has more than 256 registers.
  static constexpr bool uses_accumulator_file(int sum_registers, int waves) {
    return Family == family::cdna1 || (sum_registers > 128 && register_budget(waves) > 256 && Family <= family::cdna4);
  }
  template <class Vector> TILE_DEVICE static void keep_in_accumulator_file(Vector& sum) { pin_to_agprs(sum); }

  // A kernel starts only when the one before it is done.
  TILE_DEVICE static void follow_previous_kernel() {}

  TILE_DEVICE static void commit_copies() {}

  // Waits for this wave's LDS reads, and for its copies into LDS but for the last Groups groups of PerGroup each.
  template <int Groups, int PerGroup> TILE_DEVICE static void wait_for_copies(call_site site = {}) {
    static_assert(Family <= family::cdna4, "Only CDNA copies straight to LDS, so there is nothing to wait for.");
    TILE_TRACE(site);
    // gfx9's s_waitcnt has vmcnt in bits 15:14 and 3:0, expcnt in 6:4 and lgkmcnt in 11:8.
    constexpr int in_flight = lesser(Groups * PerGroup, 62);
    __builtin_amdgcn_s_waitcnt((in_flight / 16 << 14) | 0x70 | in_flight % 16);
  }

  template <int Priority> TILE_DEVICE static void set_priority() { __builtin_amdgcn_s_setprio(Priority); }

  // The compiler moves no instruction across this.
  TILE_DEVICE static void keep_order() { __builtin_amdgcn_sched_barrier(0); }

  // Asks the compiler to place Count instructions of this kind next.
  template <instruction_kind Kind, int Count> TILE_DEVICE static void place_next() {
    constexpr int masks[] = {0x8, 0x20, 0x100, 0x200};  // LLVM's, in the order of instruction_kind
    constexpr int mask = masks[static_cast<int>(Kind)];
    if constexpr (Count > 0) __builtin_amdgcn_sched_group_barrier(mask, Count, 0);
  }
};

}  // namespace tile::arch
