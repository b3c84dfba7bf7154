#include "queue.hpp"

using namespace tile;

extern "C" {

int tile_int4_gemm(const bf16* a, const packed<i4>* b, const bf16* scales, bf16* d, i64 m, i64 n, i64 k, void* stream,
                   void* scratch, std::size_t scratch_bytes) {
  return queue(int4_gemm<bf16>{{a, m, k}, {b, k / 2, n}, {d, m, n}, {scales, ceil_div<i64>(k, 128), n}}, stream,
               scratch, scratch_bytes);
}

int tile_grouped_gemm(const bf16* a, const bf16* b, const i32* group_rows, bf16* d, i64 groups, i64 rows, i64 n, i64 k,
                      void* stream, void* scratch, std::size_t scratch_bytes) {
  return queue(grouped_gemm<bf16>{{{a, rows, k}, {b, k, n}, {d, rows, n}}, group_rows, groups}, stream, scratch,
               scratch_bytes);
}

int tile_block_scaled_gemm(const e4m3* a, const e4m3* b, const f32* a_scales, const f32* b_scales, bf16* d, i64 m,
                           i64 n, i64 k, void* stream, void* scratch, std::size_t scratch_bytes) {
  const i64 blocks = ceil_div<i64>(k, 128);
  return queue(
      block_scaled_gemm<e4m3>{
          {a, m, k}, {b, k, n}, {d, m, n}, {a_scales, m, blocks}, {b_scales, blocks, ceil_div<i64>(n, 128)}},
      stream, scratch, scratch_bytes);
}
}
