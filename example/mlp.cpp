#include "mlp.hpp"

#include "verify.hpp"

using namespace example;

int main(int argc, char** argv) {
  return run(argc, argv, [](const device& gpu) {
    constexpr int hidden = 200;
    const sample<bf16> x(gpu, 250, 120);
    const sample<bf16> up(gpu, hidden, 120, 0.3F);
    const sample<bf16> down(gpu, 72, hidden, 0.1F);
    const sample<bf16> out(gpu, 250, 72);
    launch(gpu, mlp<128>{x.view(), up.view(), down.view(), out.view()});
    std::vector<f64> layer(250 * hidden);
    for (int i = 0; i < 250 * hidden; ++i) layer[i] = std::max(x.dot(i / hidden, up, i % hidden), 0.0);
    return out.holds("two-layer MLP", 1e-2, [&](i64 i, i64 j) {
      f64 sum = 0;
      for (int h = 0; h < hidden; ++h) sum += layer[i * hidden + h] * down(j, h);
      return sum;
    });
  });
}
