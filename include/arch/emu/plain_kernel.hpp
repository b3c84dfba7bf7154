// The keywords and variables of HIP and CUDA, so that a plain __global__ function compiles as C++ and runs emulated.
#pragma once

#include <arch/emu/builtins.hpp>

struct dim3 {
  unsigned x, y, z;

  // NOLINTNEXTLINE(google-explicit-constructor)
  constexpr dim3(unsigned width = 1, unsigned height = 1, unsigned depth = 1) : x(width), y(height), z(depth) {}
};

namespace tile::emu {

// Of the launch that this host thread works on.
inline thread_local dim3 grid_size, block_size;

inline dim3 index_in(dim3 size, u32 index) {
  return {index % size.x, index / size.x % size.y, index / size.x / size.y};
}

}  // namespace tile::emu

// NOLINTBEGIN(bugprone-reserved-identifier)
#define __global__
#define __device__
#define __host__
#define __forceinline__ inline
#define __launch_bounds__(...)
#define __align__(bytes) __attribute__((aligned(bytes)))
// A host thread runs one workgroup at a time.
#define __shared__ thread_local

#define gridDim (dim3(::tile::emu::grid_size))
#define blockDim (dim3(::tile::emu::block_size))
#define blockIdx (::tile::emu::index_in(gridDim, ::tile::emu::workgroup::active().index()))
#define threadIdx (::tile::emu::index_in(blockDim, ::tile::emu::workgroup::active().thread()))
#define warpSize (::tile::emu::workgroup::active().shape().wave_size)

inline void __syncthreads(tile::call_site site = {}) {
  TILE_TRACE(site);
  tile::arch::s_wait_dscnt();
  tile::arch::__builtin_amdgcn_s_barrier();
}

inline void __syncwarp(tile::call_site site = {}) {
  TILE_TRACE(site);
  tile::arch::__builtin_amdgcn_wave_barrier();
}
// NOLINTEND(bugprone-reserved-identifier)
