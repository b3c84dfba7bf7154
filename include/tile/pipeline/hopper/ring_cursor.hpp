#pragma once

#include <arch/nvptx/memory.hpp>
#include <arch/nvptx/tma.hpp>

namespace tile {

// A place in a ring of buffers. A buffer's `full` barrier counts the bytes that arrive, and its `empty` barrier the
// warpgroups that are done with it.
template <int Stages, u32 BarrierAddress> struct ring_cursor {
  u32 stage = 0;
  u32 parity = 0;

  TILE_DEVICE arch::mbarrier full() const {
    return {arch::shared_address(BarrierAddress + stage * arch::mbarrier::bytes)};
  }
  TILE_DEVICE arch::mbarrier empty() const { return {full().address + Stages * arch::mbarrier::bytes}; }

  TILE_DEVICE void advance() {
    if (++stage < Stages) return;
    stage = 0;
    parity ^= 1U;
  }

  TILE_DEVICE void skip(u32 steps) {
    parity ^= (stage + steps) / Stages % 2;
    stage = (stage + steps) % Stages;
  }
};

}  // namespace tile
