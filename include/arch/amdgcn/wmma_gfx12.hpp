// The matrix instructions of RDNA4. The groups of 16 lanes share out K, and each holds a run of D's rows.
#pragma once

#include <arch/amdgcn/amdgcn_mma.hpp>
#include <arch/amdgcn/families.hpp>

namespace tile::arch {

template <class A, class B, class C, int M, int N, int K, class Target>
struct wmma_gfx12_description
    : mma_description<mma_kind::wmma, A, B, C,
                      mma_geometry{.m = M, .n = N, .k = K, .wave_size = 32, .k_run = 4, .c_run = 8}> {};

using wmma_gfx12_shapes = mma_shapes<mma_shape<16, 16, 16>>;

TILE_AMDGCN_MMA(rdna4, wmma_gfx12_description, f16, f16, f32, 16, 16, 16,
                __builtin_amdgcn_wmma_f32_16x16x16_f16_w32_gfx12(bits(a), bits(b), bits(c)));
TILE_AMDGCN_MMA(rdna4, wmma_gfx12_description, bf16, bf16, f32, 16, 16, 16,
                __builtin_amdgcn_wmma_f32_16x16x16_bf16_w32_gfx12(bits(a), bits(b), bits(c)));

}  // namespace tile::arch
