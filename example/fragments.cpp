// A plain kernel on fragments: D = relu(A * B), for any sizes. One source serves AMD, NVIDIA and the emulator.
#include <cstdio>
#include <tile/wmma.hpp>

namespace wmma = tile::wmma;
using tile::f16;

namespace {

constexpr int size = 32;
constexpr int depth = 16;
constexpr int waves = 4;

// Each wave computes one tile of D. A and D are row-major, and B is column-major.
__global__ void relu_gemm(const f16* a, const f16* b, f16* d, int m, int n, int k) {
  const int row = static_cast<int>(blockIdx.x) * size;
  const int col = static_cast<int>(blockIdx.y * waves + threadIdx.y) * size;
  if (col >= n) return;

  wmma::fragment<wmma::matrix_a, size, size, depth, f16, wmma::row_major> a_part;
  wmma::fragment<wmma::matrix_b, size, size, depth, f16, wmma::col_major> b_part;
  wmma::fragment<wmma::accumulator, size, size, depth, float> sum;
  wmma::fill_fragment(sum, 0.0F);
  for (int i = 0; i < k; i += depth) {
    wmma::load_matrix_sync(a_part, a + row * k + i, k, wmma::bounds{m - row, k - i});
    wmma::load_matrix_sync(b_part, b + col * k + i, k, wmma::bounds{k - i, n - col});
    wmma::mma_sync(sum, a_part, b_part, sum);
  }
  for (float& value : sum.x) value = value > 0 ? value : 0;
  wmma::store_matrix_sync(d + row * n + col, sum, n, wmma::mem_row_major, wmma::bounds{m - row, n - col});
}

}  // namespace

int main() try {
  // Small integers, so that the result is exact.
  constexpr int m = 70;
  constexpr int n = 150;
  constexpr int k = 45;
  std::vector<f16> a(m * k);
  std::vector<f16> b(k * n);
  for (int i = 0; i < m * k; ++i) a[i] = f16(i % 7 - 3);
  for (int i = 0; i < k * n; ++i) b[i] = f16(i % 11 - 5);

  const tile::device gpu;
  const tile::buffer a_on_gpu(gpu, a);
  const tile::buffer b_on_gpu(gpu, b);
  const tile::buffer<f16> d_on_gpu(gpu, m * n);
  const dim3 grid(tile::ceil_div(m, size), tile::ceil_div(n, size * waves));
  const dim3 block(tile::wave_size_of(gpu), waves);
  tile::launch_kernel(gpu, relu_gemm, {grid, block}, a_on_gpu.data(), b_on_gpu.data(), d_on_gpu.data(), m, n, k);
  const std::vector<f16> d = d_on_gpu.download(gpu);

  int right = 0;
  for (int i = 0; i < m * n; ++i) {
    float sum = 0;
    for (int l = 0; l < k; ++l) sum += float(a[i / n * k + l]) * float(b[i % n * k + l]);
    if (float(d[i]) == tile::greater(sum, 0.0F)) ++right;
  }
  std::printf("%s (%s): relu(A * B) on fragments, %d of %d elements verified exactly\n", gpu.name().c_str(),
              gpu.processor().c_str(), right, m * n);
  return right == m * n ? 0 : 1;
} catch (const std::exception& failure) {
  std::fprintf(stderr, "%s\n", failure.what());
  return 1;
}
