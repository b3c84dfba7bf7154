// Number types that behave alike on the host and on every target. They only store: arithmetic is done in f32 or i32.
// Conversions round to nearest even.
#pragma once

#include <arch/core/compiler.hpp>
#include <arch/core/float_format.hpp>
#include <type_traits>

namespace tile {

using f32 = float;
using f64 = double;

// A 16-bit IEEE-style number.
template <int MantissaBits> struct half_float {
  u16 bits;

  half_float() = default;
  TILE_FN explicit half_float(f32 value);
  TILE_FN explicit operator f32() const;
};

using f16 = half_float<10>;
using bf16 = half_float<7>;

// f32's range and size with f16's precision. Instructions ignore the low 13 bits, and so does the conversion.
struct tf32 {
  u32 bits;

  tf32() = default;
  constexpr explicit tf32(f32 value) : bits(arch::round_mantissa(value, 10) << 13) {}
  constexpr explicit operator f32() const { return bit_cast<f32>(bits >> 13 << 13); }
};

using xf32 = tf32;  // AMD's name

// A float of 8 bits or fewer. With so little range, a number too large saturates.
template <int ExponentBits, int MantissaBits, arch::special_values Specials> struct small_float {
  static constexpr arch::float_format format{ExponentBits, MantissaBits, Specials, true};

  u8 bits;

  small_float() = default;
  constexpr explicit small_float(f32 value) : bits(static_cast<u8>(arch::narrow<format>(value))) {}
  constexpr explicit operator f32() const { return arch::widen<format>(bits); }
};

// The Open Compute formats, and gfx942's, in which the same bits are worth half as much.
using e4m3 = small_float<4, 3, arch::special_values::top_nan>;
using e5m2 = small_float<5, 2, arch::special_values::ieee>;
using e2m1 = small_float<2, 1, arch::special_values::none>;
using e4m3fnuz = small_float<4, 3, arch::special_values::zero_nan>;
using e5m2fnuz = small_float<5, 2, arch::special_values::zero_nan>;

// The scale of a block: 2^(bits - 127), or NaN. It has no sign and no zero, so it takes the nearest to a magnitude.
struct e8m0 {
  static constexpr u32 nan = 255;

  u8 bits;

  e8m0() = default;
  constexpr explicit e8m0(f32 value) : bits(static_cast<u8>(nearest(bit_cast<u32>(value) & ~arch::f32_sign))) {}
  constexpr explicit operator f32() const {
    return bits == 0 ? 0x1p-127F : bit_cast<f32>(bits == nan ? arch::f32_nan : u32{bits} << 23);
  }

 private:
  static constexpr u32 nearest(u32 magnitude) {
    if (magnitude > arch::f32_infinity) return nan;
    return magnitude <= bit_cast<u32>(0x1.8p-127F) ? 0 : lesser(arch::round_shift(magnitude, 23), nan - 1);
  }
};

// A 4-bit integer. It wraps, as the built-in ones do.
template <bool Signed> struct nibble {
  u8 bits;

  nibble() = default;
  template <class T>
    requires std::is_arithmetic_v<T>
  constexpr explicit nibble(T value) : bits(static_cast<u8>(static_cast<i32>(value) & 15)) {}

  template <class T>
    requires std::is_arithmetic_v<T>
  constexpr explicit operator T() const {
    return static_cast<T>(Signed ? (bits ^ 8) - 8 : bits);
  }
};

using i4 = nibble<true>;
using u4 = nibble<false>;

// How 4-bit numbers lie in memory: two in a byte, the even one in the low half.
template <class T> struct packed {
  u8 bits;

  packed() = default;
  constexpr packed(T even, T odd) : bits(static_cast<u8>(even.bits | (odd.bits << 4))) {}
  constexpr T operator[](int i) const { return bit_cast<T>(static_cast<u8>((bits >> (4 * i)) & 15)); }
};

template <class T, class... Choices>
concept one_of = (std::is_same_v<T, Choices> || ...);

template <class T> inline constexpr int bits_of = one_of<T, e2m1, i4, u4> ? 4 : 8 * sizeof(T);
template <class T> inline constexpr bool is_integer = std::is_integral_v<T> || one_of<T, i4, u4>;
template <class T> inline constexpr bool is_signed_integer = one_of<T, i4, i8, i32>;

// The type in which products of T are summed at full precision.
template <class T>
using sum_type = std::conditional_t<is_integer<T>, i32, std::conditional_t<std::is_same_v<T, f64>, f64, f32>>;

// Converts between any two number types.
template <class To, class From> TILE_FN To number_cast(From value) {
  if constexpr (std::is_same_v<To, From>)
    return value;
  else
    return static_cast<To>(static_cast<std::conditional_t<std::is_arithmetic_v<From>, From, sum_type<From>>>(value));
}

namespace arch {

inline constexpr float_format f16_format{.exponent_bits = 5, .mantissa_bits = 10};

TILE_FN f32 widen_f16(u16 bits) {
#if defined(__HIP_DEVICE_COMPILE__)
  return static_cast<f32>(bit_cast<_Float16>(bits));
#elif defined(__CUDA_ARCH__)
  f32 value;
  asm("cvt.f32.f16 %0, %1;" : "=f"(value) : "h"(bits));
  return value;
#else
  return widen<f16_format>(bits);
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
  if constexpr (is_f16)
    return narrow<f16_format>(low) | (narrow<f16_format>(high) << 16);
  else
    return round_mantissa(low, 7) | (round_mantissa(high, 7) << 16);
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
