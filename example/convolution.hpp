// A forward 2-D convolution is a view and a GEMM. Images are NHWC, and filters KRSC.
#pragma once

#include <tile/tile.hpp>

namespace example {
using namespace tile;

struct convolution_sizes {
  i64 batch, height, width, channels;
  i64 filters, filter_height, filter_width;
  i64 stride = 1, padding = 0, dilation = 1;
};

// A row for each output pixel, and a column for each tap and channel.
inline auto patches(const bf16* images, const convolution_sizes& s) {
  return as_matrix<3>(tensor_of(images, {s.batch, s.height, s.width, s.channels})
                          .pad<1>(s.padding, s.padding)
                          .pad<2>(s.padding, s.padding)
                          .slide<2>(s.filter_width, s.stride, s.dilation)
                          .slide<1>(s.filter_height, s.stride, s.dilation)  // N P R Q S C
                          .permute({0, 1, 3, 2, 4, 5}));
}

template <class Pipeline = default_pipeline>
void convolve(const device& gpu, const bf16* images, const bf16* filters, bf16* out, const convolution_sizes& s) {
  const auto a = patches(images, s);
  const matrix<const bf16, col_major> b{filters, a.cols, s.filters};
  const auto unchanged = [] TILE_LAMBDA(f32 sum) { return sum; };
  launch<Pipeline>(gpu, fused_gemm{product{a, b}, inputs(), unchanged, outputs(matrix<bf16>{out, a.rows, b.cols})});
}

}  // namespace example
