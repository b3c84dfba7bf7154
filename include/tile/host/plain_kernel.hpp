// Launches a plain __global__ function, on a GPU or in the emulator.
#pragma once

#include <tile/host/device.hpp>

#if defined(TILE_BACKEND_HIP)
#include <hip/hip_runtime.h>
#elif defined(TILE_BACKEND_CUDA)
// Kernels written for <mma.h> get their half types from it.
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#else
#include <arch/emu/plain_kernel.hpp>
#endif

namespace tile {

// What <<<>>> takes, but for the stream, which is the device's.
struct launch_size {
  dim3 grid;
  dim3 block;
  int shared_bytes = 0;
};

// The lanes in a wave of the code that runs on this device. In a fat binary no constant can say that.
template <class Device> int wave_size_of(const Device& device) {
  int lanes = 0;
  device.with_target([&]<class Target>(Target /*target*/) { lanes = Target::wave_size; });
  return lanes;
}

// The launch's `shared_bytes` of LDS. It stands in for extern __shared__, which plain C++ cannot provide.
template <class T> TILE_DEVICE T* dynamic_shared() {
#ifdef TILE_BACKEND_EMULATOR
  return static_cast<T*>(emu::checked_memory::active().expose_lds());
#else
  extern __shared__ __attribute__((aligned(16))) char dynamic_shared_bytes[];
  return reinterpret_cast<T*>(dynamic_shared_bytes);
#endif
}

namespace detail {

constexpr f64 volume(dim3 size) { return static_cast<f64>(size.x) * size.y * size.z; }

#ifdef TILE_BACKEND_EMULATOR
template <class Device, class... Parameters>
void run_plain(const Device& device, void (*kernel)(Parameters...), launch_size size, const Parameters&... arguments) {
  const auto lane = [&] {
    emu::grid_size = size.grid;
    emu::block_size = size.block;
    kernel(arguments...);
  };
  device.with_target([&]<class Target>(Target /*target*/) {
    if (size.shared_bytes > Target::lds_bytes)
      throw error(Target::name, " has ", Target::lds_bytes, " bytes of LDS, not ", size.shared_bytes);
    device.template run_on<Target>(lane, static_cast<u32>(volume(size.grid)),
                                   {static_cast<int>(volume(size.block)), size.shared_bytes});
  });
}
#else
struct plain_launcher : gpu_runtime {
  void run_plain(const void* kernel, launch_size size, void** arguments) const {
    const selection selected(index());
    if (size.shared_bytes > 0) gpu_api::allow_lds(kernel, size.shared_bytes);
    gpu_api::check(TILE_GPU(LaunchKernel)(kernel, size.grid, size.block, arguments, size.shared_bytes, stream()),
                   "launch a kernel");
  }
};

template <class... Parameters>
void run_plain(const gpu_runtime& device, void (*kernel)(Parameters...), launch_size size, Parameters... arguments) {
  void* addresses[]{&arguments..., nullptr};
  plain_launcher{device}.run_plain(reinterpret_cast<const void*>(kernel), size, addresses);
}
#endif

}  // namespace detail

// Queues kernel<<<grid, block, shared_bytes>>>(arguments...) on the device. An empty grid does nothing.
template <class Device, class... Parameters>
void launch_kernel(const Device& device, void (*kernel)(Parameters...), launch_size size,
                   std::type_identity_t<Parameters>... arguments) {
  if (detail::volume(size.block) < 1 || detail::volume(size.block) > 1024)
    throw error("a block needs 1 to 1024 threads, not ", size.block.x, " x ", size.block.y, " x ", size.block.z);
  if (detail::volume(size.grid) > UINT32_MAX)
    throw error("a grid of ", size.grid.x, " x ", size.grid.y, " x ", size.grid.z, " blocks is too large");
  if (size.shared_bytes < 0) throw error("shared_bytes is negative: ", size.shared_bytes);
  if (detail::volume(size.grid) > 0) detail::run_plain(device, kernel, size, arguments...);
}

}  // namespace tile
