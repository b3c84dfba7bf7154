// cuBLAS as the peer of --compare, and cuBLASLt for 8-bit types. Both take C from D.
#pragma once

#include <cublasLt.h>
#include <cublas_v2.h>

#include <map>

#include "blas_problem.hpp"
#include "gpu_timer.hpp"

namespace tile::profiler {

class cublas_peer {
 public:
  cublas_peer(const executor& gpu, cudaStream_t stream)
      : stream_(stream),
        handle_(create<cublasHandle_t>(&cublasCreate, &cublasDestroy)),
        workspace_(gpu.allocate(workspace_bytes)) {
    check(cublasSetStream(handle_.get(), stream));
    check(cublasSetWorkspace(handle_.get(), workspace_.get(), workspace_bytes));
  }

  vendor_gemm operator()(const gemm_arguments& problem) const {
    if (problem.kind.input->bytes == 1) return {"cublaslt", lt_gemm(problem)};
    return {"cublas", [*this](const gemm_arguments& p) {
              const operands o(p);
              check(cublasGemmEx_64(handle_.get(), o.b_operation, o.a_operation, p.n, p.m, p.k, &o.alpha, p.b, o.input,
                                    o.b_stride, p.a, o.input, o.a_stride, &o.beta, p.d, o.output, o.d_stride, o.compute,
                                    CUBLAS_GEMM_DEFAULT));
            }};
  }

 private:
  static constexpr std::size_t workspace_bytes = 32 << 20;  // what cuBLAS's manual recommends for Hopper

  // A problem in cuBLAS's terms.
  struct operands : blas_problem {
    cublasOperation_t a_operation = turns_a ? CUBLAS_OP_T : CUBLAS_OP_N;
    cublasOperation_t b_operation = turns_b ? CUBLAS_OP_T : CUBLAS_OP_N;
    cublasComputeType_t compute = scalar.name == "i32"   ? CUBLAS_COMPUTE_32I
                                  : scalar.name == "f64" ? CUBLAS_COMPUTE_64F
                                                         : CUBLAS_COMPUTE_32F;
    cudaDataType_t input, output;

    explicit operands(const gemm_arguments& p)
        : blas_problem(p), input(cuda_type(*p.kind.input)), output(cuda_type(*p.kind.output)) {}
  };

  static void check(cublasStatus_t status) {
    if (status != CUBLAS_STATUS_SUCCESS)
      throw error("cuBLAS cannot be the peer for this problem: ", cublasGetStatusString(status));
  }

  static cudaDataType_t cuda_type(const number_type& type) {
    const std::map<std::string_view, cudaDataType_t> types{
        {"f16", CUDA_R_16F}, {"bf16", CUDA_R_16BF}, {"f32", CUDA_R_32F},      {"f64", CUDA_R_64F},
        {"i8", CUDA_R_8I},   {"i32", CUDA_R_32I},   {"e4m3", CUDA_R_8F_E4M3}, {"e5m2", CUDA_R_8F_E5M2}};
    if (!types.contains(type.name)) throw error("cuBLAS has no type ", type.name);
    return types.at(type.name);
  }

  template <class Handle, class Create, class Destroy, class... Arguments>
  static owned<Handle> create(Create make, Destroy destroy, Arguments... arguments) {
    Handle made = nullptr;
    check(make(&made, arguments...));
    return {made, destroy};
  }

  // With the first algorithm that its heuristic offers, and for fp8 without fast accumulation, like ours.
  gemm_launcher lt_gemm(const gemm_arguments& problem) const {
    const operands o(problem);
    const auto lt = create<cublasLtHandle_t>(&cublasLtCreate, &cublasLtDestroy);
    const auto operation = create<cublasLtMatmulDesc_t>(&cublasLtMatmulDescCreate, &cublasLtMatmulDescDestroy,
                                                        o.compute, cuda_type(o.scalar));
    check(cublasLtMatmulDescSetAttribute(operation.get(), CUBLASLT_MATMUL_DESC_TRANSA, &o.b_operation,
                                         sizeof o.b_operation));
    check(cublasLtMatmulDescSetAttribute(operation.get(), CUBLASLT_MATMUL_DESC_TRANSB, &o.a_operation,
                                         sizeof o.a_operation));
    const auto layout = [](cudaDataType_t type, cublasOperation_t turned, u64 rows, u64 cols, i64 stride) {
      if (turned == CUBLAS_OP_T) std::swap(rows, cols);
      return create<cublasLtMatrixLayout_t>(&cublasLtMatrixLayoutCreate, &cublasLtMatrixLayoutDestroy, type, rows, cols,
                                            stride);
    };
    const auto b = layout(o.input, o.b_operation, problem.n, problem.k, o.b_stride);
    const auto a = layout(o.input, o.a_operation, problem.k, problem.m, o.a_stride);
    const auto d = layout(o.output, CUBLAS_OP_N, problem.n, problem.m, o.d_stride);

    const auto wishes =
        create<cublasLtMatmulPreference_t>(&cublasLtMatmulPreferenceCreate, &cublasLtMatmulPreferenceDestroy);
    check(cublasLtMatmulPreferenceSetAttribute(wishes.get(), CUBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES, &workspace_bytes,
                                               sizeof workspace_bytes));
    cublasLtMatmulHeuristicResult_t best{};
    int offered = 0;
    check(cublasLtMatmulAlgoGetHeuristic(lt.get(), operation.get(), b.get(), a.get(), d.get(), d.get(), wishes.get(), 1,
                                         &best, &offered));
    if (offered == 0) check(CUBLAS_STATUS_NOT_SUPPORTED);

    return [=, *this](const gemm_arguments& p) {
      check(cublasLtMatmul(lt.get(), operation.get(), &o.alpha, p.b, b.get(), p.a, a.get(), &o.beta, p.d, d.get(), p.d,
                           d.get(), &best.algo, workspace_.get(), workspace_bytes, stream_));
    };
  }

  cudaStream_t stream_;
  owned<cublasHandle_t> handle_;
  std::shared_ptr<void> workspace_;
};

}  // namespace tile::profiler
