// Host time to queue one small bf16 GEMM, beside cuBLAS's: the median of rounds of 200 launches, taken in turns.
#include <cublas_v2.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <tile/tile.hpp>

using namespace tile;

int main() try {
  constexpr int size = 256;
  constexpr int launches = 200;
  const device gpu;
  const buffer<bf16> input(gpu, std::vector<bf16>(size * size, bf16(1)));
  const buffer<bf16> output(gpu, size * size);
  const gemm<bf16> problem{input.view(size, size), input.view<col_major>(size, size), output.view(size, size)};
  cublasHandle_t handle = nullptr;
  if (cublasCreate(&handle) != CUBLAS_STATUS_SUCCESS) throw error("cannot start cuBLAS");

  const auto microseconds = [&](auto queue) {
    gpu.synchronize();
    const auto start = std::chrono::steady_clock::now();
    for (int i = 0; i < launches; ++i) queue();
    return std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - start).count() / launches;
  };
  std::vector<double> ours;
  std::vector<double> theirs;
  for (int round = 0; round < 21; ++round) {
    ours.push_back(microseconds([&] { launch(gpu, problem); }));
    theirs.push_back(microseconds([&] {
      if (cublasGemmEx(handle, CUBLAS_OP_T, CUBLAS_OP_N, size, size, size, &problem.alpha, input.data(), CUDA_R_16BF,
                       size, input.data(), CUDA_R_16BF, size, &problem.beta, output.data(), CUDA_R_16BF, size,
                       CUBLAS_COMPUTE_32F, CUBLAS_GEMM_DEFAULT) != CUBLAS_STATUS_SUCCESS)
        throw error("cuBLAS failed");
    }));
  }
  std::ranges::sort(ours);
  std::ranges::sort(theirs);
  std::printf("%s: a launch takes the host %.2f us, and cuBLAS's %.2f us\n", gpu.model().c_str(), ours[10], theirs[10]);
} catch (const std::exception& failure) {
  std::fprintf(stderr, "%s\n", failure.what());
  return 1;
}
