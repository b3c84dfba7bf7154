#pragma once

#include <functional>
#include <tile/core/matrix.hpp>

#include "numbers.hpp"

namespace tile::profiler {

// What selects a compiled kernel.
struct gemm_kind {
  const number_type* input;
  const number_type* output;
  order a_order;
  order b_order;

  bool operator==(const gemm_kind&) const = default;
};

// Packed matrices in device memory. C and D are row-major.
struct gemm_arguments {
  gemm_kind kind;
  i64 m, n, k;
  f64 alpha, beta;
  const void* a;
  const void* b;
  const void* c;
  void* d;
  void* workspace = nullptr;
  std::size_t workspace_bytes = 0;
};

using gemm_launcher = std::function<void(const gemm_arguments&)>;

}  // namespace tile::profiler
