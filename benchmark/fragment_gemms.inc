// Two f16 GEMMs as users of nvcuda::wmma write them, for whatever `wmma` names. A and D are row-major and sizes are
// multiples of 128. A block of 2 x 2 warps computes 128 x 128 of D.

constexpr int side = 128;
constexpr int repeats = 4;
using sums = wmma::fragment<wmma::accumulator, 16, 16, 16, float>[repeats][repeats];

template <class BLayout> __device__ int b_offset(int k, int col, int stride) {
  return std::is_same_v<BLayout, wmma::col_major> ? col * stride + k : k * stride + col;
}

__device__ inline void clear(sums& sum) {
#pragma unroll
  for (int i = 0; i < repeats * repeats; ++i) wmma::fill_fragment(sum[i / repeats][i % repeats], 0.0F);
}

// 16 k of this warp's part of the block's product.
template <class BLayout>
__device__ void multiply(sums& sum, const __half* a, int a_stride, const __half* b, int b_stride, int k) {
  wmma::fragment<wmma::matrix_a, 16, 16, 16, __half, wmma::row_major> rows[repeats];
  wmma::fragment<wmma::matrix_b, 16, 16, 16, __half, BLayout> cols[repeats];
#pragma unroll
  for (int i = 0; i < repeats; ++i) {
    wmma::load_matrix_sync(rows[i], a + (threadIdx.z * repeats + i) * 16 * a_stride + k, a_stride);
    wmma::load_matrix_sync(cols[i], b + b_offset<BLayout>(k, (threadIdx.y * repeats + i) * 16, b_stride), b_stride);
  }
#pragma unroll
  for (int i = 0; i < repeats * repeats; ++i)
    wmma::mma_sync(sum[i / repeats][i % repeats], rows[i / repeats], cols[i % repeats], sum[i / repeats][i % repeats]);
}

__device__ inline void write(float* d, int n, const sums& sum) {
  d += (blockIdx.y * side + threadIdx.z * 16 * repeats) * n + blockIdx.x * side + threadIdx.y * 16 * repeats;
#pragma unroll
  for (int i = 0; i < repeats * repeats; ++i)
    wmma::store_matrix_sync(d + 16 * (i / repeats * n + i % repeats), sum[i / repeats][i % repeats], n,
                            wmma::mem_row_major);
}

template <class BLayout>
__global__ void from_global(const __half* a, const __half* b, int b_stride, float* d, int n, int k) {
  sums sum;
  clear(sum);
  for (int i = 0; i < k; i += 16)
    multiply<BLayout>(sum, a + blockIdx.y * side * k, k, b + b_offset<BLayout>(0, blockIdx.x * side, b_stride),
                      b_stride, i);
  write(d, n, sum);
}

// Lines are padded by 16 bytes, which is free of bank conflicts for nvcuda::wmma.
template <int Lines, int Width> struct padded {
  static constexpr int stride = Width + 8;
  alignas(32) __half values[Lines * stride];

  __device__ void fill(const __half* from, int from_stride) {
#pragma unroll
    for (int i = 0; i < Lines * Width / 8; i += side) {
      const unsigned at = 8 * (i + threadIdx.x + 32 * (threadIdx.y + 2 * threadIdx.z));
      *reinterpret_cast<int4*>(values + at / Width * stride + at % Width) =
          *reinterpret_cast<const int4*>(from + at / Width * from_stride + at % Width);
    }
  }
};

template <class BLayout>
__global__ void through_shared(const __half* a, const __half* b, int b_stride, float* d, int n, int k) {
  constexpr int step = 64;
  __shared__ padded<side, step> a_tile;
  __shared__ std::conditional_t<std::is_same_v<BLayout, wmma::col_major>, padded<side, step>, padded<step, side>>
      b_tile;
  sums sum;
  clear(sum);
  for (int first = 0; first < k; first += step) {
    a_tile.fill(a + blockIdx.y * side * k + first, k);
    b_tile.fill(b + b_offset<BLayout>(first, blockIdx.x * side, b_stride), b_stride);
    __syncthreads();
#pragma unroll
    for (int i = 0; i < step; i += 16)
      multiply<BLayout>(sum, a_tile.values, a_tile.stride, b_tile.values, b_tile.stride, i);
    __syncthreads();
  }
  write(d, n, sum);
}
