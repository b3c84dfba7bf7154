#pragma once

#include <arch/amdgcn/memory.hpp>
#include <arch/amdgcn/mfma.hpp>
#include <arch/amdgcn/wmma_gfx11.hpp>
#include <arch/amdgcn/wmma_gfx12.hpp>
#include <arch/core/target.hpp>

namespace tile::arch {

template <class Self, arch::family Family> struct amdgcn_target {
  static constexpr arch::family family = Family;
  static constexpr bool is_cdna = Family <= arch::family::cdna4;
  static constexpr int wave_size = is_cdna ? 64 : 32;
  static constexpr int lds_bytes = Family == arch::family::cdna4 ? 163840 : 65536;
  // amdhsa runs kernels in unaligned access mode, so a wide access may start at any byte.
  static constexpr bool needs_aligned_vectors = false;
  static constexpr bool has_matrix_lds_load = false, has_matrix_lds_store = false;

  template <class A, class B, class C, int M, int N, int K, class Flags = default_flags>
  using mma = amdgcn_mma<A, B, C, M, N, K, Flags, Self>;

  using reader = buffer_reader<is_cdna ? 0x00020000 : 0x31004000>;

  static constexpr bool runs_on(std::string_view processor) { return processor.starts_with(Self::processor_prefix); }

  // Whether this compiler pass makes code for the target.
  static constexpr bool is_compiling() {
#ifdef __HIP_DEVICE_COMPILE__
    return runs_on(__amdgcn_processor__);
#else
    return false;
#endif
  }

  // Measured by AMD's SHARK team on gfx942, gfx950, gfx1100 and gfx1201; older CDNA is assumed to be like gfx942.
  static constexpr lds_phase lds_read_phase(int bytes) {
    if (Family == arch::family::cdna4)
      return bytes == 16 ? lds_phase{{1, 2, 12, 20}, 64} : consecutive_phase(bytes, 64);
    return bytes == 16 && Family != arch::family::rdna4 ? lds_phase{{1, 2, 20}} : consecutive_phase(bytes);
  }
  static constexpr lds_phase lds_write_phase(int bytes) { return consecutive_phase(bytes); }

  TILE_DEVICE static u32 thread_index() { return __builtin_amdgcn_workitem_id_x(); }
  TILE_DEVICE static u32 block_index() { return __builtin_amdgcn_workgroup_id_x(); }

  // The fences cover LDS only, so that global loads stay in flight across the barrier.
  TILE_DEVICE static void sync_block() {
    __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup", "local");
    __builtin_amdgcn_s_barrier();
    __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup", "local");
  }

  TILE_DEVICE static void sync_wave() {
    __builtin_amdgcn_fence(__ATOMIC_RELEASE, "wavefront", "local");
    __builtin_amdgcn_wave_barrier();
    __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "wavefront", "local");
  }

  // Moves a value that is the same in all lanes to a scalar register.
  TILE_DEVICE static u32 uniform(u32 value) { return __builtin_amdgcn_readfirstlane(value); }

  // The value of the lane whose index differs from this one's by Mask.
  template <u32 Mask> TILE_DEVICE static u32 shuffle_xor(u32 value) {
    if constexpr (!is_cdna && Mask == 16)
      return __builtin_amdgcn_permlanex16(value, value, 0x76543210, 0xfedcba98, true, false);
    else
      return __builtin_amdgcn_ds_bpermute(static_cast<int>((lane_index<Self>() ^ Mask) * 4), static_cast<int>(value));
  }

  template <class Vector> TILE_DEVICE static Vector lds_load(u32 address) {
    Vector value;
    ds_read<Vector::bytes>(address, value.words);
    return value;
  }

  template <class Vector> TILE_DEVICE static void lds_store(u32 address, const Vector& value) {
    ds_write<Vector::bytes>(address, value.words);
  }

  template <class Vector> TILE_DEVICE static Vector global_load(const void* from) {
    Vector value{};
    __builtin_memcpy(value.words, from, Vector::bytes);
    return value;
  }

  template <class Vector> TILE_DEVICE static void global_store(void* to, const Vector& value) {
    __builtin_memcpy(to, value.words, Vector::bytes);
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
