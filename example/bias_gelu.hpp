// out = gelu(x w + bias) + residual
#pragma once

#include <tile/tile.hpp>

namespace example {
using namespace tile;

template <class Pipeline = default_pipeline>
void bias_gelu(const device& gpu, matrix<const bf16> x, matrix<const bf16, col_major> w, matrix<const bf16> bias,
               matrix<const bf16> residual, matrix<bf16> out) {
  const auto epilogue = [] TILE_LAMBDA(f32 sum, f32 b, f32 r) { return fast::gelu(sum + b) + r; };
  launch<Pipeline>(gpu, fused_gemm{product{x, w}, inputs(per_col{bias}, residual), epilogue, outputs(out)});
}

}  // namespace example
