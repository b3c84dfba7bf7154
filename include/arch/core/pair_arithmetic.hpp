// Arithmetic on the two 16-bit floats of a register.
#pragma once

#include <arch/core/byte_permute.hpp>
#include <arch/core/vector.hpp>

namespace tile::arch {

// Before gfx950 AMD has no conversion to bf16, and a careful one takes five instructions.
#if defined(__CUDA_ARCH__) || defined(__gfx950__)
template <class Half> inline constexpr bool converts_in_hardware = true;
#else
template <class Half> inline constexpr bool converts_in_hardware = std::is_same_v<Half, f16>;
#endif

TILE_FN u32 high_halves(u32 low, u32 high) { return permute_bytes(low, high, 2, 3, 6, 7); }

// a * b + c, rounded once where the product is exact in f32.
template <class Half> TILE_FN u32 fma_pairs(u32 a, u32 b, u32 c) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
  if constexpr (std::is_same_v<Half, f16>)
    asm("fma.rn.f16x2 %0, %1, %2, %0;" : "+r"(c) : "r"(a), "r"(b));
  else
    asm("fma.rn.bf16x2 %0, %1, %2, %0;" : "+r"(c) : "r"(a), "r"(b));
  return c;
#else
#ifdef __HIP_DEVICE_COMPILE__
  using halves = _Float16 __attribute__((ext_vector_type(2)));
  if constexpr (std::is_same_v<Half, f16>)
    return bit_cast<u32>(__builtin_elementwise_fma(bit_cast<halves>(a), bit_cast<halves>(b), bit_cast<halves>(c)));
#endif
  const auto value = [](u32 pair, int i) { return static_cast<f32>(vector<Half, 2>{{pair}}[i]); };
  const auto sum = [&](int i) { return value(a, i) * value(b, i) + value(c, i); };
  if constexpr (!converts_in_hardware<Half>) {
    // A NaN that comes of bf16 has no low bits that could carry, so it needs no test.
    const auto rounded = [](f32 x) { return bit_cast<u32>(x) + 0x7fff + ((bit_cast<u32>(x) >> 16) & 1U); };
    return high_halves(rounded(sum(0)), rounded(sum(1)));
  }
  return narrow_pair<Half>(sum(0), sum(1));
#endif
}

template <class Half> TILE_FN u32 multiply_pairs(u32 a, u32 b) { return fma_pairs<Half>(a, b, 0x80008000U); }

// Like narrow_pair, but a tie may go away from zero, and a NaN whose payload is nearly all ones may be lost.
template <class Half> TILE_FN u32 narrow_pair_quickly(f32 low, f32 high) {
  if constexpr (converts_in_hardware<Half>)
    return narrow_pair<Half>(low, high);
  else
    return high_halves(bit_cast<u32>(low) + 0x8000, bit_cast<u32>(high) + 0x8000);
}

}  // namespace tile::arch
