// A GEMM's inputs on the host, and the judgement of a result.
#pragma once

#include "executor.hpp"
#include "host_matrix.hpp"

namespace tile::profiler {

struct gemm_data {
  host_matrix a, b, c;  // c is empty if beta is zero
  f64 alpha = 1;
  f64 beta = 0;
};

// Uniform in [-1, 1), or for integers in [-127, 127]; the same for the same seed, and free of f16's subnormals, which
// gfx90a flushes.
host_matrix random_matrix(const number_type& type, i64 rows, i64 cols, order storage, u64 seed);
host_matrix matrix_of(const number_type& type, i64 rows, i64 cols, order storage,
                      const std::function<f64(i64, i64)>& value);
host_matrix with_order(host_matrix matrix, order storage);

// A * B in f64. The arguments point to host memory.
std::vector<f64> host_reference(const gemm_arguments& problem);
// The same, on the device if that is the better place. Both have one type.
std::vector<f64> exact_product(const executor& device, const host_matrix& a, const host_matrix& b);

struct verdict {
  bool verified;
  f64 error;  // the norm of the difference over the norm of the reference
};

struct error_sums {
  f64 difference = 0, reference = 0;
  bool within = true;

  void add(const number_type& type, f64 found, f64 expected, f64 allowed);
};

verdict verdict_of(std::span<const error_sums> parts);

// Every element must be within what rounding can explain. A NaN never is.
verdict judge(const gemm_data& data, const std::vector<f64>& product, const host_matrix& result);

}  // namespace tile::profiler
