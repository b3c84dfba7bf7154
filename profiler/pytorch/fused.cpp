// The examples, as they are.
#include "../../example/bias_gelu.hpp"
#include "../../example/convolution.hpp"
#include "../../example/log_sum_exp.hpp"
#include "../../example/mlp.hpp"
#include "../../example/nearest_centroid.hpp"
#include "../../example/swiglu.hpp"
#include "../../example/transpose.hpp"
#include "queue.hpp"

using namespace example;

extern "C" {

int tile_bias_gelu(const bf16* x, const bf16* w, const bf16* bias, const bf16* residual, bf16* out, i64 m, i64 n, i64 k,
                   void* stream) {
  return on_stream(stream, [&](const device& gpu) {
    bias_gelu(gpu, {x, m, k}, {w, k, n}, {bias, 1, n}, {residual, m, n}, {out, m, n});
  });
}

int tile_swiglu(const bf16* x, const bf16* gate, const bf16* up, bf16* out, i64 m, i64 n, i64 k, void* stream,
                void* scratch, std::size_t scratch_bytes) {
  return queue(swiglu{{x, m, k}, {gate, k, n}, {up, k, n}, {out, m, n}}, stream, scratch, scratch_bytes);
}

int tile_mlp(const bf16* x, const bf16* up, const bf16* down, bf16* out, i64 m, i64 hidden, i64 width, void* stream,
             void* scratch, std::size_t scratch_bytes) {
  return queue(mlp<128>{{x, m, width}, {up, hidden, width}, {down, width, hidden}, {out, m, width}}, stream, scratch,
               scratch_bytes);
}

int tile_argmax(const bf16* x, const bf16* w, i32* out, i64 m, i64 n, i64 k, void* stream, void* scratch,
                std::size_t scratch_bytes) {
  return queue(nearest_centroid<128>{{x, m, k}, {w, n, k}, {out, m, 1}}, stream, scratch, scratch_bytes);
}

int tile_log_sum_exp(const bf16* x, const bf16* w, f32* out, i64 m, i64 n, i64 k, void* stream, void* scratch,
                     std::size_t scratch_bytes) {
  return queue(log_sum_exp{{x, m, k}, {w, k, n}, {out, m, 1}}, stream, scratch, scratch_bytes);
}

int tile_convolve(const bf16* images, const bf16* filters, bf16* out, i64 batch, i64 side, i64 channels, i64 stride,
                  void* stream) {
  return on_stream(stream, [&](const device& gpu) {
    convolve(gpu, images, filters, out, {batch, side, side, channels, channels, 3, 3, stride, 1});
  });
}

int tile_transpose(const bf16* from, bf16* to, i64 rows, i64 cols, void* stream, void* scratch,
                   std::size_t scratch_bytes) {
  return queue(transpose<bf16>{{from, rows, cols}, {to, cols, rows}}, stream, scratch, scratch_bytes);
}
}
