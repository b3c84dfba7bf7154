// The arithmetic that GPUs have one instruction for. The approximate ones are within about 1 ulp, and flush subnormals.
#pragma once

#include <arch/core/numbers.hpp>

namespace tile::arch {

#if defined(__CUDA_ARCH__)
#define TILE_APPROXIMATE(NAME, PTX, AMD, HOST)    \
  TILE_FN f32 NAME(f32 x) {                       \
    asm(PTX ".approx.ftz.f32 %0, %0;" : "+f"(x)); \
    return x;                                     \
  }
#elif defined(__HIP_DEVICE_COMPILE__)
#define TILE_APPROXIMATE(NAME, PTX, AMD, HOST) \
  TILE_FN f32 NAME(f32 x) { return AMD(x); }
#else
inline f32 flushed(f32 x) { return __builtin_fabsf(x) < 0x1p-126F ? x * 0 : x; }
#define TILE_APPROXIMATE(NAME, PTX, AMD, HOST) \
  inline f32 NAME(f32 x) {                     \
    x = flushed(x);                            \
    return flushed(HOST);                      \
  }
#endif

TILE_APPROXIMATE(exp2, "ex2", __builtin_amdgcn_exp2f, __builtin_exp2f(x))
TILE_APPROXIMATE(log2, "lg2", __builtin_amdgcn_logf, __builtin_log2f(x))
TILE_APPROXIMATE(reciprocal, "rcp", __builtin_amdgcn_rcpf, 1 / x)
TILE_APPROXIMATE(rsqrt, "rsqrt", __builtin_amdgcn_rsqf, 1 / __builtin_sqrtf(x))
#undef TILE_APPROXIMATE

#ifdef __CUDA_ARCH__
#define TILE_EXACT(NAME) ::NAME
#else
#define TILE_EXACT(NAME) __builtin_##NAME
#endif
TILE_FN f32 fma(f32 a, f32 b, f32 c) { return TILE_EXACT(fmaf)(a, b, c); }
TILE_FN f32 abs(f32 x) { return TILE_EXACT(fabsf)(x); }
TILE_FN f32 with_sign_of(f32 magnitude, f32 sign) { return TILE_EXACT(copysignf)(magnitude, sign); }
// Of a number and a NaN, these give the number.
TILE_FN f32 max(f32 a, f32 b) { return TILE_EXACT(fmaxf)(a, b); }
TILE_FN f32 min(f32 a, f32 b) { return TILE_EXACT(fminf)(a, b); }
#undef TILE_EXACT

// Within 2^-11. Only NVIDIA has an instruction.
TILE_FN f32 rough_tanh(f32 x) {
#ifdef __CUDA_ARCH__
  asm("tanh.approx.f32 %0, %0;" : "+f"(x));
  return x;
#else
  return 1 - 2 * reciprocal(exp2(2.88539008F * x) + 1);
#endif
}

// Unlike max(x, 0), it keeps NaN.
TILE_FN f32 positive_part(f32 x) {
#ifdef __CUDA_ARCH__
  asm("max.NaN.f32 %0, %0, 0f00000000;" : "+f"(x));
  return x;
#else
  return x < 0 ? 0 : x;
#endif
}

}  // namespace tile::arch
