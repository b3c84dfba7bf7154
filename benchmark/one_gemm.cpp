// What a user compiles to get one tuned GEMM.
#include <tile/tile.hpp>

void multiply(const tile::device& gpu, const tile::gemm<tile::f16>& problem) {  // NOLINT(misc-use-internal-linkage)
  tile::launch<tile::large_pipeline>(gpu, problem);
}
