// Instantiates a pipeline, runs a GEMM with it and checks the result. Usage: example-gemm [ARCHITECTURE to emulate]
#include <cstdio>
#include <tile/tile.hpp>

using namespace tile;

using pipeline = register_staged<tile_shape{.m = 128, .n = 128, .k = 32, .waves_m = 2, .waves_n = 2}>;

int main([[maybe_unused]] int argc, [[maybe_unused]] char** argv) try {
#ifdef TILE_BACKEND_EMULATOR
  const device gpu = argc > 1 ? device(argv[1]) : device();
#else
  const device gpu;
#endif

  // Small integers, so that the result is exact.
  constexpr int m = 150;
  constexpr int n = 270;
  constexpr int k = 200;
  std::vector<f16> a(m * k);
  std::vector<f16> b(k * n);
  for (int i = 0; i < m * k; ++i) a[i] = f16(i % 7 - 3);
  for (int i = 0; i < k * n; ++i) b[i] = f16(i % 11 - 5);

  const buffer a_on_gpu(gpu, a);
  const buffer b_on_gpu(gpu, b);
  const buffer<f32> d_on_gpu(gpu, m * n);
  launch<pipeline>(
      gpu, gemm<f16, f32>{.a = a_on_gpu.view(m, k), .b = b_on_gpu.view<col_major>(k, n), .d = d_on_gpu.view(m, n)});
  const std::vector<f32> d = d_on_gpu.download(gpu);

  int wrong = 0;
  for (int i = 0; i < m * n; ++i) {
    f64 expected = 0;
    for (int l = 0; l < k; ++l) expected += f32(a[i / n * k + l]) * f32(b[i % n * k + l]);
    if (d[i] != expected) ++wrong;
  }
  std::printf("%s (%s): f16 GEMM %dx%dx%d, %d of %d elements verified exactly\n", gpu.name().c_str(),
              gpu.processor().c_str(), m, n, k, m * n - wrong, m * n);
  return wrong == 0 ? 0 : 1;
} catch (const std::exception& failure) {
  std::fprintf(stderr, "%s\n", failure.what());
  return 1;
}
