// Fragments name no target, so they take the one that is being compiled.
#pragma once

#include <arch/core/lane_mma.hpp>
#include <arch/core/this_lane.hpp>
#include <tile/core/targets.hpp>

namespace tile::wmma {
namespace detail {

template <class First, class... Others> struct first_of : std::type_identity<First> {};

#ifdef TILE_BACKEND_CUDA
using any_wave32 = sm_80;
#else
using any_wave32 = gfx1030;
#endif

// The host's pass must accept whatever one of the GPUs' passes does.
struct host_pass : any_wave32 {
  template <class A, class B, class C, int M, int N, int K, class Flags = arch::default_flags>
  using mma = std::conditional_t<one_of<C, sum_type<A>>, arch::lane_mma<A, B, C>, arch::missing_instruction<host_pass>>;
  using shapes = arch::lane_mma_shapes;
};

}  // namespace detail

// A GPU that Wavetile does not know. It supports nothing.
struct unknown_target : detail::any_wave32 {
  static constexpr std::string_view name = "unknown";
  using shapes = arch::mma_shapes<>;
};

namespace detail {

template <class... Targets> struct being_compiled : std::conditional<arch::is_host_pass, host_pass, unknown_target> {};
template <class First, class... Others>
struct being_compiled<First, Others...>
    : std::conditional_t<First::is_compiling(), std::type_identity<First>, being_compiled<Others...>> {};

// A target as plain kernels use it. Their blocks have any shape, so a lane's index is not that of its thread along x.
template <class Target> struct in_any_block : Target {
  TILE_DEVICE static u32 thread_index() { return arch::lane_in_wave<Target::wave_size>(); }

#ifdef TILE_BACKEND_CUDA
  // A fragment's pointer may lead to LDS.
  template <class Vector> TILE_DEVICE static void global_store(void* to, const Vector& value) {
    if (Target::is_in_lds(to))
      arch::store_aligned(to, value);
    else
      Target::global_store(to, value);
  }
#endif
};

}  // namespace detail

#if !defined(TILE_BACKEND_EMULATOR)
using target = detail::being_compiled<TILE_ALL_TARGETS>::type;
#elif defined(TILE_WMMA_TARGET)
using target = TILE_WMMA_TARGET;
#else
using target = detail::first_of<TILE_TARGETS>::type;
#endif

}  // namespace tile::wmma
