// Only compiled: every default pipeline of every kind of kernel must pass the LDS and register checks on every target.
#include <tile/tile.hpp>

namespace {
using namespace tile;

template <class... Kernels> void launch_each(const device& gpu) { (launch(gpu, Kernels{}), ...); }

[[maybe_unused]] void launch_all(const device& gpu) {
  launch_each<gemm<f64>, gemm<f64, f64, col_major, row_major>, gemm<f32>, gemm<f32, f32, col_major, row_major>,
              gemm<i8, f32, col_major, row_major>, gemm<e5m2, f16, col_major, row_major>, gemm<e4m3fnuz, bf16>,
              scaled_gemm<i8>, scaled_gemm<e4m3, bf16, e5m2>, block_scaled_gemm<e4m3>, int4_gemm<f16, f16, 64>,
              mx_gemm<e4m3>, mx_gemm<packed<e2m1>>, batched_gemm<bf16>, grouped_gemm<bf16, bf16, row_major>,
              gemm_list<gemm<i8, i32>>>(gpu);
}

}  // namespace
