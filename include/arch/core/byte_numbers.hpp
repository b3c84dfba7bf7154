// Rounds f32 to numbers of one byte, four to a register.
#pragma once

#include <arch/core/byte_permute.hpp>
#include <arch/core/scalar_math.hpp>

namespace tile::arch {

// The low byte is the nearest number, held to the type's range. An integer stays within -127 to 127, and NaN gives 0.
template <class T> TILE_FN u32 nearest_byte(f32 value) {
  if constexpr (std::is_same_v<T, i8>)  // the last bit of 1.5 * 2^23 is worth 1, so adding it rounds
    return bit_cast<u32>((value == value ? max(min(value, 127), -127) : 0) + 0x1.8p23F);
  else
    return T(value).bits;
}

// In the low half.
template <class T> TILE_FN u32 nearest_bytes(f32 low, f32 high) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 890
  if constexpr (std::is_same_v<T, e4m3>) {
    u16 pair;
    asm("cvt.rn.satfinite.e4m3x2.f32 %0, %1, %2;" : "=h"(pair) : "f"(high), "f"(low));
    return pair;
  } else
#endif
    return permute_bytes(nearest_byte<T>(low), nearest_byte<T>(high), 0, 4, 0, 4);
}

template <class T> TILE_FN u32 nearest_bytes(f32 a, f32 b, f32 c, f32 d) {
  return permute_bytes(nearest_bytes<T>(a, b), nearest_bytes<T>(c, d), 0, 1, 4, 5);
}

}  // namespace tile::arch
