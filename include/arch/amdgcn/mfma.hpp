// The matrix instructions of CDNA.
#pragma once

#include <arch/amdgcn/amdgcn_mma.hpp>
#include <arch/amdgcn/families.hpp>

namespace tile::arch {

template <class A, class B, class C, int M, int N, int K, class Target>
struct mfma_description
    : mma_description<mma_kind::mfma, A, B, C,
                      mma_geometry{.m = M, .n = N, .k = K, .wave_size = 64, .k_run = K * M / 64, .c_run = 4}> {};

using mfma_shapes = mma_shapes<mma_shape<16, 16, 8>, mma_shape<16, 16, 16>, mma_shape<16, 16, 32>, mma_shape<32, 32, 4>,
                               mma_shape<32, 32, 8>, mma_shape<32, 32, 16>>;

#define TILE_MFMA(TARGETS, IN, M, K, NAME)                         \
  TILE_AMDGCN_MMA(TARGETS, mfma_description, IN, IN, f32, M, M, K, \
                  __builtin_amdgcn_mfma_##NAME(bits(a), bits(b), bits(c), 0, 0, 0))

TILE_MFMA(cdna, f16, 16, 16, f32_16x16x16f16);
TILE_MFMA(cdna, f16, 32, 8, f32_32x32x8f16);
TILE_MFMA(cdna4, f16, 16, 32, f32_16x16x32_f16);
TILE_MFMA(cdna4, f16, 32, 16, f32_32x32x16_f16);

TILE_MFMA(cdna1_to_2, bf16, 16, 8, f32_16x16x8bf16);
TILE_MFMA(cdna1_to_2, bf16, 32, 4, f32_32x32x4bf16);
TILE_MFMA(cdna2_onwards, bf16, 16, 16, f32_16x16x16bf16_1k);
TILE_MFMA(cdna2_onwards, bf16, 32, 8, f32_32x32x8bf16_1k);
TILE_MFMA(cdna4, bf16, 16, 32, f32_16x16x32_bf16);
TILE_MFMA(cdna4, bf16, 32, 16, f32_32x32x16_bf16);

#undef TILE_MFMA

}  // namespace tile::arch
