// The one __global__ function. A program is an object with a target_type, `threads`, `lds_bytes` and operator().
#pragma once

#include <arch/core/compiler.hpp>

namespace tile::arch {

// Every compiler pass instantiates every target's entry, but only the target's own pass gives it a body. The others
// allow one thread, which is how the host learns that the code it would run is empty.
template <class Program>
inline constexpr int thread_limit = Program::target_type::is_compiling() ? Program::threads : 1;

#ifdef TILE_BACKEND_CUDA
template <class Program>
__global__ __launch_bounds__(thread_limit<Program>, 1) void entry(const __grid_constant__ Program program) {
  if constexpr (Program::target_type::is_compiling()) program();
}
#elif defined(TILE_BACKEND_HIP)
template <class Program>
__attribute__((global, amdgpu_flat_work_group_size(1, thread_limit<Program>))) void entry(const Program program) {
  if constexpr (Program::target_type::is_compiling()) program();
}
#endif

}  // namespace tile::arch
