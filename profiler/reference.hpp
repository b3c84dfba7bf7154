// A * B in f64 by plain loops, sharing no code with the kernels under test. It runs on the host or on a GPU.
#pragma once

#include "gemm_arguments.hpp"

namespace tile::profiler {

template <class In> struct reference_gemm {
  static constexpr int side =
      sizeof(In) == 8 ? 3 : 6;  // each call computes a square patch, so that every load is used several times

  gemm_arguments problem;
  f64* product;

  constexpr i64 patches_across() const { return ceil_div<i64>(problem.n, side); }
  constexpr i64 patches() const { return ceil_div<i64>(problem.m, side) * patches_across(); }

  TILE_FN void compute(i64 patch) const {
    const i64 row = patch / patches_across() * side;
    const i64 col = patch % patches_across() * side;
    f64 sums[side][side]{};
    f64 errors[side][side]{};
    for (i64 k = 0; k < problem.k; ++k) {
      f64 a[side];
      f64 b[side];
      TILE_UNROLL
      for (int i = 0; i < side; ++i) {
        a[i] = element(problem.a, problem.kind.a_order == row_major, lesser(row + i, problem.m - 1), problem.m, k);
        b[i] = element(problem.b, problem.kind.b_order == col_major, lesser(col + i, problem.n - 1), problem.n, k);
      }
      TILE_UNROLL
      for (int i = 0; i < side; ++i) {
        TILE_UNROLL
        for (int j = 0; j < side; ++j) {
          const f64 term = a[i] * b[j];
          const f64 sum = sums[i][j] + term;
          // To be more exact than an f64 kernel, keep what each addition rounds away (Knuth's two-sum).
          if constexpr (std::is_same_v<In, f64>) {
            const f64 kept = sum - sums[i][j];
            errors[i][j] += (sums[i][j] - (sum - kept)) + (term - kept);
          }
          sums[i][j] = sum;
        }
      }
    }
    TILE_UNROLL
    for (int i = 0; i < side * side; ++i)
      if (row + i / side < problem.m && col + i % side < problem.n)
        product[(row + i / side) * problem.n + col + i % side] = sums[i / side][i % side] + errors[i / side][i % side];
  }

  TILE_FN f64 element(const void* data, bool k_is_contiguous, i64 line, i64 lines, i64 k) const {
    return number_cast<f64>(static_cast<const In*>(data)[k_is_contiguous ? line * problem.k + k : k * lines + line]);
  }
};

template <class Visit> void with_reference(const gemm_arguments& problem, std::span<f64> product, Visit visit) {
  arch::for_each_type(input_types{}, [&]<class In>(std::type_identity<In> /*type*/) {
    if (problem.kind.input == &number_type_of<In>()) visit(reference_gemm<In>{problem, product.data()});
  });
}

}  // namespace tile::profiler
