// rocBLAS as the peer of --compare.
#pragma once

#include <rocblas/rocblas.h>

#include <climits>
#include <map>

#include "blas_problem.hpp"
#include "gpu_timer.hpp"

namespace tile::profiler {

class rocblas_peer {
 public:
  explicit rocblas_peer(hipStream_t stream) {
    rocblas_handle made = nullptr;
    check(rocblas_create_handle(&made));
    handle_.reset(made, &rocblas_destroy_handle);
    check(rocblas_set_stream(made, stream));
  }

  vendor_gemm operator()(const gemm_arguments& problem) const {
    if (greater(greater(problem.m, problem.n), problem.k) > INT_MAX) check(rocblas_status_invalid_size);
    return {"rocblas", [handle = handle_](const gemm_arguments& p) {
              const blas_problem o(p);
              const auto operation = [](bool turns) {
                return turns ? rocblas_operation_transpose : rocblas_operation_none;
              };
              const rocblas_datatype input = type_of(*p.kind.input);
              const rocblas_datatype output = type_of(*p.kind.output);
              check(rocblas_gemm_ex(handle.get(), operation(o.turns_b), operation(o.turns_a), p.n, p.m, p.k, &o.alpha,
                                    p.b, input, o.b_stride, p.a, input, o.a_stride, &o.beta, p.beta == 0 ? p.d : p.c,
                                    output, o.d_stride, p.d, output, o.d_stride, type_of(o.scalar),
                                    rocblas_gemm_algo_standard, 0, 0));
            }};
  }

 private:
  static void check(rocblas_status status) {
    if (status != rocblas_status_success)
      throw error("rocBLAS cannot be the peer for this problem: ", rocblas_status_to_string(status));
  }

  static rocblas_datatype type_of(const number_type& type) {
    const std::map<std::string_view, rocblas_datatype> types{
        {"f16", rocblas_datatype_f16_r}, {"bf16", rocblas_datatype_bf16_r}, {"f32", rocblas_datatype_f32_r},
        {"f64", rocblas_datatype_f64_r}, {"i8", rocblas_datatype_i8_r},     {"i32", rocblas_datatype_i32_r}};
    if (!types.contains(type.name)) throw error("rocBLAS has no type ", type.name);
    return types.at(type.name);
  }

  owned<rocblas_handle> handle_;
};

}  // namespace tile::profiler
