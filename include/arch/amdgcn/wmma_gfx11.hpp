// The matrix instructions of RDNA3. Every group of 16 lanes holds all of A and B, and the groups take turns at D's
// rows.
#pragma once

#include <arch/amdgcn/amdgcn_mma.hpp>
#include <arch/amdgcn/families.hpp>

namespace tile::arch {

template <class A, class B, class C, int M, int N, int K, class Target>
struct wmma_gfx11_description
    : mma_description<mma_kind::wmma, A, B, C,
                      mma_geometry{.m = M, .n = N, .k = K, .wave_size = 32, .k_run = K, .c_run = 1, .repeat = 2}> {};

using wmma_gfx11_shapes = mma_shapes<mma_shape<16, 16, 16>>;

TILE_AMDGCN_MMA(rdna3, wmma_gfx11_description, f16, f16, f32, 16, 16, 16,
                __builtin_amdgcn_wmma_f32_16x16x16_f16_w32(bits(a), bits(b), bits(c)));
TILE_AMDGCN_MMA(rdna3, wmma_gfx11_description, bf16, bf16, f32, 16, 16, 16,
                __builtin_amdgcn_wmma_f32_16x16x16_bf16_w32(bits(a), bits(b), bits(c)));

}  // namespace tile::arch
