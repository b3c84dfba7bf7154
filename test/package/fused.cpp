// out = relu(x w + bias), on small integers, so that the result is exact.
#include <cstdio>
#include <tile/tile.hpp>

using namespace tile;

int main() try {
  constexpr int m = 70;
  constexpr int n = 90;
  constexpr int k = 40;
  std::vector<f16> values(n * k);
  for (int i = 0; i < n * k; ++i) values[i] = f16(i % 7 - 3);

  const device gpu;
  const buffer in(gpu, values);
  const buffer<f32> out(gpu, m * n);
  const matrix<const f16> x = in.view(m, k);
  const matrix<const f16, col_major> w = in.view<col_major>(k, n);
  const matrix<const f16> bias = in.view(1, n);
  const auto epilogue = [] TILE_LAMBDA(f32 sum, f32 b) { return sum + b > 0 ? sum + b : 0.0F; };
  launch<small_pipeline>(gpu, fused_gemm{product{x, w}, inputs(per_col{bias}), epilogue, outputs(out.view(m, n))});

  const std::vector<f32> found = out.download(gpu);
  int wrong = 0;
  for (int i = 0; i < m * n; ++i) {
    f32 sum = f32(values[i % n]);
    for (int l = 0; l < k; ++l) sum += f32(values[i / n * k + l]) * f32(values[i % n * k + l]);
    wrong += found[i] == greater(sum, 0.0F) ? 0 : 1;
  }
  std::printf("%s (%s): %d of %d elements are wrong\n", gpu.name().c_str(), gpu.processor().c_str(), wrong, m * n);
  return wrong == 0 ? 0 : 1;
} catch (const std::exception& failure) {
  std::fprintf(stderr, "%s\n", failure.what());
  return 1;
}
