#pragma once

#include <arch/amdgcn/dot_products.hpp>
#include <arch/amdgcn/memory.hpp>
#include <arch/amdgcn/mfma.hpp>
#include <arch/amdgcn/scheduling.hpp>
#include <arch/amdgcn/wmma_gfx11.hpp>
#include <arch/amdgcn/wmma_gfx12.hpp>
#include <arch/amdgcn/wmma_gfx1250.hpp>
#include <arch/core/target.hpp>
#include <arch/core/this_lane.hpp>

namespace tile::arch {

template <class Self, arch::family Family, int WaveSize = Family <= arch::family::cdna4 ? 64 : 32>
struct amdgcn_target : amdgcn_memory<Family>, amdgcn_scheduling<Family> {
  static constexpr arch::family family = Family;
  static constexpr bool is_cdna = Family <= arch::family::cdna4;
  static constexpr int wave_size = WaveSize;

  template <class A, class B, class C, int M, int N, int K, class Flags = default_flags>
  using mma = amdgcn_mma<A, B, C, M, N, K, Flags, Self>;

  static constexpr bool runs_on(std::string_view processor) { return processor.starts_with(Self::processor_prefix); }

  // Whether this compiler pass makes code for the target.
  static constexpr bool is_compiling() {
#if !defined(__HIP_DEVICE_COMPILE__)
    return false;
#elif defined(__AMDGCN_WAVEFRONT_SIZE__)
    return runs_on(__amdgcn_processor__) && WaveSize == __AMDGCN_WAVEFRONT_SIZE__;
#else
    // clang 22 has no macro for the wave size, but offers this builtin only in wave32.
    return runs_on(__amdgcn_processor__) && (WaveSize == 32) == (__has_builtin(__builtin_amdgcn_ballot_w32) != 0);
#endif
  }

  TILE_DEVICE static u32 thread_index() { return __builtin_amdgcn_workitem_id_x(); }
  TILE_DEVICE static u32 block_index() { return __builtin_amdgcn_workgroup_id_x(); }

  // Moves a value that is the same in all lanes to a scalar register.
  TILE_DEVICE static u32 uniform(u32 value, call_site site = {}) {
    TILE_TRACE(site);
    return __builtin_amdgcn_readfirstlane(value);
  }

  TILE_DEVICE static bool in_any_lane(bool value, call_site site = {}) {
    TILE_TRACE(site);
    return __builtin_amdgcn_ballot_w64(value) != 0;
  }

  // The value of the lane whose index differs from this one's by Mask.
  template <u32 Mask> TILE_DEVICE static u32 shuffle_xor(u32 value, call_site site = {}) {
    TILE_TRACE(site);
    if constexpr (!is_cdna && Mask == 16)
      return __builtin_amdgcn_permlanex16(value, value, 0x76543210, 0xfedcba98, true, false);
    else if constexpr (!is_cdna && Mask == 32)  // gfx11's ds_bpermute stays within each half of a wave64
      return __builtin_amdgcn_permlane64(bits(vector<u32, Mask / 32>{{value}}));
    else
      return __builtin_amdgcn_ds_bpermute(static_cast<int>((lane_in_wave<WaveSize>() ^ Mask) * 4),
                                          static_cast<int>(value));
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

// Stands for all of RDNA2.
struct gfx1030 : arch::amdgcn_target<gfx1030, arch::family::rdna2> {
  static constexpr std::string_view name = "gfx1030", processor_prefix = "gfx103";
  using shapes = arch::lane_mma_shapes;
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

struct gfx1250 : arch::amdgcn_target<gfx1250, arch::family::gfx125> {
  static constexpr std::string_view name = "gfx1250", processor_prefix = name;
  static constexpr int lds_bytes = 327680;
  using shapes = arch::wmma_gfx1250_shapes;
  // A descriptor has no flags, and keeps the low seven bits of its size above the address.
  using reader = arch::buffer_reader<0, 128>;
};

// The same GPUs, in code that is compiled with -mwavefrontsize64.
struct gfx1100_w64 : arch::amdgcn_target<gfx1100_w64, arch::family::rdna3, 64> {
  static constexpr std::string_view name = "gfx1100_w64", processor_prefix = gfx1100::processor_prefix;
  using shapes = gfx1100::shapes;
};

struct gfx1201_w64 : arch::amdgcn_target<gfx1201_w64, arch::family::rdna4, 64> {
  static constexpr std::string_view name = "gfx1201_w64", processor_prefix = gfx1201::processor_prefix;
  static constexpr int transposing_load_lanes = 0;  // only wave32's form is wrapped
  using shapes = gfx1201::shapes;
};

}  // namespace tile

// The targets that are built unless others are named, and all that exist.
#define TILE_KNOWN_TARGETS gfx942, gfx908, gfx90a, gfx950, gfx1100, gfx1201
#define TILE_ALL_TARGETS TILE_KNOWN_TARGETS, gfx1030, gfx1250, gfx1100_w64, gfx1201_w64
