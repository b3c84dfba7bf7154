// One GEMM loop written twice: on fragments, and with the builtins and the widest loads. A is row-major, B
// column-major.
#include <tile/wmma.hpp>

namespace wmma = tile::wmma;

template <class T, int N> using values = T __attribute__((ext_vector_type(N)));
using half = _Float16;

#if defined(__gfx950__)
constexpr int depth = 32, per_lane = 8, slots = 4;
#define MULTIPLY(a, b, c) __builtin_amdgcn_mfma_f32_16x16x32_f16(a, b, c, 0, 0, 0)
#elif defined(__GFX11__)
constexpr int depth = 16, per_lane = 16, slots = 32 / sizeof(SUM);
template <class In, class Sum> __device__ Sum multiply(In a, In b, Sum c) {
  if constexpr (sizeof(SUM) == 4)
    return __builtin_amdgcn_wmma_f32_16x16x16_f16_w32(a, b, c);
  else
    return __builtin_amdgcn_wmma_f16_16x16x16_f16_w32(a, b, c, false);
}
#define MULTIPLY(a, b, c) multiply(a, b, c)
#elif defined(__GFX12__)
constexpr int depth = 16, per_lane = 8, slots = 8;
#define MULTIPLY(a, b, c) __builtin_amdgcn_wmma_f32_16x16x16_f16_w32_gfx12(a, b, c)
#else
constexpr int depth = 16, per_lane = 4, slots = 4;
#define MULTIPLY(a, b, c) __builtin_amdgcn_mfma_f32_16x16x16f16(a, b, c, 0, 0, 0)
#endif

// TILES x TILES instructions in each step, with accumulators of type SUM. Both kernels compute D's transpose from B's
// and A's, which gives each lane a run of a row to store.
extern "C" __global__ __launch_bounds__(64) void with_fragments(const half* a, const half* b, SUM* d, unsigned size) {
  wmma::fragment<wmma::matrix_a, 16, 16, depth, half, wmma::row_major> a_parts[TILES];
  wmma::fragment<wmma::matrix_b, 16, 16, depth, half, wmma::col_major> b_parts[TILES];
  wmma::fragment<wmma::accumulator, 16, 16, depth, SUM, wmma::row_major> sums[TILES * TILES];
  for (auto& sum : sums) wmma::fill_fragment(sum, 0);
  for (size_t k = 0; k < size; k += depth) {
    for (size_t i = 0; i < TILES; ++i) {
      wmma::load_matrix_sync(a_parts[i], a + 16 * i * size + k, size);
      wmma::load_matrix_sync(b_parts[i], b + 16 * i * size + k, size);
    }
    for (int i = 0; i < TILES * TILES; ++i) wmma::mma_sync(sums[i], a_parts[i / TILES], b_parts[i % TILES], sums[i]);
  }
  for (int i = 0; i < TILES * TILES; ++i) wmma::store_matrix_sync(d + 256 * i, sums[i], 16);
}

extern "C" __global__ __launch_bounds__(64) void with_builtins(const half* a, const half* b, SUM* d, unsigned size) {
  values<half, per_lane> a_parts[TILES];
  values<half, per_lane> b_parts[TILES];
  values<SUM, slots> sums[TILES * TILES]{};
  const size_t mine = size_t{threadIdx.x % 16} * size + threadIdx.x / 16 * per_lane % depth;
  for (size_t k = 0; k < size; k += depth) {
    for (size_t i = 0; i < TILES; ++i) {
      __builtin_memcpy(&a_parts[i], a + 16 * i * size + k + mine, sizeof a_parts[i]);
      __builtin_memcpy(&b_parts[i], b + 16 * i * size + k + mine, sizeof b_parts[i]);
    }
    for (int i = 0; i < TILES * TILES; ++i) sums[i] = MULTIPLY(b_parts[i % TILES], a_parts[i / TILES], sums[i]);
  }
  for (int i = 0; i < TILES * TILES; ++i) reinterpret_cast<values<SUM, slots>*>(d)[64 * i + threadIdx.x] = sums[i];
}
