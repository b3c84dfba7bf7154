// Floating-point types that behave alike on the host and on every target.
#pragma once

#include <arch/core/compiler.hpp>
#include <arch/core/integers.hpp>
#include <type_traits>

namespace tile {

using f32 = float;
using f64 = double;

// A 16-bit IEEE-style number. It only stores: arithmetic is done in f32. Conversions round to nearest even.
template <int MantissaBits> struct half_float {
  u16 bits;

  half_float() = default;
  TILE_FN explicit half_float(f32 value);
  TILE_FN explicit operator f32() const;
};

using f16 = half_float<10>;
using bf16 = half_float<7>;

template <class T> inline constexpr int bits_of = 8 * sizeof(T);

namespace arch {

constexpr u32 round_to_bf16(f32 value) {
  const auto bits = bit_cast<u32>(value);
  const bool is_nan = (bits & 0x7fffffffU) > 0x7f800000U;
  return is_nan ? (bits >> 16) | 0x40U : (bits + 0x7fffU + ((bits >> 16) & 1U)) >> 16;
}

constexpr u32 round_to_f16(f32 value) {
  const u32 sign = (bit_cast<u32>(value) >> 16) & 0x8000U;
  const u32 magnitude = bit_cast<u32>(value) & 0x7fffffffU;
  if (magnitude > 0x7f800000U) return sign | 0x7e00U;
  if (magnitude >= bit_cast<u32>(65520.0F)) return sign | 0x7c00U;
  // The last bit of 0.5 is worth 2^-24, the spacing of f16's subnormals, so the addition rounds.
  if (magnitude < bit_cast<u32>(0x1p-14F))
    return sign | (bit_cast<u32>(bit_cast<f32>(magnitude) + 0.5F) - bit_cast<u32>(0.5F));
  const u32 rebiased = magnitude - ((127U - 15U) << 23);
  return sign | ((rebiased + 0xfffU + ((rebiased >> 13) & 1U)) >> 13);
}

TILE_FN f32 widen_f16(u16 bits) {
#if defined(__HIP_DEVICE_COMPILE__)
  return static_cast<f32>(bit_cast<_Float16>(bits));
#elif defined(__CUDA_ARCH__)
  f32 value;
  asm("cvt.f32.f16 %0, %1;" : "=f"(value) : "h"(bits));
  return value;
#else
  const u32 sign = (bits & 0x8000U) << 16;
  const u32 magnitude = bits & 0x7fffU;
  const u32 normal = (magnitude << 13) + (magnitude >= 0x7c00U ? 255U - 31U : 127U - 15U) * (1U << 23);
  const auto subnormal = bit_cast<u32>(static_cast<f32>(static_cast<int>(magnitude)) * 0x1p-24F);
  return bit_cast<f32>(sign | (magnitude < 0x400U ? subnormal : normal));
#endif
}

// Two at a time, because targets have one instruction for that.
template <class Half> TILE_FN u32 narrow_pair(f32 low, f32 high) {
  constexpr bool is_f16 = std::is_same_v<Half, f16>;
#if defined(__HIP_DEVICE_COMPILE__)
  using floats = f32 __attribute__((ext_vector_type(2)));
  using halves = std::conditional_t<is_f16, _Float16, __bf16> __attribute__((ext_vector_type(2)));
  return bit_cast<u32>(__builtin_convertvector((floats{low, high}), halves));
#elif defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
  u32 pair;
  if constexpr (is_f16)
    asm("cvt.rn.f16x2.f32 %0, %1, %2;" : "=r"(pair) : "f"(high), "f"(low));
  else
    asm("cvt.rn.bf16x2.f32 %0, %1, %2;" : "=r"(pair) : "f"(high), "f"(low));
  return pair;
#else
  return is_f16 ? round_to_f16(low) | (round_to_f16(high) << 16) : round_to_bf16(low) | (round_to_bf16(high) << 16);
#endif
}

}  // namespace arch

template <int MantissaBits>
TILE_FN half_float<MantissaBits>::half_float(f32 value)
    : bits(static_cast<u16>(arch::narrow_pair<half_float>(value, 0))) {}

template <int MantissaBits> TILE_FN half_float<MantissaBits>::operator f32() const {
  if constexpr (std::is_same_v<half_float, f16>)
    return arch::widen_f16(bits);
  else
    return bit_cast<f32>(u32{bits} << 16);
}

}  // namespace tile
