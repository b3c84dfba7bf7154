// The warp-wide matrix instructions of sm_80 and later.
#pragma once

#include <arch/core/mma.hpp>

namespace tile::arch {

template <class A, class B, class C, int M, int N, int K, class Flags, class Target>
struct nvptx_mma : missing_instruction<Target> {};

// NVIDIA's pattern, from the PTX manual's fragment figures: four neighbouring lanes share a row of 8, and each holds
// `run` consecutive columns of every 4 * run.
constexpr distribution quad_rows(int rows, int cols, int run) {
  return distribute({.rows = {rows / 8, 8},
                     .cols = {cols / (4 * run), 4, run},
                     .lanes = {row_factor(1), col_factor(1)},
                     .registers = {col_factor(0), row_factor(0), col_factor(2)}});
}

template <class A, class B, class C, int M, int N, int K> struct mma_sync_description {
  using AType = A;
  using BType = B;
  using CType = C;
  static constexpr mma_kind OpType = mma_kind::mma_sync;
  static constexpr int kM = M, kN = N, kK = K;

  using AVecType = vector<A, M * K / 32>;
  using BVecType = vector<B, N * K / 32>;
  using CVecType = vector<C, M * N / 32>;

  static constexpr distribution a_layout = quad_rows(M, K, greater(32 / bits_of<A>, 1));
  static constexpr distribution b_layout = transposed(quad_rows(N, K, greater(32 / bits_of<B>, 1)));
  static constexpr distribution c_layout = quad_rows(M, N, 2);
};

using mma_sync_shapes = mma_shapes<mma_shape<16, 8, 16>>;

#define TILE_MMA_SYNC(IN)                                                                                  \
  template <class Flags, class Target>                                                                     \
  struct nvptx_mma<IN, IN, f32, 16, 8, 16, Flags, Target> : mma_sync_description<IN, IN, f32, 16, 8, 16> { \
    TILE_DEVICE static CVecType exec(const AVecType& a, const BVecType& b, CVecType c) {                   \
      asm volatile("mma.sync.aligned.m16n8k16.row.col.f32." #IN "." #IN                                    \
                   ".f32 {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"                  \
                   : "+r"(c.words[0]), "+r"(c.words[1]), "+r"(c.words[2]), "+r"(c.words[3])                \
                   : "r"(a.words[0]), "r"(a.words[1]), "r"(a.words[2]), "r"(a.words[3]), "r"(b.words[0]),  \
                     "r"(b.words[1]));                                                                     \
      return c;                                                                                            \
    }                                                                                                      \
  }

TILE_MMA_SYNC(f16);
TILE_MMA_SYNC(bf16);

#undef TILE_MMA_SYNC

}  // namespace tile::arch
