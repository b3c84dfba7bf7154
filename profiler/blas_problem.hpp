#pragma once

#include "gemm_arguments.hpp"

namespace tile::profiler {

// A BLAS is column-major, so it is asked for D's transpose: B comes first, and a row-major operand is not turned.
struct blas_problem {
  bool turns_a, turns_b;
  i64 a_stride, b_stride, d_stride;
  const number_type& scalar;  // also the type of the sum
  f64 alpha = 0, beta = 0;    // their first bytes hold a value of the scalar type

  explicit blas_problem(const gemm_arguments& p)
      : turns_a(p.kind.a_order == col_major),
        turns_b(p.kind.b_order == col_major),
        a_stride(greater<i64>(turns_a ? p.m : p.k, 1)),
        b_stride(greater<i64>(turns_b ? p.k : p.n, 1)),
        d_stride(greater<i64>(p.n, 1)),
        scalar(number_type_named(p.kind.input->is_integer()    ? "i32"
                                 : p.kind.input->name == "f64" ? "f64"
                                                               : "f32")) {
    scalar.write(&alpha, 0, p.alpha);
    scalar.write(&beta, 0, p.beta);
  }
};

}  // namespace tile::profiler
