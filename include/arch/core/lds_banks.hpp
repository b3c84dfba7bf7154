// The cost of one LDS instruction, from the addresses of its lanes.
#pragma once

#include <arch/core/shared_layout.hpp>

namespace tile {

// The lanes that are served together with `lane`, as a mask.
constexpr u64 phase_of_lane(const lds_phase& phase, int lane) {
  u64 mask = 0;
  for (int choice = 0; choice < 1 << phase.lanes.size; ++choice) {
    int other = lane;
    for (int i = 0; i < phase.lanes.size; ++i) other ^= ((choice >> i) & 1) * phase.lanes[i];
    mask |= u64{1} << other;
  }
  return mask;
}

struct lds_cost {
  int cycles = 0;
  int conflict_cycles = 0;
};

// A phase takes as many cycles as its busiest bank has different words. `lanes` is the mask of those that take part.
constexpr lds_cost cost_of_access(const lds_phase& phase, const u64 (&addresses)[64], u64 lanes, int bytes) {
  lds_cost cost;
  while (lanes != 0) {
    u64 served = lanes & phase_of_lane(phase, __builtin_ctzll(lanes));
    lanes &= ~served;
    u64 words[64][64];
    int counts[64]{};
    int cycles = 0;
    for (; served != 0; served &= served - 1) {
      const u64 address = addresses[__builtin_ctzll(served)];
      for (u64 word = address / 4; word * 4 < address + bytes; ++word) {
        const u64 bank = word % phase.banks;
        int known = 0;
        while (known < counts[bank] && words[bank][known] != word) ++known;
        if (known == counts[bank]) words[bank][counts[bank]++] = word;
        cycles = greater(cycles, counts[bank]);
      }
    }
    cost.cycles += cycles;
    cost.conflict_cycles += cycles - 1;
  }
  return cost;
}

}  // namespace tile
