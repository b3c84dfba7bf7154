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

// For a descriptor that a loop does not change: the compiler would keep every step's copy of it in registers.
TILE_DEVICE u64 not_hoisted(u64 descriptor) {
  asm volatile("" : "+l"(descriptor));
  return descriptor;
}

TILE_DEVICE void wgmma_fence() { asm volatile("wgmma.fence.sync.aligned;" ::: "memory"); }
TILE_DEVICE void wgmma_commit() { asm volatile("wgmma.commit_group.sync.aligned;" ::: "memory"); }

template <int InFlight> TILE_DEVICE void wgmma_wait() {
  asm volatile("wgmma.wait_group.sync.aligned %0;" ::"n"(InFlight) : "memory");
}

// Keeps the compiler from moving uses of an accumulator across a fence or a wait.
template <class Vector> TILE_DEVICE void pin_registers(Vector& value) {
  TILE_UNROLL
  for (int i = 0; i < Vector::word_count; ++i) asm volatile("" : "+r"(value.words[i])::"memory");
}

template <class A, class B>
concept wgmma_types = (one_of<A, f16, bf16, i8> && one_of<B, A>) || both_of<A, B, e4m3, e5m2>;

template <int N> struct wgmma_issue;

// c = A * B, plus c itself if Adds, at some time before the wait. AAlongM and BAlongN say that K is not the contiguous
// axis, which only 16-bit types allow.
template <class A, class B, int N>
  requires wgmma_types<A, B>
struct wgmma {
  using AType = A;
  using BType = B;
  using CType = sum_type<A>;
  static constexpr mma_kind OpType = mma_kind::wgmma;
  static constexpr int kM = 64, kN = N, kK = 256 / bits_of<A>;

  using AVecType = u64;
  using BVecType = u64;
  using CVecType = vector<CType, N / 2>;

  static constexpr distribution c_layout{quad_rows(16, N, 2).registers, quad_rows(16, N, 2).lanes,
                                         stepping(4, {16, 0})};

  template <bool Adds, bool AAlongM, bool BAlongN> TILE_DEVICE static void exec(u64 a, u64 b, CVecType& c) {
    wgmma_issue<N>::template exec<A, B, Adds, AAlongM, BAlongN>(a, b, c.words);
  }

  // Adds to c, with a 16-bit A in registers, which must not change before the wait.
  template <bool BAlongN> TILE_DEVICE static void exec(const vector<A, 8>& a, u64 b, CVecType& c) {
    wgmma_issue<N>::template exec<A, BAlongN>(a.words, b, c.words);
  }
};

#define TILE_TEXT(...) TILE_TEXT_OF(__VA_ARGS__)
#define TILE_TEXT_OF(...) #__VA_ARGS__
// clang-format off
#define TILE_OPERAND(z, i, data) %i
// clang-format on
#define TILE_WORD(z, i, data) "+r"(c[i])
// The accumulator's registers come first, so the inputs are the operands from W0 = N / 2 on.
#define TILE_ISSUE(N, W0, TYPES, MODIFIERS)                                           \
  asm volatile("wgmma.mma_async.sync.aligned.m64n" #N TYPES                           \
               " {" TILE_TEXT(BOOST_PP_ENUM(W0, TILE_OPERAND, ~)) "}, " MODIFIERS ";" \
               : BOOST_PP_ENUM(W0, TILE_WORD, ~)                                      \
               : "l"(a), "l"(b), "n"(Adds), "n"(AAlongM), "n"(BAlongN))
#define TILE_ISSUE_FROM_REGISTERS(N, W0, TYPES, INPUTS)                            \
  asm volatile("wgmma.mma_async.sync.aligned.m64n" #N TYPES                        \
               " {" TILE_TEXT(BOOST_PP_ENUM(W0, TILE_OPERAND, ~)) "}, " INPUTS ";" \
               : BOOST_PP_ENUM(W0, TILE_WORD, ~)                                   \
               : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "l"(b), "n"(BAlongN))
#define TILE_WGMMA(N, W0, W1, W2, W3, W4, W5)                                                              \
  template <> struct wgmma_issue<N> {                                                                      \
    template <class A, int BAlongN> TILE_DEVICE static void exec(const u32 (&a)[4], u64 b, u32 (&c)[W0]) { \
      if constexpr (one_of<A, f16>)                                                                        \
        TILE_ISSUE_FROM_REGISTERS(N, W0, "k16.f32.f16.f16",                                                \
                                  "{%" #W0 ", %" #W1 ", %" #W2 ", %" #W3 "}, %" #W4 ", 1, 1, 1, %" #W5);   \
      else                                                                                                 \
        TILE_ISSUE_FROM_REGISTERS(N, W0, "k16.f32.bf16.bf16",                                              \
                                  "{%" #W0 ", %" #W1 ", %" #W2 ", %" #W3 "}, %" #W4 ", 1, 1, 1, %" #W5);   \
    }                                                                                                      \
    template <class A, class B, int Adds, int AAlongM, int BAlongN>                                        \
    TILE_DEVICE static void exec(u64 a, u64 b, u32 (&c)[W0]) {                                             \
      if constexpr (one_of<A, f16>)                                                                        \
        TILE_ISSUE(N, W0, "k16.f32.f16.f16", "%" #W0 ", %" #W1 ", %" #W2 ", 1, 1, %" #W3 ", %" #W4);       \
      else if constexpr (one_of<A, bf16>)                                                                  \
        TILE_ISSUE(N, W0, "k16.f32.bf16.bf16", "%" #W0 ", %" #W1 ", %" #W2 ", 1, 1, %" #W3 ", %" #W4);     \
      else if constexpr (one_of<A, i8>)                                                                    \
        TILE_ISSUE(N, W0, "k32.s32.s8.s8", "%" #W0 ", %" #W1 ", %" #W2);                                   \
      else if constexpr (both_of<A, B, e4m3>)                                                              \
        TILE_ISSUE(N, W0, "k32.f32.e4m3.e4m3", "%" #W0 ", %" #W1 ", %" #W2 ", 1, 1");                      \
      else if constexpr (both_of<A, B, e5m2>)                                                              \
        TILE_ISSUE(N, W0, "k32.f32.e5m2.e5m2", "%" #W0 ", %" #W1 ", %" #W2 ", 1, 1");                      \
      else if constexpr (one_of<A, e4m3>)                                                                  \
        TILE_ISSUE(N, W0, "k32.f32.e4m3.e5m2", "%" #W0 ", %" #W1 ", %" #W2 ", 1, 1");                      \
      else                                                                                                 \
        TILE_ISSUE(N, W0, "k32.f32.e5m2.e4m3", "%" #W0 ", %" #W1 ", %" #W2 ", 1, 1");                      \
    }                                                                                                      \
  }

TILE_WGMMA(16, 8, 9, 10, 11, 12, 13);
TILE_WGMMA(32, 16, 17, 18, 19, 20, 21);
TILE_WGMMA(64, 32, 33, 34, 35, 36, 37);
TILE_WGMMA(96, 48, 49, 50, 51, 52, 53);
TILE_WGMMA(128, 64, 65, 66, 67, 68, 69);
TILE_WGMMA(160, 80, 81, 82, 83, 84, 85);
TILE_WGMMA(192, 96, 97, 98, 99, 100, 101);
TILE_WGMMA(224, 112, 113, 114, 115, 116, 117);
TILE_WGMMA(256, 128, 129, 130, 131, 132, 133);

#undef TILE_WGMMA
#undef TILE_ISSUE_FROM_REGISTERS
#undef TILE_ISSUE
#undef TILE_WORD
#undef TILE_OPERAND
#undef TILE_TEXT_OF
#undef TILE_TEXT

}  // namespace tile::arch
