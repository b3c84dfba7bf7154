// A fused kernel, and the recipe from which wavetile_tuner() makes a program that sweeps its configs:
//   example-tune -m 4096 -n 4096 -k 4096 --report sweep.html
#pragma once

#include <sweep/expectations.hpp>
#include <tile/tile.hpp>

// d = max(a * b + bias, 0)
struct bias_relu_gemm {
  static constexpr bool can_split_k = true;
  tile::matrix<const tile::bf16> a;
  tile::matrix<const tile::bf16, tile::col_major> b;
  tile::matrix<const float> bias;  // one row
  tile::matrix<tile::bf16> d;

  constexpr auto feed() const { return tile::product{a, b}; }

  TILE_FN void run(auto& block) const {
    auto sum = block.accumulator();
    block.for_each_slice([&](const auto& a_slice, const auto& b_slice) { mma(sum, a_slice, b_slice); });
    block.finish(sum, [&](const auto& piece, auto place) {
      place.store(
          d, tile::cast<tile::bf16>(tile::map([](float x) { return x > 0 ? x : 0; }, piece + place.per_col(bias))));
    });
  }
};

struct bias_relu_recipe {
  static bias_relu_gemm kernel(tile::profiler::operands& make, const tile::profiler::problem_size& size) {
    return {.a = make.input<tile::bf16>(size.m, size.k),
            .b = make.input<tile::bf16, tile::col_major>(size.k, size.n),
            .bias = make.input<float>(1, size.n),
            .d = make.output<tile::bf16>(size.m, size.n)};
  }

  static void reference(const bias_relu_gemm& kernel, tile::profiler::expectations& exact) {
    const auto product = exact.product(kernel.a, kernel.b);
    exact.expect(kernel.d, [&](auto row, auto col) { return std::max(product(row, col) + kernel.bias(0, col), 0.0); });
  }
};
