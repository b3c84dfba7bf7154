// Hopper's copy engine, and the barriers in shared memory on which its copies complete.
#pragma once

#include <arch/core/compiler.hpp>
#include <arch/core/integers.hpp>

namespace tile::arch {

// A CUtensorMap, which only the driver can fill.
struct alignas(64) tensor_map {
  u64 opaque[16];
};

// Both the base and the pitch of a tensor map must be multiples of this.
inline constexpr int tma_alignment = 16;

struct mbarrier {
  static constexpr int bytes = 8;
  u32 address;

  TILE_DEVICE void init(u32 arrivals) const {
    asm volatile("mbarrier.init.shared::cta.b64 [%0], %1;" ::"r"(address), "r"(arrivals) : "memory");
  }

  TILE_DEVICE void arrive_expecting(u32 byte_count) const {
    asm volatile("mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;" ::"r"(address), "r"(byte_count) : "memory");
  }

  TILE_DEVICE void expect(u32 byte_count) const {
    asm volatile("mbarrier.expect_tx.shared::cta.b64 [%0], %1;" ::"r"(address), "r"(byte_count) : "memory");
  }

  // With no branch, after which the compiler would no longer take a loop's values for uniform.
  TILE_DEVICE void arrive_if(bool arrives) const {
    asm volatile("{ .reg .pred p; setp.ne.u32 p, %1, 0; @p mbarrier.arrive.shared::cta.b64 _, [%0]; }" ::"r"(address),
                 "r"(u32{arrives})
                 : "memory");
  }

  TILE_DEVICE void arrive() const {
    asm volatile("mbarrier.arrive.shared::cta.b64 _, [%0];" ::"r"(address) : "memory");
  }

  // Arrives at this barrier's twin in another block of the cluster.
  TILE_DEVICE void arrive_in(u32 rank) const {
    asm volatile(
        "{ .reg .b32 remote; mapa.shared::cluster.u32 remote, %0, %1;"
        "mbarrier.arrive.shared::cluster.b64 _, [remote]; }" ::"r"(address),
        "r"(rank)
        : "memory");
  }

  // Arrives when this thread's cp.async copies so far are done.
  TILE_DEVICE void arrive_after_copies() const {
    asm volatile("cp.async.mbarrier.arrive.noinc.shared::cta.b64 [%0];" ::"r"(address) : "memory");
  }

  // Returns once the phase of this parity is over.
  TILE_DEVICE void wait(u32 parity) const {
    asm volatile(
        "{ .reg .pred done; RETRY: mbarrier.try_wait.parity.shared::cta.b64 done, [%0], %1;"
        "@!done bra RETRY; }" ::"r"(address),
        "r"(parity)
        : "memory");
  }
};

TILE_DEVICE void prefetch(const tensor_map& map) { asm volatile("prefetch.tensormap [%0];" ::"l"(&map) : "memory"); }

// Copies one box to the same place in each block of the cluster that is named in `ranks`.
template <bool Multicast>
TILE_DEVICE void tma_load(u32 to, const tensor_map& map, int inner, int outer, int problem, mbarrier done, u16 ranks) {
  if constexpr (Multicast)
    asm volatile(
        "cp.async.bulk.tensor.3d.shared::cluster.global.mbarrier::complete_tx::bytes.multicast::cluster"
        " [%0], [%1, {%2, %3, %4}], [%5], %6;" ::"r"(to),
        "l"(&map), "r"(inner), "r"(outer), "r"(problem), "r"(done.address), "h"(ranks)
        : "memory");
  else
    asm volatile(
        "cp.async.bulk.tensor.3d.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1, {%2, %3, %4}], [%5];" ::
            "r"(to),
        "l"(&map), "r"(inner), "r"(outer), "r"(problem), "r"(done.address)
        : "memory");
}

// The im2col mode: one tap of consecutive windows, of which the first starts at (x, y).
TILE_DEVICE void tma_load_patches(u32 to, const tensor_map& map, int channel, int x, int y, int image, u16 tap_x,
                                  u16 tap_y, mbarrier done) {
  asm volatile(
      "cp.async.bulk.tensor.4d.shared::cluster.global.im2col.mbarrier::complete_tx::bytes"
      " [%0], [%1, {%2, %3, %4, %5}], [%6], {%7, %8};" ::"r"(to),
      "l"(&map), "r"(channel), "r"(x), "r"(y), "r"(image), "r"(done.address), "h"(tap_x), "h"(tap_y)
      : "memory");
}

// Copies 16 bytes, or writes zeros without reading.
TILE_DEVICE void copy_or_zero(u32 to, const void* from, bool copies) {
  asm volatile(
      "{ .reg .pred zeros; setp.eq.u32 zeros, %2, 0; cp.async.cg.shared.global [%0], [%1], 16, zeros; }" ::"r"(to),
      "l"(from), "r"(static_cast<u32>(copies))
      : "memory");
}

TILE_DEVICE void wait_for_all_copies() { asm volatile("cp.async.wait_all;" ::: "memory"); }

TILE_DEVICE void fence_block() { asm volatile("fence.acq_rel.cta;" ::: "memory"); }

TILE_DEVICE void prefetch_to_l2(const void* line) { asm volatile("prefetch.global.L2 [%0];" ::"l"(line)); }

// wgmma and TMA reach shared memory by another path than ordinary stores and cp.async do. This orders the two.
TILE_DEVICE void fence_for_wgmma() { asm volatile("fence.proxy.async.shared::cta;" ::: "memory"); }

TILE_DEVICE void fence_barrier_init() { asm volatile("fence.mbarrier_init.release.cluster;" ::: "memory"); }

// Orders no memory access but the initialization of barriers.
TILE_DEVICE void sync_cluster() { asm volatile("barrier.cluster.arrive.relaxed; barrier.cluster.wait;" ::: "memory"); }

// Named barriers, at which some threads wait for others that only pass.
template <int Threads> TILE_DEVICE void wait_at(u32 barrier) {
  asm volatile("bar.sync %0, %1;" ::"r"(barrier), "n"(Threads) : "memory");
}
template <int Threads> TILE_DEVICE void pass(u32 barrier) {
  asm volatile("bar.arrive %0, %1;" ::"r"(barrier), "n"(Threads) : "memory");
}

// What each thread of the other warpgroups can grow to, if one shrinks to `producer`.
constexpr int consumer_registers(int threads, int producer) {
  return (65536 / threads / 8 * 8 * threads - producer * 128) / (threads - 128) / 8 * 8;
}

template <int Count> TILE_DEVICE void shrink_registers() {
  asm volatile("setmaxnreg.dec.sync.aligned.u32 %0;" ::"n"(Count));
}
template <int Count> TILE_DEVICE void grow_registers() {
  asm volatile("setmaxnreg.inc.sync.aligned.u32 %0;" ::"n"(Count));
}

}  // namespace tile::arch
