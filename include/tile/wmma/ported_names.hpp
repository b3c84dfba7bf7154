// Names that kernels written for rocWMMA and nvcuda::wmma expect.
#pragma once

#include <tile/wmma/element.hpp>
#include <tile/wmma/target.hpp>

namespace tile::wmma {

#if defined(TILE_BACKEND_CUDA)
using float16_t = __half;  // nvcc has no _Float16 in kernels
#elif defined(__FLT16_MAX__)
using float16_t = _Float16;
#endif
using bfloat16_t = bf16;
using float32_t = f32;
using float64_t = f64;

// Right only in a kernel. The host asks wave_size_of(device).
struct Constants {
  static constexpr u32 AMDGCN_WAVE_SIZE = target::wave_size;
};

template <class T, class U> constexpr auto ceilDiv(T a, U b) { return ceil_div<std::common_type_t<T, U>>(a, b); }

// NOLINTNEXTLINE(bugprone-reserved-identifier)
TILE_FN f32 __float_to_tf32(f32 value) { return static_cast<f32>(tf32(value)); }

}  // namespace tile::wmma
