// Barriers, waits, and hints to the compiler's and the hardware's schedulers.
#pragma once

#include <arch/amdgcn/builtins.hpp>
#include <arch/amdgcn/families.hpp>
#include <arch/core/target.hpp>

namespace tile::arch {

template <family Family> struct amdgcn_scheduling {
  // Consecutive blocks go to the dies in turn, and each die has its own L2.
  static constexpr int dies = Family == family::cdna3 || Family == family::cdna4 ? 8 : 1;

  // The registers that a lane can have in a block of this many waves, spread over four SIMDs.
  static constexpr int register_budget(int waves) {
    return Family <= family::cdna4 ? 512 / ceil_div(waves, 4) : lesser(256, 1024 / ceil_div(waves, 4));
  }

  // The fences cover LDS only, so that global loads stay in flight across the barrier.
  TILE_DEVICE static void sync_block() {
    __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup", "local");
    __builtin_amdgcn_s_barrier();
    __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup", "local");
  }

  TILE_DEVICE static void sync_wave() {
    __builtin_amdgcn_fence(__ATOMIC_RELEASE, "wavefront", "local");
    __builtin_amdgcn_wave_barrier();
    __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "wavefront", "local");
  }

  // A barrier that waits for no memory access.
  TILE_DEVICE static void meet_block() {
    __builtin_amdgcn_fence(__ATOMIC_RELEASE, "wavefront", "local");
    __builtin_amdgcn_s_barrier();
    __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "wavefront", "local");
  }

  // One wait in place of one for each load.
  TILE_DEVICE static void wait_for_loads() {
    if constexpr (Family <= family::cdna4) wait_until<0, 15>();
  }

  TILE_DEVICE static void commit_copies() {}

  // Waits for this wave's LDS reads, and for its copies into LDS but for the last Groups groups of PerGroup each.
  template <int Groups, int PerGroup> TILE_DEVICE static void wait_for_copies() {
    wait_until<lesser(Groups * PerGroup, 62), 0>();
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

 private:
  // gfx9's s_waitcnt has vmcnt in bits 15:14 and 3:0, expcnt in 6:4 and lgkmcnt in 11:8.
  template <int Global, int Lds> TILE_DEVICE static void wait_until() {
    static_assert(Family <= family::cdna4);
    __builtin_amdgcn_s_waitcnt((Global / 16 << 14) | (Lds << 8) | 0x70 | Global % 16);
  }
};

}  // namespace tile::arch
