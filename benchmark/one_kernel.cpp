// What a user compiles to get one tuned kernel.
#include <tile/tile.hpp>

// NOLINTBEGIN(misc-use-internal-linkage)
#ifdef ONE_ATTENTION
void attend(const tile::device& gpu, const tile::attention<tile::bf16, 128>& problem) { tile::launch(gpu, problem); }
#else
void multiply(const tile::device& gpu, const tile::gemm<tile::f16>& problem) {
  tile::launch<tile::large_pipeline>(gpu, problem);
}
#endif
// NOLINTEND(misc-use-internal-linkage)
