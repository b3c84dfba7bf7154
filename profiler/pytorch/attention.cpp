#include "queue.hpp"

using namespace tile;

namespace {

struct soft_cap {
  TILE_FN f32 operator()(f32 score, score_index /*at*/) const { return 30 * fast::tanh(score * (1.0F / 30)); }
};

struct alibi {
  const f32* slopes;

  TILE_FN f32 operator()(f32 score, score_index at) const {
    return score + slopes[at.head] * static_cast<f32>(at.distance);
  }
};

}  // namespace

extern "C" {

// `variant` is 0 for none, 1 for causal, 2 for a soft cap in a window, and 3 for causal ALiBi.
int tile_attention(const bf16* q, const bf16* k, const bf16* v, bf16* o, const f32* slopes, i64 batch, i64 heads,
                   i64 length, i64 size, i64 variant, i64 window, void* stream, void* scratch,
                   std::size_t scratch_bytes) {
  const auto run = [&](auto kernel) {
    const i64 sizes[]{batch, heads, length, size};
    return queue(decltype(kernel){.q = tensor_of(q, sizes),
                                  .k = tensor_of(k, sizes),
                                  .v = tensor_of(v, sizes),
                                  .o = tensor_of(o, sizes),
                                  .causal = variant > 0,
                                  .keys_before = window,
                                  .modify = kernel.modify},
                 stream, scratch, scratch_bytes);
  };
  if (variant == 2) return run(attention<bf16, 128, soft_cap>{});
  if (variant == 3) return run(attention<bf16, 128, alibi>{.modify = {slopes}});
  return size <= 64    ? run(attention<bf16, 64>{})
         : size <= 128 ? run(attention<bf16, 128>{})
                       : run(attention<bf16, 256>{});
}

// The pools are pages x tokens x heads x 128.
int tile_decode(const bf16* q, const bf16* k, const bf16* v, bf16* o, const i32* table, const i32* lengths, i64 batch,
                i64 heads, i64 kv_heads, i64 pages, i64 page_size, void* stream, void* scratch,
                std::size_t scratch_bytes) {
  const auto pool = [&](const bf16* data) {
    return tensor_of(data, {batch * pages, page_size, kv_heads, 128}).permute({0, 2, 1, 3});
  };
  const attention<bf16, 128> problem{.q = tensor_of(q, {batch, heads, 1, 128}),
                                     .k = pool(k),
                                     .v = pool(v),
                                     .o = tensor_of(o, {batch, heads, 1, 128}),
                                     .kv_lengths = lengths};
  return queue(decode{problem, matrix<const i32>{table, batch, pages}}, stream, scratch, scratch_bytes);
}
}
