// What the operators' f64 references share.
#pragma once

#include <cmath>

#include "../gemm_data.hpp"
#include "../parallel.hpp"

namespace tile::profiler {

// Within the rounding to the matrix's type, and `slack` beside it.
inline void expect_near(error_sums& sums, const host_matrix& found, position at, f64 expected, f64 slack) {
  const number_type& type = *found.type;
  const f64 rounding = type.is_integer() ? 0.5 : type.epsilon * (std::abs(expected) + type.smallest);
  sums.add(type, found.at(at.row, at.col), expected, rounding + slack);
}

// The same for a lesser output, which counts for the verdict but not in the size of the error.
inline void also_expect_near(error_sums& sums, const host_matrix& found, position at, f64 expected, f64 slack) {
  error_sums aside;
  expect_near(aside, found, at, expected, slack);
  sums.within = sums.within && aside.within;
}

// A sum whose terms each have an error of at most some size.
struct uncertain_sum {
  f64 value = 0, worst = 0, squares = 0;

  void add(f64 term, f64 error) {
    value += term;
    worst += std::abs(error);
    squares += error * error;
  }

  // The errors of random terms add up like a random walk. Those of a user's may all have one sign.
  f64 error(bool is_random) const { return is_random ? lesser(worst, 4 * std::sqrt(squares)) : worst; }
};

inline std::vector<f64> row_of(const host_matrix& matrix, i64 row) {
  std::vector<f64> values(matrix.cols);
  for (i64 col = 0; col < matrix.cols; ++col) values[col] = matrix.at(row, col);
  return values;
}

// With one row of a matrix, and the error of a sum in f32, which matrix instructions may truncate.
inline uncertain_sum dot(const std::vector<f64>& values, const host_matrix& matrix, i64 row) {
  uncertain_sum sum;
  for (i64 col = 0; col < matrix.cols; ++col) {
    const f64 term = values[col] * matrix.at(row, col);
    sum.add(term, 0x1p-20 * term);
  }
  return sum;
}

// The error of an intermediate value that is rounded to `type` and multiplied again. gfx90a flushes subnormals then.
inline f64 operand_error(const number_type& type, f64 value) {
  return std::abs(value) < type.smallest ? std::abs(value) : type.epsilon * std::abs(value);
}

// Calls check(row, sums) for every row of the result. If that would take more than 2^32 multiply-adds, it is called for
// one row from each of equal stretches, and the others only have to be finite.
template <class Check> verdict judge_rows(const host_matrix& result, f64 work_in_row, Check check) {
  const auto stretches = static_cast<i64>(lesser<f64>(result.rows, greater(0x1p32 / greater(work_in_row, 1.0), 32.0)));
  std::vector<error_sums> sums(stretches);
  parallel_for(stretches, [&](i64 i) {
    const auto start = [&](i64 stretch) {
      return stretch * (result.rows / stretches) + lesser(stretch, result.rows % stretches);
    };
    const auto scattered = static_cast<i64>(static_cast<u64>(i) * 0x9e3779b97f4a7c15 >> 16);
    const i64 chosen = start(i) + scattered % (start(i + 1) - start(i));
    check(chosen, sums[i]);
    for (i64 row = start(i); row < start(i + 1); ++row)
      for (i64 col = 0; row != chosen && col < result.cols; ++col) sums[i].within &= std::isfinite(result.at(row, col));
  });
  return verdict_of(sums);
}

}  // namespace tile::profiler
