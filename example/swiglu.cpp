#include "swiglu.hpp"

#include "verify.hpp"

using namespace example;

int main(int argc, char** argv) {
  return run(argc, argv, [](const device& gpu) {
    const sample<bf16> x(gpu, 150, 136);
    const sample<bf16> gate(gpu, 200, 136);
    const sample<bf16> up(gpu, 200, 136);
    const sample<bf16> out(gpu, 150, 200);
    launch<large_pipeline>(gpu, swiglu{x.view(), transposed(gate.view()), transposed(up.view()), out.view()});
    return out.holds("SwiGLU", 5e-3, [&](i64 i, i64 j) {
      return x.dot(i, gate, j) / (1 + std::exp(-x.dot(i, gate, j))) * x.dot(i, up, j);
    });
  });
}
