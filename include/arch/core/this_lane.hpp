// What a kernel can learn about itself whatever the shape of its block.
#pragma once

#include <arch/core/compiler.hpp>
#include <arch/core/integers.hpp>

namespace tile::arch {

// The compiler's pass over a GPU program's host code, which checks kernels but makes no code for them.
#if defined(TILE_BACKEND_EMULATOR) || defined(__HIP_DEVICE_COMPILE__) || defined(__CUDA_ARCH__)
inline constexpr bool is_host_pass = false;
#else
inline constexpr bool is_host_pass = true;
#endif

#if defined(TILE_BACKEND_HIP)
template <int WaveSize> TILE_DEVICE u32 lane_in_wave() {
  const u32 in_lower_half = __builtin_amdgcn_mbcnt_lo(~0U, 0);
  return WaveSize == 32 ? in_lower_half : __builtin_amdgcn_mbcnt_hi(~0U, in_lower_half);
}
#elif defined(TILE_BACKEND_CUDA)
template <int WaveSize> TILE_DEVICE u32 lane_in_wave() {
  u32 lane;
  asm("mov.u32 %0, %%laneid;" : "=r"(lane));
  return lane;
}
#else
template <int WaveSize> u32 lane_in_wave();  // defined by the emulator
#endif

}  // namespace tile::arch
