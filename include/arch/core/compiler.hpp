// The language being compiled picks the back end: HIP, CUDA, or for plain C++ the emulator.
#pragma once

#if defined(__HIP__)
#define TILE_BACKEND_HIP
#elif defined(__CUDACC__)
#define TILE_BACKEND_CUDA
#else
#define TILE_BACKEND_EMULATOR
#endif

#if defined(__NVCC__) && !defined(__CUDACC_RELAXED_CONSTEXPR__)
#error "Add --expt-relaxed-constexpr to nvcc's flags: Wavetile computes its layouts in constexpr functions."
#endif

// TILE_FN marks code that a kernel may call, TILE_DEVICE code that only a kernel may call.
#if defined(TILE_BACKEND_HIP)
#define TILE_FN __attribute__((host, device, always_inline)) inline
#define TILE_DEVICE __attribute__((device, always_inline)) inline
#elif defined(TILE_BACKEND_CUDA)
#define TILE_FN __host__ __device__ __forceinline__
#define TILE_DEVICE __device__ __forceinline__
#else
#define TILE_FN inline
#define TILE_DEVICE inline
#endif

// Follows the capture list of a lambda that is written in host code and runs in a kernel. nvcc needs --extended-lambda.
#ifdef __NVCC__
#define TILE_LAMBDA __device__
#else
#define TILE_LAMBDA
#endif

// An array stays in registers only if every index is a constant. On the CPU, loops compile faster.
#if defined(__HIP_DEVICE_COMPILE__) || defined(__CUDA_ARCH__)
#define TILE_UNROLL _Pragma("unroll")
#define TILE_NO_UNROLL _Pragma("unroll 1")
#else
#define TILE_UNROLL
#define TILE_NO_UNROLL
#endif

// Precedes a call of a user's lambda. Left out of line, it would put its captured tiles in memory.
#if defined(__clang__) && !defined(TILE_BACKEND_EMULATOR)
#define TILE_INLINE_CALL [[clang::always_inline]]
#else
#define TILE_INLINE_CALL
#endif
