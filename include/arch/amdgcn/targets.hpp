#pragma once

#include <arch/amdgcn/memory.hpp>
#include <arch/amdgcn/mfma.hpp>
#include <arch/amdgcn/scheduling.hpp>
#include <arch/amdgcn/wmma_gfx11.hpp>
#include <arch/amdgcn/wmma_gfx12.hpp>
#include <arch/core/target.hpp>

namespace tile::arch {

template <class Self, arch::family Family> struct amdgcn_target : amdgcn_memory<Family>, amdgcn_scheduling<Family> {
  static constexpr arch::family family = Family;
  static constexpr bool is_cdna = Family <= arch::family::cdna4;
  static constexpr int wave_size = is_cdna ? 64 : 32;

  template <class A, class B, class C, int M, int N, int K, class Flags = default_flags>
  using mma = amdgcn_mma<A, B, C, M, N, K, Flags, Self>;

  static constexpr bool runs_on(std::string_view processor) { return processor.starts_with(Self::processor_prefix); }

  // Whether this compiler pass makes code for the target.
  static constexpr bool is_compiling() {
#ifdef __HIP_DEVICE_COMPILE__
    return runs_on(__amdgcn_processor__);
#else
    return false;
#endif
  }

  TILE_DEVICE static u32 thread_index() { return __builtin_amdgcn_workitem_id_x(); }
  TILE_DEVICE static u32 block_index() { return __builtin_amdgcn_workgroup_id_x(); }

  // Moves a value that is the same in all lanes to a scalar register.
  TILE_DEVICE static u32 uniform(u32 value) { return __builtin_amdgcn_readfirstlane(value); }

  // The value of the lane whose index differs from this one's by Mask.
  template <u32 Mask> TILE_DEVICE static u32 shuffle_xor(u32 value) {
    if constexpr (!is_cdna && Mask == 16)
      return __builtin_amdgcn_permlanex16(value, value, 0x76543210, 0xfedcba98, true, false);
    else
      return __builtin_amdgcn_ds_bpermute(static_cast<int>((lane_index<Self>() ^ Mask) * 4), static_cast<int>(value));
  }
};

}  // namespace tile::arch

namespace tile {

struct gfx908 : arch::amdgcn_target<gfx908, arch::family::cdna1> {
  static constexpr std::string_view name = "gfx908", processor_prefix = name;
  using shapes = arch::mfma_shapes;
};

struct gfx90a : arch::amdgcn_target<gfx90a, arch::family::cdna2> {
  static constexpr std::string_view name = "gfx90a", processor_prefix = name;
  using shapes = arch::mfma_shapes;
};

struct gfx942 : arch::amdgcn_target<gfx942, arch::family::cdna3> {
  static constexpr std::string_view name = "gfx942", processor_prefix = name;
  using shapes = arch::mfma_shapes;
};

struct gfx950 : arch::amdgcn_target<gfx950, arch::family::cdna4> {
  static constexpr std::string_view name = "gfx950", processor_prefix = name;
  using shapes = arch::mfma_shapes;
};

// Stands for all of RDNA3 and RDNA3.5.
struct gfx1100 : arch::amdgcn_target<gfx1100, arch::family::rdna3> {
  static constexpr std::string_view name = "gfx1100", processor_prefix = "gfx11";
  using shapes = arch::wmma_gfx11_shapes;
};

// Stands for all of RDNA4.
struct gfx1201 : arch::amdgcn_target<gfx1201, arch::family::rdna4> {
  static constexpr std::string_view name = "gfx1201", processor_prefix = "gfx120";
  using shapes = arch::wmma_gfx12_shapes;
};

}  // namespace tile

#define TILE_KNOWN_TARGETS gfx942, gfx908, gfx90a, gfx950, gfx1100, gfx1201
