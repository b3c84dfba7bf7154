// Builds for any GPU, known or not, as long as a kernel asks before it uses fragments.
#include <tile/tile.hpp>
#include <tile/wmma.hpp>

namespace wmma = tile::wmma;

#ifdef __gfx906__
static_assert(!wmma::supports<_Float16, float, float, 16, 16, 16>);
#else
static_assert(wmma::supports<_Float16, float, float, 16, 16, 16>);
#endif

extern "C" __global__ void multiply_ones(float* d) {
  if constexpr (GUARD) {
    wmma::fragment<wmma::matrix_a, 16, 16, 16, INPUT, wmma::row_major> a;
    wmma::fragment<wmma::matrix_b, 16, 16, 16, INPUT, wmma::col_major> b;
    wmma::fragment<wmma::accumulator, 16, 16, 16, SUM, wmma::row_major> sum;
    wmma::fill_fragment(a, 1);
    wmma::fill_fragment(b, 1);
    wmma::fill_fragment(sum, 0);
    wmma::mma_sync(sum, a, b, sum);
    wmma::store_matrix_sync(d, sum, 16);
  }
}

#ifdef RAW_TARGET
extern "C" __global__ void multiply_raw(tile::vector<float, 4>* d) {
  const tile::vector<INPUT, 8> zeros{};
  tile::RAW_TARGET::mma<INPUT, INPUT, float, 16, 16, 32>::exec(zeros, zeros, *d);
}
#endif
