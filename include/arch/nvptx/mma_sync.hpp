// The warp-wide matrix instructions of sm_80 and later.
#pragma once

#include <arch/core/mma.hpp>

namespace tile::arch {

template <class A, class B, class C, int M, int N, int K, class Flags, class Target>
struct nvptx_mma : missing_instruction<Target, A, B> {};

// NVIDIA's pattern, from the PTX manual's fragment figures: four neighbouring lanes share a row of 8, and each holds
// `run` consecutive columns of every 4 * run.
constexpr distribution quad_rows(int rows, int cols, int run) {
  return distribute({.rows = {rows / 8, 8},
                     .cols = {cols / (4 * run), 4, run},
                     .lanes = {row_factor(1), col_factor(1)},
                     .registers = {col_factor(0), row_factor(0), col_factor(2)}});
}

// A run of A or B fills one register.
constexpr mma_layouts mma_sync_layouts(int m, int k, int input_bits) {
  const int run = greater(32 / input_bits, 1);
  return {quad_rows(m, k, run), transposed(quad_rows(8, k, run)), quad_rows(m, 8, 2)};
}

// Target is a parameter so that only the instructions that a program uses are instantiated.
template <class A, class B, class C, int M, int K, class Flags, class Target>
struct mma_sync_description : mma_description<mma_kind::mma_sync, A, B, C, Flags, mma_sync_layouts(M, K, bits_of<A>)> {
};

using mma_sync_shapes = mma_shapes<mma_shape<8, 8, 4>, mma_shape<16, 8, 8>, mma_shape<16, 8, 16>, mma_shape<16, 8, 32>,
                                   mma_shape<16, 8, 64>>;

template <class Target>
concept hopper = Target::name == "sm_90a";

// The last argument computes c in place, from a and b.
#define TILE_NVPTX_MMA(TARGETS, FLAGS, A, B, C, M, K, ...)                                                     \
  template <TARGETS Target>                                                                                    \
  struct nvptx_mma<A, B, C, M, 8, K, FLAGS, Target> : mma_sync_description<A, B, C, M, K, FLAGS, Target> {     \
    TILE_DEVICE static auto exec(const typename nvptx_mma::AVecType& a, const typename nvptx_mma::BVecType& b, \
                                 typename nvptx_mma::CVecType c) {                                             \
      __VA_ARGS__;                                                                                             \
      return c;                                                                                                \
    }                                                                                                          \
  }

#define TILE_INPUT_WORDS \
  "r"(a.words[0]), "r"(a.words[1]), "r"(a.words[2]), "r"(a.words[3]), "r"(b.words[0]), "r"(b.words[1])
#define TILE_FOUR_TWO_FOUR " {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"

// With 256 bits along K and a 32-bit accumulator, all types take the same registers.
#define TILE_MMA_SYNC(TARGETS, FLAGS, A, B, C, K, TYPES)                                                            \
  TILE_NVPTX_MMA(TARGETS, FLAGS, A, B, C, 16, K,                                                                    \
                 asm volatile("mma.sync.aligned.m16n8k" #K ".row.col." TYPES TILE_FOUR_TWO_FOUR : "+r"(c.words[0]), \
                              "+r"(c.words[1]), "+r"(c.words[2]), "+r"(c.words[3]) : TILE_INPUT_WORDS))
#define TILE_FLOAT(TARGETS, A, B, K) TILE_MMA_SYNC(TARGETS, default_flags, A, B, f32, K, "f32." #A "." #B ".f32")
#define TILE_INTEGER(A, B, K, TYPES)                                      \
  TILE_MMA_SYNC(class, default_flags, A, B, i32, K, "s32." TYPES ".s32"); \
  TILE_MMA_SYNC(class, clamp_flags, A, B, i32, K, "satfinite.s32." TYPES ".s32")
#define TILE_INTEGERS(BITS, K)                             \
  TILE_INTEGER(i##BITS, i##BITS, K, "s" #BITS ".s" #BITS); \
  TILE_INTEGER(i##BITS, u##BITS, K, "s" #BITS ".u" #BITS); \
  TILE_INTEGER(u##BITS, i##BITS, K, "u" #BITS ".s" #BITS); \
  TILE_INTEGER(u##BITS, u##BITS, K, "u" #BITS ".u" #BITS)

TILE_FLOAT(class, tf32, tf32, 8);
TILE_FLOAT(class, f16, f16, 16);
TILE_FLOAT(class, bf16, bf16, 16);
TILE_FLOAT(hopper, e4m3, e4m3, 32);
TILE_FLOAT(hopper, e4m3, e5m2, 32);
TILE_FLOAT(hopper, e5m2, e4m3, 32);
TILE_FLOAT(hopper, e5m2, e5m2, 32);
TILE_INTEGERS(8, 32);
TILE_INTEGERS(4, 64);

TILE_NVPTX_MMA(class, default_flags, f16, f16, f16, 16, 16,
               asm volatile("mma.sync.aligned.m16n8k16.row.col.f16.f16.f16.f16"
                            " {%0, %1}, {%2, %3, %4, %5}, {%6, %7}, {%0, %1};" : "+r"(c.words[0]),
                            "+r"(c.words[1]) : TILE_INPUT_WORDS));

// f64 operands are register pairs, so the results pass through variables of that type.
TILE_DEVICE void mma_f64(const vector<f64, 1>& a, const vector<f64, 1>& b, vector<f64, 2>& c) {
  f64 d[]{c[0], c[1]};
  asm volatile("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0, %1}, {%2}, {%3}, {%0, %1};"
               : "+d"(d[0]), "+d"(d[1])
               : "d"(a[0]), "d"(b[0]));
  TILE_UNROLL
  for (int i = 0; i < 2; ++i) c.set(i, d[i]);
}

TILE_DEVICE void mma_f64(const vector<f64, 4>& a, const vector<f64, 2>& b, vector<f64, 4>& c) {
  f64 d[]{c[0], c[1], c[2], c[3]};
  asm volatile("mma.sync.aligned.m16n8k8.row.col.f64.f64.f64.f64" TILE_FOUR_TWO_FOUR
               : "+d"(d[0]), "+d"(d[1]), "+d"(d[2]), "+d"(d[3])
               : "d"(a[0]), "d"(a[1]), "d"(a[2]), "d"(a[3]), "d"(b[0]), "d"(b[1]));
  TILE_UNROLL
  for (int i = 0; i < 4; ++i) c.set(i, d[i]);
}

TILE_NVPTX_MMA(class, default_flags, f64, f64, f64, 8, 4, mma_f64(a, b, c));
TILE_NVPTX_MMA(hopper, default_flags, f64, f64, f64, 16, 8, mma_f64(a, b, c));

#undef TILE_INTEGERS
#undef TILE_INTEGER
#undef TILE_FLOAT
#undef TILE_MMA_SYNC
#undef TILE_FOUR_TWO_FOUR
#undef TILE_INPUT_WORDS
#undef TILE_NVPTX_MMA

}  // namespace tile::arch
