#include "queue.hpp"

using namespace tile;

namespace {

// Without a residual its pointers are null.
template <class Out>
rmsnorm<bf16, Out> norm_of(const bf16* x, const bf16* gamma, Out* y, const bf16* residual, bf16* sum, i64 m, i64 n) {
  const i64 added = residual != nullptr ? m : 0;
  return {.x = {x, m, n},
          .gamma = gamma,
          .y = {y, m, n},
          .residual = {residual, added, n},
          .residual_out = {sum, added, n}};
}

}  // namespace

extern "C" {

int tile_rmsnorm(const bf16* x, const bf16* gamma, const bf16* residual, bf16* y, bf16* sum, i64 m, i64 n, void* stream,
                 void* scratch, std::size_t scratch_bytes) {
  return queue(norm_of(x, gamma, y, residual, sum, m, n), stream, scratch, scratch_bytes);
}

int tile_layernorm(const bf16* x, const bf16* gamma, const bf16* beta, bf16* y, i64 m, i64 n, void* stream,
                   void* scratch, std::size_t scratch_bytes) {
  return queue(layernorm<bf16>{{x, m, n}, gamma, beta, {y, m, n}}, stream, scratch, scratch_bytes);
}

int tile_rmsnorm_to_fp8(const bf16* x, const bf16* gamma, const bf16* residual, e4m3* y, bf16* sum, f32* scales, i64 m,
                        i64 n, void* stream, void* scratch, std::size_t scratch_bytes) {
  auto norm = norm_of(x, gamma, y, residual, sum, m, n);
  norm.row_scales = scales;
  return queue(norm, stream, scratch, scratch_bytes);
}

int tile_softmax(const bf16* x, bf16* y, i64 m, i64 n, void* stream, void* scratch, std::size_t scratch_bytes) {
  return queue(softmax<bf16>{{x, m, n}, {y, m, n}}, stream, scratch, scratch_bytes);
}
}
