// Atomic updates of global memory. They return the value before, and order nothing else.
#pragma once

#include <arch/core/numbers.hpp>

namespace tile::arch {

template <class T, class Combine> TILE_DEVICE T atomic_update(T* to, T value, Combine combine) {
  static_assert(sizeof(T) == 4 || sizeof(T) == 8, "Atomic updates take 32- and 64-bit elements.");
  using word = std::conditional_t<sizeof(T) == 4, u32, unsigned long long>;
  word* const target = reinterpret_cast<word*>(to);
#ifdef TILE_BACKEND_CUDA
  word seen = *static_cast<volatile word*>(target);
  for (word expected = ~seen; seen != expected;) {
    expected = seen;
    seen = atomicCAS(target, expected, bit_cast<word>(combine(bit_cast<T>(expected), value)));
  }
#else
  word seen = __atomic_load_n(target, __ATOMIC_RELAXED);
  while (!__atomic_compare_exchange_n(target, &seen, bit_cast<word>(combine(bit_cast<T>(seen), value)), true,
                                      __ATOMIC_RELAXED, __ATOMIC_RELAXED)) {
  }
#endif
  return bit_cast<T>(seen);
}

template <one_of<i32, u32, f32, f64> T> TILE_DEVICE T atomic_add(T* to, T value) {
#if defined(TILE_BACKEND_CUDA)
  return atomicAdd(to, value);
#elif defined(TILE_BACKEND_HIP)
  return __hip_atomic_fetch_add(to, value, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT);
#else
  if constexpr (is_integer<T>)
    return __atomic_fetch_add(to, value, __ATOMIC_RELAXED);
  else
    return atomic_update(to, value, [](T a, T b) { return a + b; });
#endif
}

}  // namespace tile::arch
