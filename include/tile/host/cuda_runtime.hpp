// What Hopper's pipeline needs of the host beyond a launch: tensor maps, and a pool for scratch memory.
#pragma once

#include <cuda.h>

#include <arch/nvptx/targets.hpp>
#include <arch/nvptx/tma.hpp>
#include <arch/nvptx/wgmma.hpp>
#include <map>
#include <memory>
#include <mutex>
#include <tile/host/gpu_runtime.hpp>

namespace tile {

class cuda_runtime : public gpu_runtime {
 public:
  explicit cuda_runtime(int index = 0, cudaStream_t stream = nullptr)
      : gpu_runtime(index, stream), pool_(pool_of(index)) {}

  scratch_memory scratch(std::size_t bytes) const {
    const selection selected(index());
    void* memory = nullptr;
    gpu_api::check(cudaMallocFromPoolAsync(&memory, bytes, pool_, stream()), "allocate scratch memory");
    return {memory, {stream(), index()}};
  }

  // How many of a program's clusters run at once, with one block on each SM. A cluster must fit in one GPC, so some SMs
  // may stay idle.
  template <class Program> int resident_clusters() const {
    if constexpr (Program::cluster == 1) return compute_units();
    std::atomic<int>& count = detail::record_of<Program>.clusters[index() % 64];
    if (count == 0) {
      const selection selected(index());
      cudaLaunchAttribute size{.id = cudaLaunchAttributeClusterDimension};
      size.val.clusterDim = {Program::cluster, 1, 1};
      const cudaLaunchConfig_t config{
          dim3(Program::cluster), dim3(Program::threads), sm_90a::lds_bytes, stream(), &size, 1};
      int found = 0;
      const void* const entry = entry_of<Program>().function;
      gpu_api::allow_lds(entry, sm_90a::lds_bytes);
      gpu_api::check(cudaOccupancyMaxActiveClusters(&found, entry, &config), "count the clusters that fit");
      count = greater(found, 1);
    }
    return count;
  }

  // Boxes of `box_rows` lines by one swizzled row. What hangs over the edges reads as zero.
  template <class Operand> arch::tensor_map swizzled_boxes(const Operand& operand, int box_rows) const {
    static const auto encode = from_driver<decltype(cuTensorMapEncodeTiled)>("cuTensorMapEncodeTiled");
    const auto& lines = operand.first;
    constexpr u32 element_bytes = sizeof(*lines.data);
    const cuuint64_t sizes[] = {static_cast<u64>(lines.inner()), static_cast<u64>(lines.outer()),
                                static_cast<u64>(operand.distinct())};
    const cuuint64_t pitches[] = {static_cast<u64>(lines.stride) * element_bytes,
                                  static_cast<u64>(operand.stride) * element_bytes};
    const cuuint32_t box[] = {arch::swizzled_row_bytes / element_bytes, static_cast<u32>(box_rows), 1};
    const cuuint32_t every_element[] = {1, 1, 1};
    CUtensorMap map;
    const CUresult status =
        encode(&map, type_of_size(element_bytes), 3, const_cast<void*>(static_cast<const void*>(lines.data)), sizes,
               pitches, box, every_element, CU_TENSOR_MAP_INTERLEAVE_NONE, CU_TENSOR_MAP_SWIZZLE_128B,
               CU_TENSOR_MAP_L2_PROMOTION_L2_128B, CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE);
    return encoded(status, map);
  }

  // The same boxes, of a convolution's patches.
  template <class T, class Patches>
  arch::tensor_map swizzled_patches(const T* data, const Patches& patches, int box_rows) const {
    static const auto encode = from_driver<decltype(cuTensorMapEncodeIm2col)>("cuTensorMapEncodeIm2col");
    const auto& [across, down] = patches.axes;
    const cuuint64_t sizes[] = {static_cast<u64>(patches.channels), static_cast<u64>(across.size),
                                static_cast<u64>(down.size), static_cast<u64>(patches.images)};
    const cuuint64_t pitches[] = {across.pitch * sizeof(T), down.pitch * sizeof(T), patches.image_pitch * sizeof(T)};
    const int first[] = {across.first, down.first};
    const int last[] = {static_cast<int>(across.last()), static_cast<int>(down.last())};
    const cuuint32_t strides[] = {1, static_cast<u32>(across.stride), static_cast<u32>(down.stride), 1};
    CUtensorMap map;
    const CUresult status =
        encode(&map, type_of_size(sizeof(T)), 4, const_cast<T*>(data), sizes, pitches, first, last,
               arch::swizzled_row_bytes / sizeof(T), box_rows, strides, CU_TENSOR_MAP_INTERLEAVE_NONE,
               CU_TENSOR_MAP_SWIZZLE_128B, CU_TENSOR_MAP_L2_PROMOTION_L2_128B, CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE);
    return encoded(status, map);
  }

 private:
  // Found through the runtime, so that programs need not link the driver and can start on a machine without one.
  template <class Function> static Function* from_driver(const char* name) {
    void* function = nullptr;
    gpu_api::check(cudaGetDriverEntryPointByVersion(name, &function, 12000, cudaEnableDefault),
                   std::string("find ") + name);
    return reinterpret_cast<Function*>(function);
  }

  static constexpr CUtensorMapDataType type_of_size(u32 bytes) {
    return bytes == 1 ? CU_TENSOR_MAP_DATA_TYPE_UINT8 : CU_TENSOR_MAP_DATA_TYPE_UINT16;
  }

  static arch::tensor_map encoded(CUresult status, const CUtensorMap& map) {
    if (status != CUDA_SUCCESS) throw error("cannot describe an operand to TMA: CUDA driver error ", status);
    return bit_cast<arch::tensor_map>(map);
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
