// The same product with and without a long epilogue. check.sh compares their main loops.
#include "../../example/bias_gelu.hpp"

using namespace tile;

void multiply(const device& gpu, const gemm<bf16>& problem) {  // NOLINT(misc-use-internal-linkage)
  launch<large_pipeline>(gpu, problem);
  example::bias_gelu<large_pipeline>(gpu, problem.a, problem.b, problem.d, problem.d, problem.d);
}
