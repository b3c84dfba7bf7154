// Hopper's asynchronous matrix instructions: four warps multiply operands that lie in shared memory.
#pragma once

#include <arch/nvptx/mma_sync.hpp>
#include <boost/preprocessor/repetition/enum.hpp>

namespace tile::arch {

inline constexpr int warpgroup_threads = 128;

// Operands lie in panels of 128-byte rows, with the 128-byte swizzle that TMA also writes.
inline constexpr int swizzled_row_bytes = 128;

// A matrix descriptor of the PTX manual. `panel_bytes` is the distance to the next 128 bytes along M or N.
TILE_DEVICE u64 wgmma_descriptor(u32 address, u32 panel_bytes) {
  constexpr u64 eight_rows = 8 * swizzled_row_bytes / 16;
  constexpr u64 swizzle_128_bytes = 1;
  const u32 start = (address & 0x3ffffU) / 16;  // the higher bits name the block within its cluster
  return (start + (panel_bytes / 16 << 16)) | (eight_rows << 32) | (swizzle_128_bytes << 62);
}

TILE_DEVICE void wgmma_fence() { asm volatile("wgmma.fence.sync.aligned;" ::: "memory"); }
TILE_DEVICE void wgmma_commit() { asm volatile("wgmma.commit_group.sync.aligned;" ::: "memory"); }

template <int InFlight> TILE_DEVICE void wgmma_wait() {
  asm volatile("wgmma.wait_group.sync.aligned %0;" ::"n"(InFlight) : "memory");
}

// Keeps the compiler from moving uses of an accumulator across a fence or a wait.
template <class Vector> TILE_DEVICE void pin_registers(Vector& value) {
  TILE_UNROLL
  for (u32& word : value.words) asm volatile("" : "+r"(word)::"memory");
}

template <class In, int N> struct wgmma_description {
  using AType = In;
  using BType = In;
  using CType = f32;
  static constexpr mma_kind OpType = mma_kind::wgmma;
  static constexpr int kM = 64, kN = N, kK = 256 / bits_of<In>;

  using AVecType = u64;
  using BVecType = u64;
  using CVecType = vector<f32, N / 2>;

  static constexpr distribution c_layout{quad_rows(16, N, 2).registers, quad_rows(16, N, 2).lanes,
                                         stepping(4, {16, 0})};
};

// Adds to c in place, at some time before the wait. AAlongM and BAlongN say that K is not the contiguous axis.
template <class In, int N> struct wgmma : missing_instruction<In> {};

#define TILE_TEXT(...) TILE_TEXT_OF(__VA_ARGS__)
#define TILE_TEXT_OF(...) #__VA_ARGS__
// clang-format off
#define TILE_OPERAND(z, i, data) %i
// clang-format on
#define TILE_WORD(z, i, data) "+r"(c.words[i])
// WORDS accumulator registers come first, so the four inputs are the operands WORDS to WORDS + 3.
#define TILE_WGMMA(IN, N, WORDS, INPUTS)                                                            \
  template <> struct wgmma<IN, N> : wgmma_description<IN, N> {                                      \
    template <bool AAlongM, bool BAlongN> TILE_DEVICE static void exec(u64 a, u64 b, CVecType& c) { \
      asm volatile("wgmma.mma_async.sync.aligned.m64n" #N "k16.f32." #IN "." #IN                    \
                   " {" TILE_TEXT(BOOST_PP_ENUM(WORDS, TILE_OPERAND, ~)) "}, " INPUTS ";"           \
                   : BOOST_PP_ENUM(WORDS, TILE_WORD, ~)                                             \
                   : "l"(a), "l"(b), "n"(int{AAlongM}), "n"(int{BAlongN}));                         \
    }                                                                                               \
  }
#define TILE_WGMMA_WIDTHS(IN)                             \
  TILE_WGMMA(IN, 64, 32, "%32, %33, 1, 1, 1, %34, %35");  \
  TILE_WGMMA(IN, 128, 64, "%64, %65, 1, 1, 1, %66, %67"); \
  TILE_WGMMA(IN, 192, 96, "%96, %97, 1, 1, 1, %98, %99"); \
  TILE_WGMMA(IN, 256, 128, "%128, %129, 1, 1, 1, %130, %131")

TILE_WGMMA_WIDTHS(f16);
TILE_WGMMA_WIDTHS(bf16);

#undef TILE_WGMMA_WIDTHS
#undef TILE_WGMMA
#undef TILE_WORD
#undef TILE_OPERAND
#undef TILE_TEXT_OF
#undef TILE_TEXT

}  // namespace tile::arch
