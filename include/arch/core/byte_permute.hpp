#pragma once

#include <arch/core/compiler.hpp>
#include <arch/core/integers.hpp>

namespace tile::arch {

// A word of the bytes b0 to b3, lowest first, of `low` (0 to 3) and `high` (4 to 7). One instruction on every GPU.
TILE_FN u32 permute_bytes(u32 low, u32 high, u32 b0, u32 b1, u32 b2, u32 b3) {
#if defined(__HIP_DEVICE_COMPILE__)
  return __builtin_amdgcn_perm(high, low, b0 | (b1 << 8) | (b2 << 16) | (b3 << 24));
#elif defined(__CUDA_ARCH__)
  return __byte_perm(low, high, b0 | (b1 << 4) | (b2 << 8) | (b3 << 12));
#else
  const auto byte = [both = low | (u64{high} << 32)](u32 b) { return static_cast<u32>(both >> (8 * b)) & 0xffU; };
  return byte(b0) | (byte(b1) << 8) | (byte(b2) << 16) | (byte(b3) << 24);
#endif
}

}  // namespace tile::arch
