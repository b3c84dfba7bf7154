// Lets plain kernels build with a current clang and the headers of HIP 5, without its device libraries.
#pragma once

#ifndef __HIP_PLATFORM_AMD__
#define __HIP_PLATFORM_AMD__
#endif

#ifndef __AMDGCN_WAVEFRONT_SIZE
#if defined(__HIP_DEVICE_COMPILE__) && __has_builtin(__builtin_amdgcn_ballot_w32)
#define __AMDGCN_WAVEFRONT_SIZE 32
#else
#define __AMDGCN_WAVEFRONT_SIZE 64
#endif
#endif

#include <stdint.h>
#include <sys/types.h>
// The header below uses the types of those above.
#include <hip/amd_detail/device_library_decls.h>

#define TILE_DEVICE_LIBRARY extern "C" __attribute__((device, always_inline)) inline
#define TILE_BY_AXIS(NAME, BUILTIN)                     \
  TILE_DEVICE_LIBRARY __SIZE_TYPE__ NAME(unsigned axis) { \
    return axis == 0 ? BUILTIN##_x() : axis == 1 ? BUILTIN##_y() : BUILTIN##_z(); \
  }

TILE_BY_AXIS(__ockl_get_local_id, __builtin_amdgcn_workitem_id)
TILE_BY_AXIS(__ockl_get_group_id, __builtin_amdgcn_workgroup_id)
TILE_BY_AXIS(__ockl_get_local_size, __builtin_amdgcn_workgroup_size)
TILE_BY_AXIS(__ockl_get_global_size, __builtin_amdgcn_grid_size)

TILE_DEVICE_LIBRARY __SIZE_TYPE__ __ockl_get_num_groups(unsigned axis) {
  return static_cast<unsigned>(__ockl_get_global_size(axis)) / static_cast<unsigned>(__ockl_get_local_size(axis));
}

// Every order is served by the strongest.
TILE_DEVICE_LIBRARY void __atomic_work_item_fence(unsigned /*flags*/, __memory_order /*order*/, __memory_scope scope) {
  if (scope == __memory_scope_work_group)
    __builtin_amdgcn_fence(__ATOMIC_SEQ_CST, "workgroup");
  else
    __builtin_amdgcn_fence(__ATOMIC_SEQ_CST, "");
}

#undef TILE_BY_AXIS
#undef TILE_DEVICE_LIBRARY
