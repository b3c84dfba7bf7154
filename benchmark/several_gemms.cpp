// Strided batches and lists of unrelated problems in bf16, beside cuBLAS's.
#include <cublas_v2.h>

#include <tile/tile.hpp>

#include "contest.hpp"

using namespace tile;
using namespace tile::benchmark;

namespace {

void check(cublasStatus_t status) {
  if (status != CUBLAS_STATUS_SUCCESS) throw error("cuBLAS failed: ", cublasGetStatusString(status));
}

// cuBLAS is column-major, so it is asked for D's transpose.
void with_cublas(cublasHandle_t blas, const batched_gemm<bf16>& batch) {
  const auto& [a, b, d, alpha, beta, c] = batch.first;
  check(cublasGemmStridedBatchedEx_64(blas, CUBLAS_OP_T, CUBLAS_OP_N, d.cols, d.rows, a.cols, &alpha, b.data,
                                      CUDA_R_16BF, b.stride, batch.b_stride, a.data, CUDA_R_16BF, a.stride,
                                      batch.a_stride, &beta, d.data, CUDA_R_16BF, d.stride, batch.d_stride, batch.count,
                                      CUBLAS_COMPUTE_32F, CUBLAS_GEMM_DEFAULT));
}

void compare_batch(const device& gpu, cublasHandle_t blas, i64 count, i64 m, i64 n, i64 k) {
  const rotation<bf16> a(gpu, count * m * k, 1);
  const rotation<bf16> b(gpu, count * k * n, 2);
  const buffer<bf16> d(gpu, count * m * n);
  const auto batch = [&](int i) { return batched_gemm<bf16>{{{a[i], m, k}, {b[i], k, n}, d.view(m, n)}, count}; };
  const buffer<u8> memory(gpu, workspace_size(gpu, batch(0)));
  compare(gpu, error("batch of ", count, ", ", m, "x", n, "x", k).what(), d,
          {{"ours", [&](int i) { launch(gpu, batch(i), default_pipeline{}, {memory.data(), memory.size()}); }},
           {"cublas", [&](int i) { with_cublas(blas, batch(i)); }}});
}

// Each size is a random multiple of `unit`, from a quarter of `largest` up to it.
void compare_list(const device& gpu, cublasHandle_t blas, int count, int largest, int unit) {
  std::mt19937 random(count);
  std::vector<int> m(count);
  std::vector<int> n(count);
  std::vector<int> k(count);
  for (std::vector<int>* sizes : {&m, &n, &k})
    for (int& size : *sizes) size = round_up<int>(largest / 4 + random() % (largest * 3 / 4), unit);
  const auto total = [](const std::vector<int>& rows, const std::vector<int>& cols) {
    return std::inner_product(rows.begin(), rows.end(), cols.begin(), i64{0});
  };
  const rotation<bf16> inputs(gpu, total(m, k) + total(k, n), 1);
  const buffer<bf16> output(gpu, total(m, n));

  std::vector<gemm<bf16>> problems;
  std::vector<void*> pointers(3 * count * inputs.copies());  // for each copy, those of all A, all B and all D
  for (int copy = 0; copy < inputs.copies(); ++copy) {
    bf16* a = inputs[copy];
    bf16* d = output.data();
    for (int i = 0; i < count; ++i) {
      bf16* const b = a + m[i] * k[i];
      problems.push_back({{a, m[i], k[i]}, {b, k[i], n[i]}, {d, m[i], n[i]}});
      pointers[3 * copy * count + i] = a;
      pointers[(3 * copy + 1) * count + i] = b;
      pointers[(3 * copy + 2) * count + i] = d;
      a = b + k[i] * n[i];
      d += m[i] * n[i];
    }
  }
  const buffer problems_on_gpu(gpu, problems);
  const buffer pointers_on_gpu(gpu, pointers);
  const auto first = [&](int i) { return i % inputs.copies() * count; };

  const auto ours = [&](int i) { launch(gpu, gemm_list<gemm<bf16>>{problems_on_gpu.data() + first(i), count}); };
  const auto loop = [&](int i) {
    for (int j = 0; j < count; ++j) with_cublas(blas, {problems[first(i) + j]});
  };
  const std::vector turned(count, CUBLAS_OP_T);
  const std::vector straight(count, CUBLAS_OP_N);
  const std::vector alphas(count, 1.0F);
  const std::vector betas(count, 0.0F);
  const std::vector group_sizes(count, 1);
  const auto grouped = [&](int i) {
    void* const* const a = pointers_on_gpu.data() + 3 * first(i);
    check(cublasGemmGroupedBatchedEx(blas, turned.data(), straight.data(), n.data(), m.data(), k.data(), alphas.data(),
                                     a + count, CUDA_R_16BF, k.data(), a, CUDA_R_16BF, k.data(), betas.data(),
                                     a + 2 * count, CUDA_R_16BF, n.data(), count, group_sizes.data(),
                                     CUBLAS_COMPUTE_32F));
  };
  std::vector<contender> all{{"ours", ours}, {"cublas_loop", loop}};
  if (unit % 8 == 0) all.push_back({"cublas_grouped", grouped});  // it faults on unaligned operands
  compare(gpu, error("list of ", count, ", up to ", largest, " in units of ", unit).what(), output, all);
}

}  // namespace

int main() try {
  const device gpu = gpu_with_stream();
  const buffer<u8> memory(gpu, 32 << 20);
  cublasHandle_t blas = nullptr;
  check(cublasCreate(&blas));
  check(cublasSetStream(blas, gpu.stream()));
  check(cublasSetWorkspace(blas, memory.data(), memory.size()));
  std::printf("%s\n", gpu.model().c_str());
  compare_batch(gpu, blas, 24, 200, 200, 64);
  compare_batch(gpu, blas, 3000, 48, 40, 72);
  compare_batch(gpu, blas, 12, 1500, 2304, 1280);
  compare_list(gpu, blas, 12, 384, 8);
  compare_list(gpu, blas, 300, 256, 8);
  compare_list(gpu, blas, 10, 3072, 64);
  compare_list(gpu, blas, 16, 1024, 1);
} catch (const std::exception& failure) {
  std::fprintf(stderr, "%s\n", failure.what());
  return 1;
}
