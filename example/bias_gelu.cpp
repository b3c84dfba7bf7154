#include "bias_gelu.hpp"

#include "verify.hpp"

using namespace example;

int main(int argc, char** argv) {
  return run(argc, argv, [](const device& gpu) {
    const sample<bf16> x(gpu, 150, 72);
    const sample<bf16> w(gpu, 200, 72);
    const sample<bf16> bias(gpu, 1, 200);
    const sample<bf16> residual(gpu, 150, 200);
    const sample<bf16> out(gpu, 150, 200);
    bias_gelu<large_pipeline>(gpu, x.view(), transposed(w.view()), bias.view(), residual.view(), out.view());
    return out.holds("bias + GELU + residual", 5e-3, [&](i64 i, i64 j) {
      const f64 y = x.dot(i, w, j) + bias(0, j);
      return y * std::erfc(-y / std::numbers::sqrt2) / 2 + residual(i, j);
    });
  });
}
