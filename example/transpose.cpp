#include "transpose.hpp"

#include "verify.hpp"

using namespace example;

int main(int argc, char** argv) {
  return run(argc, argv, [](const device& gpu) {
    const sample<bf16> from(gpu, 150, 203);
    const sample<bf16> to(gpu, 203, 150);
    launch(gpu, transpose<bf16>{from.view(), to.view()});
    return to.holds("transpose", 0, [&](i64 i, i64 j) { return from(j, i); });
  });
}
