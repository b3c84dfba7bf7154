// HIP's and CUDA's runtimes differ mostly in their prefix.
#pragma once

#include <arch/core/compiler.hpp>

#ifdef TILE_BACKEND_CUDA
#include <cuda_runtime.h>
#define TILE_GPU(name) cuda##name
#else
#ifndef __HIP_PLATFORM_AMD__
#define __HIP_PLATFORM_AMD__  // NOLINT(bugprone-reserved-identifier)
#endif
#include <hip/hip_runtime_api.h>
#define TILE_GPU(name) hip##name
#endif

#include <arch/core/target.hpp>
#include <tile/core/error.hpp>

namespace tile::gpu_api {

using stream = TILE_GPU(Stream_t);

inline void check(TILE_GPU(Error_t) status, std::string_view action) {
  if (status == TILE_GPU(Success)) return;
  static_cast<void>(TILE_GPU(GetLastError)());  // the exception reports it, so the caller's next check should not
  throw error("cannot ", action, ": ", TILE_GPU(GetErrorString)(status));
}

#ifdef TILE_BACKEND_CUDA
inline constexpr std::string_view name = "cuda";
using properties = cudaDeviceProp;

inline std::string processor(const properties& device) {
  return "sm_" + std::to_string(10 * device.major + device.minor);
}

inline std::string compile_flag(const std::string& processor) {
  const std::string number = processor.substr(3) + (processor == "sm_90" ? "a" : "");
  return "-gencode=arch=compute_" + number + ",code=sm_" + number;
}

inline void allow_lds(const void* entry, int bytes) {
  check(cudaFuncSetAttribute(entry, cudaFuncAttributeMaxDynamicSharedMemorySize, bytes), "reserve shared memory");
}

// The instruction for it is missing from code that the driver compiled from older PTX.
inline bool can_wait_for_kernels(const cudaFuncAttributes& code) { return code.ptxVersion >= 90; }

template <class Program>
cudaError_t launch(const void* entry, u32 blocks, block_size size, void** arguments, stream queue, bool can_wait) {
  cudaLaunchAttribute attributes[2]{};
  cudaLaunchConfig_t config{dim3(blocks), dim3(size.threads), static_cast<u32>(size.lds_bytes), queue, attributes, 0};
  if constexpr (requires { requires Program::cluster > 1; }) {
    attributes[config.numAttrs].id = cudaLaunchAttributeClusterDimension;
    attributes[config.numAttrs++].val.clusterDim = {Program::cluster, 1, 1};
  }
  if (can_wait && requires { requires Program::starts_early; }) {
    attributes[config.numAttrs].id = cudaLaunchAttributeProgrammaticStreamSerialization;
    attributes[config.numAttrs++].val.programmaticStreamSerializationAllowed = 1;
  }
  return cudaLaunchKernelExC(&config, entry, arguments);
}
#else
inline constexpr std::string_view name = "hip";
using properties = hipDeviceProp_t;

// gcnArchName goes on with features, as in gfx942:sramecc+:xnack-.
inline std::string processor(const properties& device) {
  const std::string_view full = device.gcnArchName;
  return std::string(full.substr(0, full.find(':')));
}

inline std::string compile_flag(const std::string& processor) { return "--offload-arch=" + processor; }

// AMD kernels may use all of LDS without asking.
inline void allow_lds(const void* /*entry*/, int /*bytes*/) {}

inline bool can_wait_for_kernels(const hipFuncAttributes& /*code*/) { return false; }

template <class Program>
hipError_t launch(const void* entry, u32 blocks, block_size size, void** arguments, stream queue, bool /*can_wait*/) {
  return hipLaunchKernel(entry, dim3(blocks), dim3(size.threads), arguments, static_cast<u32>(size.lds_bytes), queue);
}
#endif

}  // namespace tile::gpu_api
