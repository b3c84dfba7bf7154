// cuBLAS as the peer of --compare.
#pragma once

#include <cublas_v2.h>

#include "gpu_timer.hpp"

namespace tile::profiler {

inline void check_cublas(cublasStatus_t status) {
  if (status != CUBLAS_STATUS_SUCCESS) throw error("cuBLAS failed: ", cublasGetStatusString(status));
}

inline cudaDataType_t cuda_type(const number_type* type) {
  return type == &number_type_of<f16>() ? CUDA_R_16F : type == &number_type_of<bf16>() ? CUDA_R_16BF : CUDA_R_32F;
}

inline vendor_gemm cublas_peer(const executor& gpu, cudaStream_t stream) {
  cublasHandle_t created = nullptr;
  check_cublas(cublasCreate(&created));
  const owned<cublasHandle_t> handle(created, &cublasDestroy);
  constexpr std::size_t workspace_bytes = 32 << 20;  // what cuBLAS's manual recommends for Hopper
  const std::shared_ptr<void> workspace = gpu.allocate(workspace_bytes);
  check_cublas(cublasSetStream(created, stream));
  check_cublas(cublasSetWorkspace(created, workspace.get(), workspace_bytes));

  // cuBLAS is column-major, so it is asked for D's transpose. It takes C from D.
  return {"cublas", [handle, workspace](const gemm_arguments& p) {
            const bool a_rows = p.kind.a_order == row_major;
            const bool b_rows = p.kind.b_order == row_major;
            const cudaDataType_t input = cuda_type(p.kind.input);
            check_cublas(cublasGemmEx_64(handle.get(), b_rows ? CUBLAS_OP_N : CUBLAS_OP_T,
                                         a_rows ? CUBLAS_OP_N : CUBLAS_OP_T, p.n, p.m, p.k, &p.alpha, p.b, input,
                                         greater<i64>(b_rows ? p.n : p.k, 1), p.a, input,
                                         greater<i64>(a_rows ? p.k : p.m, 1), &p.beta, p.d, cuda_type(p.kind.output),
                                         greater<i64>(p.n, 1), CUBLAS_COMPUTE_32F, CUBLAS_GEMM_DEFAULT));
          }};
}

}  // namespace tile::profiler
