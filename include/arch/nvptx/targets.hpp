#pragma once

#include <arch/core/target.hpp>
#include <arch/nvptx/memory.hpp>
#include <arch/nvptx/mma_sync.hpp>

namespace tile::arch {

// What one lane holds in each group of Lanes neighbours.
template <int Lanes, class T> TILE_DEVICE T from_lane_of_group(T value, int lane) {
  u32 words[ceil_div<int>(sizeof(T), 4)]{};
  __builtin_memcpy(words, &value, sizeof(T));
  TILE_UNROLL
  for (u32& word : words) word = __shfl_sync(~0U, word, lane, Lanes);
  __builtin_memcpy(&value, words, sizeof(T));
  return value;
}

template <class Self, bool HasMatrixStore> struct nvptx_target : nvptx_memory<HasMatrixStore> {
  static constexpr int wave_size = 32;
  static constexpr int dies = 1;

  template <class A, class B, class C, int M, int N, int K, class Flags = default_flags>
  using mma = nvptx_mma<A, B, C, M, N, K, Flags, Self>;
  using shapes = mma_sync_shapes;

  static constexpr bool uses_accumulator_file(int /*sum_registers*/, int /*waves*/) { return false; }
  static constexpr int register_budget(int waves) { return lesser(255, 2048 / waves); }

  TILE_DEVICE static u32 thread_index() { return threadIdx.x; }
  TILE_DEVICE static u32 block_index() { return blockIdx.x; }
  // Unlike __syncthreads, this barrier lets warps arrive from different places in the code.
  TILE_DEVICE static void sync_block() { asm volatile("barrier.sync 0;" ::: "memory"); }
  TILE_DEVICE static void meet_block() { sync_block(); }
  TILE_DEVICE static void sync_wave() { __syncwarp(); }

  // Tells the compiler that a value is the same in all lanes.
  TILE_DEVICE static u32 uniform(u32 value) { return __shfl_sync(~0U, value, 0); }

  template <u32 Mask> TILE_DEVICE static u32 shuffle_xor(u32 value) { return __shfl_xor_sync(~0U, value, Mask); }

  TILE_DEVICE static bool in_any_lane(bool value) { return __any_sync(~0U, value); }

  // From sm_90 on, a kernel may start while the one before it in the stream still runs. It calls this before it touches
  // global memory, and lets the next one start in turn.
  TILE_DEVICE static void follow_previous_kernel() {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 900
    asm volatile("griddepcontrol.wait; griddepcontrol.launch_dependents;" ::: "memory");
#endif
  }

  TILE_DEVICE static void let_next_kernel_start() {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 900
    asm volatile("griddepcontrol.launch_dependents;");
#endif
  }

  TILE_DEVICE static void commit_copies() { asm volatile("cp.async.commit_group;" ::: "memory"); }
  template <int Groups, int PerGroup> TILE_DEVICE static void wait_for_copies() {
    asm volatile("cp.async.wait_group %0;" ::"n"(Groups) : "memory");
  }

  // ptxas takes no hints on scheduling.
  TILE_DEVICE static void wait_for(u32 /*loaded*/) {}
  TILE_DEVICE static void keep_order() {}
  template <int Priority> TILE_DEVICE static void set_priority() {}
  template <instruction_kind Kind, int Count> TILE_DEVICE static void place_next() {}
};

}  // namespace tile::arch

namespace tile {

// Ampere's instructions, which every later GPU also has.
struct sm_80 : arch::nvptx_target<sm_80, false> {
  static constexpr std::string_view name = "sm_80";
  static constexpr int lds_bytes = 99 * 1024;  // the least among them: sm_86, sm_89 and sm_120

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

struct sm_90a : arch::nvptx_target<sm_90a, true> {
  static constexpr std::string_view name = "sm_90a";
  static constexpr int lds_bytes = 227 * 1024;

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
