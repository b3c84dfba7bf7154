// How a user's recipe says what its kernel must compute.
#pragma once

#include "subject.hpp"

namespace tile::profiler {

// The kernel that a recipe's reference() is given lies in host memory, so its inputs can be read.
class expectations {
 public:
  expectations(const executor& device, const host_operands& data) : device_(device), data_(data) {}

  // a times b in f64. A GPU computes it if it is large.
  template <class A, order AOrder, class B, order BOrder>
  matrix<const f64> product(matrix<A, AOrder> a, matrix<B, BOrder> b) {
    const number_type& type = number_type_named(std::is_same_v<A, B> ? number_name<std::remove_const_t<A>> : "f64");
    const auto packed = [&](auto view) {
      return matrix_of(type, view.rows, view.cols, view.storage,
                       [view](i64 row, i64 col) { return number_cast<f64>(view(row, col)); });
    };
    return product(packed(a), packed(b));
  }

  // value(row, col) gives each element of an output, and is called from several threads. An element may be off by two
  // roundings to its type, plus `tolerance` times the root mean square of all. 0 takes one rounding, or 2^-14 if more.
  template <class T, order Order>
  void expect(matrix<T, Order> output, const std::function<f64(i64, i64)>& value, f64 tolerance = 0) {
    expect_at(output.data, value, tolerance);
  }

  // Throws unless every output is expected.
  judge_function judge(const std::vector<operand>& roles) &&;

 private:
  struct expected_output {
    std::size_t index;
    std::vector<f64> values;  // row-major
    f64 allowance;
  };

  static verdict judge(const std::vector<expected_output>& outputs, const host_operands& data);
  matrix<const f64> product(const host_matrix& a, const host_matrix& b);
  void expect_at(const void* memory, const std::function<f64(i64, i64)>& value, f64 tolerance);

  const executor& device_;
  const host_operands& data_;
  std::vector<std::vector<f64>> products_;
  std::vector<expected_output> outputs_;
};

}  // namespace tile::profiler
