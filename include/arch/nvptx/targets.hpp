#pragma once

#include <arch/core/target.hpp>
#include <arch/nvptx/memory.hpp>
#include <arch/nvptx/mma_sync.hpp>

namespace tile::arch {

template <class Self> struct nvptx_target {
  static constexpr int wave_size = 32;
  static constexpr bool needs_aligned_vectors = true;
  static constexpr bool has_matrix_lds_load = true;

  template <class A, class B, class C, int M, int N, int K, class Flags = default_flags>
  using mma = nvptx_mma<A, B, C, M, N, K, Flags, Self>;
  using shapes = mma_sync_shapes;
  using reader = predicated_reader;

  static constexpr lds_phase lds_read_phase(int bytes) { return consecutive_phase(bytes); }
  static constexpr lds_phase lds_write_phase(int bytes) { return consecutive_phase(bytes); }

  TILE_DEVICE static u32 thread_index() { return threadIdx.x; }
  TILE_DEVICE static u32 block_index() { return blockIdx.x; }
  TILE_DEVICE static void sync_block() { __syncthreads(); }
  TILE_DEVICE static void sync_wave() { __syncwarp(); }

  // Tells the compiler that a value is the same in all lanes.
  TILE_DEVICE static u32 uniform(u32 value) { return __shfl_sync(~0U, value, 0); }

  template <u32 Mask> TILE_DEVICE static u32 shuffle_xor(u32 value) { return __shfl_xor_sync(~0U, value, Mask); }

  template <class Vector> TILE_DEVICE static Vector lds_load(u32 address) {
    return load_aligned<Vector>(shared_memory + address);
  }
  template <class Vector> TILE_DEVICE static void lds_store(u32 address, const Vector& value) {
    store_aligned(shared_memory + address, value);
  }
  template <class Vector> TILE_DEVICE static Vector lds_load_matrices(u32 address) {
    Vector value;
    load_matrices(shared_address(address), value.words);
    return value;
  }
  template <class Vector> TILE_DEVICE static void lds_store_matrices(u32 address, const Vector& value) {
    store_matrices(shared_address(address), value.words);
  }

  template <class Vector> TILE_DEVICE static Vector global_load(const void* from) { return load_aligned<Vector>(from); }
  template <class Vector> TILE_DEVICE static void global_store(void* to, const Vector& value) {
    store_aligned(to, value);
  }
};

}  // namespace tile::arch

namespace tile {

// Ampere's instructions, which every later GPU also has.
struct sm_80 : arch::nvptx_target<sm_80> {
  static constexpr std::string_view name = "sm_80";
  static constexpr int lds_bytes = 99 * 1024;  // the least among them: sm_86, sm_89 and sm_120
  static constexpr bool has_matrix_lds_store = false;

  static constexpr bool runs_on(std::string_view processor) {
    return processor.starts_with("sm_") && (processor.size() > name.size() || processor >= name);
  }

  static constexpr bool is_compiling() {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
    return true;
#else
    return false;
#endif
  }
};

struct sm_90a : arch::nvptx_target<sm_90a> {
  static constexpr std::string_view name = "sm_90a";
  static constexpr int lds_bytes = 227 * 1024;
  static constexpr bool has_matrix_lds_store = true;

  static constexpr bool runs_on(std::string_view processor) { return processor == "sm_90"; }

  static constexpr bool is_compiling() {
#ifdef __CUDA_ARCH_FEAT_SM90_ALL
    return true;
#else
    return false;
#endif
  }
};

}  // namespace tile

#define TILE_KNOWN_TARGETS sm_90a, sm_80
