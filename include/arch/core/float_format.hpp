// Conversions between f32 and narrower floating-point formats, in integer arithmetic that every machine does alike.
#pragma once

#include <arch/core/integers.hpp>

namespace tile::arch {

enum class special_values {
  ieee,      // the top exponent holds the infinities and NaNs
  top_nan,   // no infinity, and only the largest magnitude is NaN
  zero_nan,  // FNUZ: no infinity, and the pattern of -0 is the one NaN
  none
};

struct float_format {
  int exponent_bits = 0;
  int mantissa_bits = 0;
  special_values specials = special_values::ieee;
  bool saturates = false;  // a number too large becomes the largest finite one

  constexpr u32 bias() const { return (1U << (exponent_bits - 1)) - (specials == special_values::zero_nan ? 0 : 1); }
  constexpr u32 sign_bit() const { return 1U << (exponent_bits + mantissa_bits); }

  constexpr u32 largest() const {
    if (specials == special_values::ieee) return sign_bit() - (1U << mantissa_bits) - 1;
    return sign_bit() - (specials == special_values::top_nan ? 2 : 1);
  }

  // A format without NaN has only zero to offer.
  constexpr u32 nan() const {
    if (specials == special_values::none) return 0;
    return specials == special_values::zero_nan ? sign_bit() : sign_bit() - 1;
  }
};

inline constexpr u32 f32_sign = 0x80000000, f32_infinity = 0x7f800000, f32_nan = 0x7fc00000;

constexpr float power_of_two(int exponent) { return bit_cast<float>(static_cast<u32>(127 + exponent) << 23); }

// Drops the low bits, to nearest even.
constexpr u32 round_shift(u32 bits, int dropped) {
  return (bits + (1U << (dropped - 1)) - 1 + ((bits >> dropped) & 1U)) >> dropped;
}

// For formats with f32's exponent, in which a carry out of the mantissa is right even when it reaches infinity.
constexpr u32 round_mantissa(float value, int mantissa_bits) {
  const auto bits = bit_cast<u32>(value);
  const int dropped = 23 - mantissa_bits;
  return (bits & ~f32_sign) > f32_infinity ? (bits | f32_nan) >> dropped : round_shift(bits, dropped);
}

template <float_format Format> constexpr u32 narrow(float value) {
  constexpr int dropped = 23 - Format.mantissa_bits;
  constexpr int least_exponent = 1 - static_cast<int>(Format.bias());
  // The last bit of this number is worth one subnormal step, so adding it rounds.
  constexpr float rounder = power_of_two(least_exponent + dropped);
  const u32 magnitude = bit_cast<u32>(value) & ~f32_sign;
  if (magnitude > f32_infinity) return Format.nan();

  const u32 rounded = magnitude < bit_cast<u32>(power_of_two(least_exponent))
                          ? bit_cast<u32>(bit_cast<float>(magnitude) + rounder) - bit_cast<u32>(float{rounder})
                          : round_shift(magnitude - ((127 - Format.bias()) << 23), dropped);
  const bool may_be_infinite =
      Format.specials == special_values::ieee && (!Format.saturates || magnitude == f32_infinity);
  const u32 bits = lesser(rounded, Format.largest() + (may_be_infinite ? 1 : 0));
  const bool negative = bit_cast<u32>(value) != magnitude && (bits != 0 || Format.specials != special_values::zero_nan);
  return bits | (negative ? Format.sign_bit() : 0);
}

template <float_format Format> constexpr float widen(u32 bits) {
  constexpr int dropped = 23 - Format.mantissa_bits;
  constexpr float subnormal_step = power_of_two(1 - static_cast<int>(Format.bias()) - Format.mantissa_bits);
  const u32 magnitude = bits & (Format.sign_bit() - 1);
  if (Format.specials == special_values::zero_nan && bits == Format.nan()) return bit_cast<float>(u32{f32_nan});
  // Masks rather than branches, which real data would mispredict.
  const auto subnormal = bit_cast<u32>(static_cast<float>(static_cast<int>(magnitude)) * subnormal_step);
  const u32 normal =
      ((magnitude << dropped) + ((127 - Format.bias()) << 23)) | (magnitude > Format.largest() ? f32_infinity : 0);
  const u32 is_subnormal = magnitude < (1U << Format.mantissa_bits) ? ~0U : 0;
  return bit_cast<float>((subnormal & is_subnormal) | (normal & ~is_subnormal) | (bits / Format.sign_bit() << 31));
}

}  // namespace tile::arch
