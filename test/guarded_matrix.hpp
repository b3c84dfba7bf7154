// Real-valued matrices with poison all round them, for kernels whose results are right only to a tolerance.
#pragma once

#include "gemm_check.hpp"

namespace tile::test {

inline constexpr f64 nan = std::numeric_limits<f64>::quiet_NaN();
inline constexpr f64 inf = std::numeric_limits<f64>::infinity();

template <class Term> f64 sum_of(i64 count, Term term) {
  f64 sum = 0;
  for (i64 i = 0; i < count; ++i) sum += term(i);
  return sum;
}

// How a matrix lies in its buffer.
struct placement {
  int gap = 0;
  int offset = 0;
};

// The relative error of rounding to T.
template <class T> constexpr f64 rounding_of = 0;
template <> inline constexpr f64 rounding_of<f32> = 0x1p-24;
template <int Mantissa> constexpr f64 rounding_of<half_float<Mantissa>> = 0.5 / (1 << Mantissa);
template <> inline constexpr f64 rounding_of<e4m3> = 0x1p-4;

template <class T> class guarded_matrix {
 public:
  // All poison: an output.
  template <class Device>
  guarded_matrix(const Device& gpu, i64 rows, i64 cols, placement place = {})
      : guarded_matrix(gpu, rows, cols, place, [](i64 /*row*/, i64 /*col*/) { return number_cast<f64>(poison<T>()); }) {
  }

  template <class Device, class Value>
  guarded_matrix(const Device& gpu, i64 rows, i64 cols, placement place, Value value)
      : host_(rows, cols, {.m = 0, .n = 0, .k = 0, .gap = place.gap, .offset = place.offset}),
        memory_(gpu, with_values(value)) {}

  matrix<T> view() const { return host_.in(memory_); }
  f64 operator()(i64 row, i64 col) const { return number_cast<f64>(host_.values[index(row, col)]); }
  const std::vector<T>& stored() const { return host_.values; }

  // Reads the device's values, and expects the poison to be intact.
  template <class Device> void download(const Device& gpu) {
    const std::vector<T> found = memory_.download(gpu);
    for (i64 row = 0; row < host_.shape.rows; ++row)
      for (i64 col = 0; col < host_.shape.cols; ++col) host_(row, col) = found[index(row, col)];
    EXPECT_TRUE(same_bits(found)) << "something outside the matrix was written";
  }

  bool same_bits(const std::vector<T>& other) const {
    return other.empty() || std::memcmp(other.data(), host_.values.data(), other.size() * sizeof(T)) == 0;
  }

  // Allows the rounding to T, and `slack` beside it.
  template <class Expected> void expect_near(Expected expected, f64 slack) const {
    for (i64 row = 0; row < host_.shape.rows; ++row)
      for (i64 col = 0; col < host_.shape.cols; ++col) {
        const f64 right = expected(row, col);
        ASSERT_NEAR((*this)(row, col), right, rounding_of<T> * std::abs(right) + slack) << "at " << row << ", " << col;
      }
  }

 private:
  i64 index(i64 row, i64 col) const { return host_.offset + host_.shape.offset(row, col); }

  template <class Value> const std::vector<T>& with_values(Value value) {
    for (i64 row = 0; row < host_.shape.rows; ++row)
      for (i64 col = 0; col < host_.shape.cols; ++col)
        host_(row, col) = number_cast<T>(static_cast<f64>(value(row, col)));
    return host_.values;
  }

  padded_matrix<T, row_major> host_;
  buffer<T> memory_;
};

inline auto uniform(std::mt19937& random, f64 low, f64 high) {
  return [&random, low, high](i64 /*row*/, i64 /*col*/) { return low + (high - low) * 0x1p-32 * random(); };
}

inline auto everywhere(f64 value) {
  return [value](i64 /*row*/, i64 /*col*/) { return value; };
}

template <class Action> void expect_refusal(const std::string& words, Action action) {
  try {
    action();
    ADD_FAILURE() << "nothing was refused with '" << words << "'";
  } catch (const error& refusal) {
    EXPECT_NE(std::string(refusal.what()).find(words), std::string::npos) << refusal.what();
  }
}

}  // namespace tile::test
