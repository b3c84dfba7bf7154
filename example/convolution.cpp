#include "convolution.hpp"

#include "verify.hpp"

using namespace example;

int main(int argc, char** argv) {
  return run(argc, argv, [](const device& gpu) {
    bool verified = true;
    for (const convolution_sizes& s :
         {convolution_sizes{2, 11, 9, 24, 40, 3, 3, 1, 1, 1}, convolution_sizes{3, 12, 9, 64, 24, 3, 2, 2, 2, 3},
          convolution_sizes{2, 19, 17, 3, 20, 5, 3, 2, 3, 2}}) {
      const auto places = [&](i64 size, i64 taps) {
        return (size + 2 * s.padding - (taps - 1) * s.dilation - 1) / s.stride + 1;
      };
      const i64 height = places(s.height, s.filter_height);
      const i64 width = places(s.width, s.filter_width);
      const sample<bf16> images(gpu, s.batch * s.height * s.width, s.channels);
      const sample<bf16> filters(gpu, s.filters, s.filter_height * s.filter_width * s.channels);
      const sample<bf16> out(gpu, s.batch * height * width, s.filters);
      convolve<large_pipeline>(gpu, images.view().data, filters.view().data, out.view().data, s);
      verified &= out.holds("convolution", 5e-3, [&](i64 pixel, i64 filter) {
        f64 sum = 0;
        for (i64 tap = 0; tap < s.filter_height * s.filter_width; ++tap) {
          const i64 y = pixel / width % height * s.stride + tap / s.filter_width * s.dilation - s.padding;
          const i64 x = pixel % width * s.stride + tap % s.filter_width * s.dilation - s.padding;
          if (y < 0 || y >= s.height || x < 0 || x >= s.width) continue;
          for (i64 c = 0; c < s.channels; ++c)
            sum += images((pixel / width / height * s.height + y) * s.width + x, c) *
                   filters(filter, tap * s.channels + c);
        }
        return sum;
      });
    }
    return verified;
  });
}
