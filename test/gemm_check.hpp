// Runs a GEMM on small integers, where the result is exact, with NaNs all round its operands.
#pragma once

#include <cmath>
#include <cstring>
#include <limits>
#include <random>

#include "on_target.hpp"

namespace tile::test {

struct gemm_case {
  i64 m, n, k;
  int gap = 0;     // elements between one line and the next
  int offset = 0;  // elements before the first
  f32 alpha = 1;
  f32 beta = 0;

  friend std::ostream& operator<<(std::ostream& out, const gemm_case& c) {
    return out << c.m << "x" << c.n << "x" << c.k << ", gap " << c.gap << ", offset " << c.offset << ", alpha "
               << c.alpha << ", beta " << c.beta;
  }
};

template <class T> T poison() { return static_cast<T>(is_integer<T> ? 99 : std::numeric_limits<f32>::quiet_NaN()); }

// The allocation ends with the last element, so that a memory checker sees any read beyond it.
template <class T, order Order> struct padded_matrix {
  matrix<T, Order> shape;
  int offset;
  std::vector<T> values;

  padded_matrix(i64 rows, i64 cols, const gemm_case& problem) : shape{nullptr, rows, cols}, offset(problem.offset) {
    shape.stride += problem.gap;
    const i64 span = rows * cols == 0 ? 0 : shape.offset(rows - 1, cols - 1) + 1;
    values.assign(offset + span, poison<T>());
  }

  T& operator()(i64 row, i64 col) { return values[offset + shape.offset(row, col)]; }

  void fill(std::mt19937& random) {
    for (i64 row = 0; row < shape.rows; ++row)
      for (i64 col = 0; col < shape.cols; ++col) (*this)(row, col) = static_cast<T>(static_cast<f32>(random() % 9) - 4);
  }

  matrix<T, Order> in(const buffer<T>& memory) const {
    return {memory.data() + offset, shape.rows, shape.cols, shape.stride};
  }
};

// `sign` is what the pipeline's stages are expected to multiply the product by.
template <class Target, class Pipeline, class In, class Out, order AOrder = row_major, order BOrder = col_major>
void expect_exact(const gemm_case& problem, f32 sign = 1, const Pipeline& pipeline = {}) {
  std::mt19937 random(problem.m + problem.n + problem.k);
  padded_matrix<In, AOrder> a(problem.m, problem.k, problem);
  padded_matrix<In, BOrder> b(problem.k, problem.n, problem);
  padded_matrix<Out, row_major> d(problem.m, problem.n, problem);
  a.fill(random);
  b.fill(random);
  if (problem.beta != 0) d.fill(random);
  d.values.resize(d.values.size() + 64, static_cast<Out>(-77.0F));

  const device_for<Target> gpu;
  const buffer a_memory(gpu, a.values);
  const buffer b_memory(gpu, b.values);
  const buffer d_memory(gpu, d.values);
  launch<Pipeline>(gpu,
                   gemm<In, Out, AOrder, BOrder>{a.in(a_memory), b.in(b_memory), d.in(d_memory),
                                                 static_cast<sum_type<Out>>(problem.alpha),
                                                 static_cast<sum_type<Out>>(problem.beta)},
                   pipeline);

  std::vector<f32> line(problem.k);
  for (i64 row = 0; row < problem.m; ++row) {
    for (i64 k = 0; k < problem.k; ++k) line[k] = static_cast<f32>(a(row, k));
    for (i64 col = 0; col < problem.n; ++col) {
      f32 sum = 0;
      for (i64 k = 0; k < problem.k; ++k) sum += line[k] * static_cast<f32>(b(k, col));
      const f32 added = problem.beta == 0 ? 0 : problem.beta * static_cast<f32>(d(row, col));
      d(row, col) = static_cast<Out>(sign * problem.alpha * sum + added);
    }
  }

  const std::vector<Out> found = d_memory.download(gpu);
  for (std::size_t i = 0; i < found.size(); ++i) {
    const auto value = static_cast<f32>(found[i]);
    const auto expected = static_cast<f32>(d.values[i]);
    if (value != expected && !(std::isnan(value) && std::isnan(expected)))
      FAIL() << problem << ": element " << i << " of D's memory is " << value << ", not " << expected;
  }
}

// Sizes near multiples of 8, 16 and 64 as often as others, and aligned strides as often as odd ones.
inline std::vector<gemm_case> random_cases(int count, int largest, u32 seed) {
  std::mt19937 random(seed);
  const auto below = [&](int limit) { return static_cast<int>(random() % limit); };
  const auto size = [&] { return below(2) == 0 ? 1 + below(largest) : 8 * (1 + below(largest / 8)); };
  std::vector<gemm_case> cases;
  cases.reserve(count);
  for (int i = 0; i < count; ++i)
    cases.push_back({size(), size(), size(), i % 2 == 0 ? 8 * below(2) : below(9), i % 2 == 0 ? 0 : below(8),
                     static_cast<f32>(below(4) + 1) / 2, static_cast<f32>(below(3) - 1)});
  return cases;
}

}  // namespace tile::test
