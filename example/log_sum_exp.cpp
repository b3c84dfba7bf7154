#include "log_sum_exp.hpp"

#include "verify.hpp"

using namespace example;

int main(int argc, char** argv) {
  return run(argc, argv, [](const device& gpu) {
    constexpr int classes = 333;
    const sample<bf16> x(gpu, 150, 72);
    const sample<bf16> w(gpu, classes, 72);
    const sample<f32> out(gpu, 150, 1);
    launch<large_pipeline>(gpu, log_sum_exp{x.view(), transposed(w.view()), out.view()});
    return out.holds("GEMM + log-sum-exp", 1e-5, [&](i64 i, i64 /*column*/) {
      f64 sum = 0;
      for (int j = 0; j < classes; ++j) sum += std::exp(x.dot(i, w, j));
      return std::log(sum);
    });
  });
}
