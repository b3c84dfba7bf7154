// Widens numbers of 4 and 8 bits, two at a time.
#pragma once

#include <arch/core/pair_arithmetic.hpp>

namespace tile::arch {

// (word & mask) ^ flips. Given two constants, ptxas would make two instructions of it.
TILE_FN u32 mask_and_flip(u32 word, u32 mask, u32 flips) {
#ifdef __CUDA_ARCH__
  asm("lop3.b32 %0, %0, %1, %2, 0x6a;" : "+r"(word) : "r"(mask), "r"(flips));
  return word;
#else
  return (word & mask) ^ flips;
#endif
}

// The two signed 4-bit integers in one byte of a word. Each is set, plus 8, into the mantissa of the power of two whose
// last bit is worth 1, and that number is then taken away.
template <class Half> TILE_FN u32 widen_nibbles(u32 word, u32 byte) {
#ifndef __CUDA_ARCH__
  if constexpr (std::is_same_v<Half, bf16>) {  // there is no packed arithmetic to do that with
    const auto bits = [&](u32 i) {
      return bit_cast<u32>(static_cast<f32>(static_cast<i32>(word << (28 - 4 * i)) >> 28));
    };
    return (bits(2 * byte) >> 16) | (bits(2 * byte + 1) & 0xffff0000U);
  }
#endif
  constexpr bool is_f16 = std::is_same_v<Half, f16>;
  constexpr u32 offset = is_f16 ? 0x64086408U : 0x43084308U;  // 1024 + 8, 128 + 8
  constexpr u32 one = is_f16 ? 0x3c003c00U : 0x3f803f80U;
  const u32 nibbles = permute_bytes(word, word >> 4, byte, byte, 4 + byte, 4 + byte);
  return fma_pairs<Half>(mask_and_flip(nibbles, 0x000f000fU, offset), one, offset | 0x80008000U);
}

// With their bits moved into an f16's, these need only a power of two. e5m2fnuz has numbers where f16 has NaNs.
template <class T>
concept widens_through_f16 = one_of<T, e4m3, e5m2, e4m3fnuz, e2m1>;

struct float_pair {
  f32 low, high;
};

// What the f16s of moved_to_f16 are too small by.
template <class T> inline constexpr int exponent_gap = 15 - static_cast<int>(T::format.bias());

// Values 2 * pair and 2 * pair + 1 of a word.
template <widens_through_f16 T> TILE_FN u32 moved_to_f16(u32 word, u32 pair) {
  constexpr float_format format = T::format;
  constexpr u32 both = 0x10001;
  constexpr u32 signs = 0x8000 * both;
  constexpr u32 step = 1U << (16 - bits_of<T>);  // of a value at the top of a half
  constexpr int shift = 5 - format.exponent_bits;
  const u32 on_top = bits_of<T> == 8 ? permute_bytes(word, word, 2 * pair, 2 * pair, 2 * pair + 1, 2 * pair + 1)
                                     : permute_bytes(word << 4, word, pair, pair, 4 + pair, 4 + pair);
  const u32 magnitudes = on_top & ((0x8000 - step) * both);
  u32 halves = (on_top & signs) | (magnitudes >> shift);
  if constexpr (format.specials == special_values::top_nan) {
    halves |= ((magnitudes >> shift) + (step >> shift) * both) & (0x4000 * both);  // only all ones carry
  } else if constexpr (format.specials == special_values::zero_nan) {
    const u32 nans = on_top & signs & ~(magnitudes + (0x8000 - step) * both);
    halves |= nans - (nans >> 6);
  }
  return halves;
}

template <widens_through_f16 T> TILE_FN u32 widen_to_f16(u32 word, u32 pair) {
  return multiply_pairs<f16>(moved_to_f16<T>(word, pair), ((15U + exponent_gap<T>) << 10) * 0x10001);
}

template <widens_through_f16 T> TILE_FN float_pair widen_floats(u32 word, u32 pair) {
  constexpr f32 scale = power_of_two(exponent_gap<T>);
  const u32 halves = moved_to_f16<T>(word, pair);
  return {widen_f16(static_cast<u16>(halves)) * scale, widen_f16(static_cast<u16>(halves >> 16)) * scale};
}

}  // namespace tile::arch
