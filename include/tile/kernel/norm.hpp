// RMSNorm and LayerNorm of each row, with a residual added before and quantization after. Sums are in f32.
#pragma once

#include <cmath>
#include <tile/op/math.hpp>
#include <tile/op/quantize.hpp>
#include <tile/pipeline/rows/row_pipeline.hpp>

namespace tile {

// y = (x - mean) / sqrt(variance + eps) * gamma + beta. An output may be one of the inputs.
template <bool SubtractsMean, class T, class Out = T, class Weight = T> struct row_norm {
  static_assert(one_of<T, f16, bf16, f32> && (one_of<Out, f16, bf16, f32> || quantized_type<Out>),
                "A norm takes f16, bf16 or f32, and gives one of those, i8 or fp8.");

  matrix<const T> x;
  const Weight* gamma = nullptr;  // both optional, with a value for each column
  const Weight* beta = nullptr;   //
  matrix<Out> y;
  f32 eps = 1e-5F;

  // Optional. x + residual is rounded to T, stored, and normalized in place of x.
  matrix<const T> residual{};
  matrix<T> residual_out{};

  // An 8-bit y holds the result over a scale: one that is given, or one for each row that fills the type's range.
  const f32* scale = nullptr;
  f32* row_scales = nullptr;

  constexpr rows_of_sum<T> feed() const { return {{x}, residual, residual_out}; }

  TILE_FN void run(auto& row) const {
    const auto width = static_cast<f32>(static_cast<i32>(x.cols));
    f32 mean = 0;
    if constexpr (SubtractsMean)
      mean = row.sum([](const auto& values, auto /*chunk*/) { return cast<f32>(values); }) / width;
    const auto centered = [&](const auto& values) { return cast<f32>(values) - mean; };
    const f32 squares =
        row.sum([&](const auto& values, auto /*chunk*/) { return centered(values) * centered(values); });
    const f32 factor = math::rsqrt(squares * math::reciprocal(width) + eps);

    const auto normalized = [&](const auto& values, auto chunk) {
      auto result = centered(values) * factor;
      if (gamma != nullptr) result = result * chunk.per_col(gamma);
      if (beta != nullptr) result = result + chunk.per_col(beta);
      return result;
    };
    if constexpr (quantized_type<Out>) {
      const f32 inverse = 1 / (scale != nullptr ? read_element(scale) : store_row_scale(row, normalized));
      row.for_each_chunk(
          [&](const auto& values, auto chunk) { chunk.store(y, quantize<Out>(normalized(values, chunk) * inverse)); });
    } else {
      row.for_each_chunk([&](const auto& values, auto chunk) { chunk.store(y, cast<Out>(normalized(values, chunk))); });
    }
  }

  void check() const {
    check_size("y", y, x.rows, x.cols);
    if (!std::isfinite(eps) || eps < 0) throw error("eps must be finite and not negative");
    if (residual.data != nullptr || residual.rows != 0 || residual_out.data != nullptr) {
      check_size("residual", residual, x.rows, x.cols);
      check_size("residual_out", residual_out, x.rows, x.cols);
    }
    const int scales = (scale != nullptr ? 1 : 0) + (row_scales != nullptr ? 1 : 0);
    if (quantized_type<Out> && scales != 1 && x.rows > 0) throw error("an 8-bit y needs either scale or row_scales");
    if (!quantized_type<Out> && scales != 0) throw error("scale and row_scales are only for an 8-bit y");
  }

 private:
  template <class Row, class Normalized> TILE_FN f32 store_row_scale(Row& row, const Normalized& normalized) const {
    // As integers, magnitudes keep their order and NaN is the largest, so a row with one gets a scale of NaN.
    const u32 largest = row.reduce(0U, larger{}, [&](const auto& values, auto chunk) {
      return map([](f32 value) { return bit_cast<u32>(math::abs(value)); }, normalized(values, chunk));
    });
    constexpr f32 range = largest_quantized<Out>();
    const f32 exact = bit_cast<f32>(largest) / range;
    const f32 invertible = exact < 0x1p-126F ? 0x1p-126F : exact;
    row.store(matrix<f32>{row_scales, x.rows, 1}, 0, invertible);
    return invertible;
  }
};

template <class T, class Out = T, class Weight = T> using rmsnorm = row_norm<false, T, Out, Weight>;
template <class T, class Out = T, class Weight = T> using layernorm = row_norm<true, T, Out, Weight>;

}  // namespace tile
