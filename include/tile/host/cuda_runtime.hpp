// What Hopper's pipeline needs of the host beyond a launch: tensor maps, and scratch memory in stream order.
#pragma once

#include <cuda.h>

#include <arch/nvptx/tma.hpp>
#include <arch/nvptx/wgmma.hpp>
#include <map>
#include <memory>
#include <mutex>
#include <tile/host/gpu_runtime.hpp>

namespace tile {

class cuda_runtime : public gpu_runtime {
  struct free_in_stream {
    cudaStream_t stream;
    int index;
    void operator()(void* memory) const {
      const selection selected(index);
      static_cast<void>(cudaFreeAsync(memory, stream));
    }
  };

 public:
  using scratch_memory = std::unique_ptr<void, free_in_stream>;

  explicit cuda_runtime(int index = 0, cudaStream_t stream = nullptr)
      : gpu_runtime(index, stream), pool_(pool_of(index)) {}

  scratch_memory scratch(std::size_t bytes) const {
    const selection selected(index());
    void* memory = nullptr;
    gpu_api::check(cudaMallocFromPoolAsync(&memory, bytes, pool_, stream()), "allocate scratch memory");
    return {memory, {stream(), index()}};
  }

  // Boxes of `box_rows` lines by one swizzled row. What hangs over the edges reads as zero.
  template <class T> arch::tensor_map swizzled_boxes(const matrix<const T>& lines, int box_rows) const {
    static_assert(sizeof(T) == 2);
    static const auto encode = tensor_map_encoder();
    const cuuint64_t sizes[] = {static_cast<u64>(lines.cols), static_cast<u64>(lines.rows)};
    const cuuint64_t pitch = lines.stride * sizeof(T);
    const cuuint32_t box[] = {arch::swizzled_row_bytes / sizeof(T), static_cast<u32>(box_rows)};
    const cuuint32_t every_element[] = {1, 1};
    CUtensorMap map;
    const CUresult status = encode(&map, CU_TENSOR_MAP_DATA_TYPE_UINT16, 2, const_cast<T*>(lines.data), sizes, &pitch,
                                   box, every_element, CU_TENSOR_MAP_INTERLEAVE_NONE, CU_TENSOR_MAP_SWIZZLE_128B,
                                   CU_TENSOR_MAP_L2_PROMOTION_L2_128B, CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE);
    if (status != CUDA_SUCCESS) throw error("cannot describe an operand to TMA: CUDA driver error ", status);
    return bit_cast<arch::tensor_map>(map);
  }

 private:
  // Found through the runtime, so that programs need not link the driver and can start on a machine without one.
  static decltype(&cuTensorMapEncodeTiled) tensor_map_encoder() {
    void* function = nullptr;
    gpu_api::check(cudaGetDriverEntryPointByVersion("cuTensorMapEncodeTiled", &function, 12000, cudaEnableDefault),
                   "find cuTensorMapEncodeTiled");
    return reinterpret_cast<decltype(&cuTensorMapEncodeTiled)>(function);
  }

  // The default pool returns its memory at every synchronization, and getting it back takes longer than a GEMM.
  static cudaMemPool_t pool_of(int index) {
    static std::mutex mutex;
    static std::map<int, cudaMemPool_t> pools;
    const std::scoped_lock lock(mutex);
    cudaMemPool_t& pool = pools[index];
    if (pool != nullptr) return pool;
    cudaMemPoolProps properties{};
    properties.allocType = cudaMemAllocationTypePinned;
    properties.location = {cudaMemLocationTypeDevice, index};
    u64 kept_bytes = u64{1} << 30;
    gpu_api::check(cudaMemPoolCreate(&pool, &properties), "create a memory pool");
    gpu_api::check(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &kept_bytes), "set up a memory pool");
    return pool;
  }

  cudaMemPool_t pool_;
};

}  // namespace tile
