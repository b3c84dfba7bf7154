// The same kernels' source on tile::wmma and on nvcuda::wmma.
#include <mma.h>

#include <tile/wmma.hpp>

#include "contest.hpp"

namespace ours {
namespace wmma = tile::wmma;
#include "fragment_gemms.inc"
}  // namespace ours

namespace theirs {
namespace wmma = nvcuda::wmma;
#include "fragment_gemms.inc"  // NOLINT(readability-duplicate-include)
}  // namespace theirs

using namespace tile;
using namespace tile::benchmark;

namespace {

void compare_kernels(const device& gpu, int m, int n, int k) {
  const rotation<__half> a(gpu, m * k, 1);
  const rotation<__half> b(gpu, k * n, 2);
  const buffer<f32> d(gpu, m * n);
  const auto both = [&](const char* name, int b_stride, auto our_kernel, auto their_kernel) {
    const auto with = [&](auto kernel) {
      return [&, kernel](int i) {
        launch_kernel(gpu, kernel, {dim3(n / ours::side, m / ours::side), dim3(32, 2, 2)}, a[i], b[i], b_stride,
                      d.data(), n, k);
      };
    };
    compare(gpu, error(name, ", ", m, "x", n, "x", k).what(), d,
            {{"ours", with(our_kernel)}, {"nvcuda", with(their_kernel)}});
  };
  both("from global, rc", k, ours::from_global<wmma::col_major>, theirs::from_global<nvcuda::wmma::col_major>);
  both("from global, rr", n, ours::from_global<wmma::row_major>, theirs::from_global<nvcuda::wmma::row_major>);
  both("through shared, rc", k, ours::through_shared<wmma::col_major>, theirs::through_shared<nvcuda::wmma::col_major>);
  both("through shared, rr", n, ours::through_shared<wmma::row_major>, theirs::through_shared<nvcuda::wmma::row_major>);
}

}  // namespace

int main() try {
  const device gpu = gpu_with_stream();
  std::printf("%s\n", gpu.model().c_str());
  compare_kernels(gpu, 640, 896, 384);
  compare_kernels(gpu, 4608, 3840, 2560);
} catch (const std::exception& failure) {
  std::fprintf(stderr, "%s\n", failure.what());
  return 1;
}
