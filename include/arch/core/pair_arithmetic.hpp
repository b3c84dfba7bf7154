// Arithmetic on the two 16-bit floats of a register.
#pragma once

#include <arch/core/byte_permute.hpp>
#include <arch/core/vector.hpp>

namespace tile::arch {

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
  return narrow_pair<Half>(value(a, 0) * value(b, 0) + value(c, 0), value(a, 1) * value(b, 1) + value(c, 1));
#endif
}

template <class Half> TILE_FN u32 multiply_pairs(u32 a, u32 b) { return fma_pairs<Half>(a, b, 0x80008000U); }

// Like narrow_pair, but a tie may go away from zero, and a NaN whose payload is nearly all ones may be lost. Before
// gfx950 AMD has no conversion to bf16, and rounding exactly takes over three times the instructions.
template <class Half> TILE_FN u32 narrow_pair_quickly(f32 low, f32 high) {
#if !defined(__CUDA_ARCH__) && !defined(__gfx950__)
  if constexpr (std::is_same_v<Half, bf16>)
    return permute_bytes(bit_cast<u32>(low) + 0x8000, bit_cast<u32>(high) + 0x8000, 2, 3, 6, 7);
#endif
  return narrow_pair<Half>(low, high);
}

// The two signed 4-bit integers in one byte of a word. Each is set, plus 8, into the mantissa of the power of two whose
// last bit is worth 1, and that number is then taken away.
template <class Half> TILE_FN u32 widen_nibbles(u32 word, u32 byte) {
  constexpr bool is_f16 = std::is_same_v<Half, f16>;
  constexpr u32 offset = is_f16 ? 0x64086408U : 0x43084308U;  // 1024 + 8, 128 + 8
  constexpr u32 one = is_f16 ? 0x3c003c00U : 0x3f803f80U;
  const u32 nibbles = permute_bytes(word, word >> 4, byte, byte, 4 + byte, 4 + byte) & 0x000f000fU;
  return fma_pairs<Half>(nibbles ^ offset, one, offset | 0x80008000U);
}

}  // namespace tile::arch
