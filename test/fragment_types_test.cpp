// The types and sizes of fragments.
#include "fragment_check.hpp"

namespace tile::test {
namespace {

TILE_TARGET_SUITE(FragmentTypes);

#ifndef TILE_BACKEND_CUDA
template <class Running, class Target, class Input, class Output, class Sum, int M, int N, int K> void expect_row() {
  if constexpr (std::is_same_v<Running, Target> && is_needed<Target>) {
    static_assert(mma_support_of<Target, Input, Output, Sum, M, N, K> != mma_support::none);
    constexpr bool may_narrow = one_of<Input, f16, bf16, i8> && !one_of<Sum, Input>;
    expect_fragments<Target, Input, Input, Output, Sum, M, N, K, false, may_narrow>();
  }
}

TYPED_TEST(FragmentTypes, AllOfRocwmmas) {
  int rows = 0;
#define ROW(...) expect_row<TypeParam, __VA_ARGS__>(), ++rows;
#include "rocwmma_fragments.inc"
#undef ROW
  EXPECT_EQ(rows, 157);
}
#endif

TYPED_TEST(FragmentTypes, SizesOtherThanTheInstructions) {
  if constexpr (is_needed<TypeParam>) {
    expect_fragments<TypeParam, f16, f16, f16, f16, 32, 16, 16>();
    expect_fragments<TypeParam, bf16, bf16, f32, f32, 48, 32, 48>();
    expect_fragments<TypeParam, f16, f16, f32, f32, 8, 32, 12>();
    expect_fragments<TypeParam, i8, i8, i32, i32, 32, 8, 1>();
  }
}

TYPED_TEST(FragmentTypes, NarrowInputsAreNativeOrWidened) {
  if constexpr (is_needed<TypeParam>) {
    expect_fragments<TypeParam, e4m3, e5m2, f32, f32, 16, 16, 128>();
    expect_fragments<TypeParam, e5m2fnuz, e4m3fnuz, f32, f32, 16, 16, 16>();
    expect_fragments<TypeParam, e2m1, e2m1, f32, f32, 32, 32, 32>();
    expect_fragments<TypeParam, i4, u4, i32, i32, 16, 16, 32>();
  }
}

template <class Target, class Input, int M, int K> void expect_if_supported() {
  using sum = sum_type<wmma::number_of<Input>>;
  if constexpr (mma_support_of<Target, wmma::number_of<Input>, sum, sum, M, M, K> != mma_support::none)
    expect_fragments<Target, Input, Input, sum, sum, M, M, K>();
}

TYPED_TEST(FragmentTypes, WideAndForeignInputs) {
  if constexpr (is_needed<TypeParam>) {
    expect_if_supported<TypeParam, f64, 8, 4>();
    expect_if_supported<TypeParam, f64, 16, 16>();
    expect_if_supported<TypeParam, wmma::precision::tf32, 16, 8>();
    expect_if_supported<TypeParam, u8, 16, 16>();
    using wmma::float16_t;
    expect_fragments<TypeParam, float16_t, float16_t, float16_t, f32, 16, 16, 16>();
#ifdef TILE_BACKEND_CUDA
    expect_fragments<TypeParam, __nv_bfloat16, __nv_bfloat16, f32, f32, 16, 16, 16>();
#endif
  }
}

TYPED_TEST(FragmentTypes, BoundsKeepAccessesInside) {
  if constexpr (is_needed<TypeParam>) {
    expect_fragments<TypeParam, f16, f16, f16, f32, 16, 16, 32, true>();
    expect_fragments<TypeParam, i4, i4, i32, i32, 16, 16, 32, true>();
  }
}

// All bytes are 0x38, but for one 0x80. That is 1 and -0 in OCP, and 0.5 and NaN in FNUZ.
template <class Target, class Fp8, int K> std::vector<f32> product_of_bytes() {
  const device_for<Target> gpu;
  std::vector<u32> bytes(16 * K / 4, 0x38383838);
  const buffer b(gpu, bytes);
  bytes[0] = 0x38383880;
  const buffer a(gpu, bytes);
  const buffer d(gpu, std::vector<f32>(256));
  run_wave<Target, multiply_fragments<Target, Fp8, Fp8, f32, 16, 16, K, false, false>>(
      gpu, product_arguments{{a.data(), K, wmma::mem_row_major, {}},
                             {b.data(), K, wmma::mem_col_major, {}},
                             {reinterpret_cast<u32*>(d.data()), 16, wmma::mem_row_major, {}},
                             false});
  return d.download(gpu);
}

TYPED_TEST(FragmentTypes, OcpAndFnuzAreNeverConfused) {
  if constexpr (is_needed<TypeParam>) {
    const std::vector<f32> ocp = product_of_bytes<TypeParam, e4m3, 32>();
    const std::vector<f32> fnuz = product_of_bytes<TypeParam, e4m3fnuz, 32>();
    for (int i = 0; i < 256; ++i) {
      ASSERT_EQ(ocp[i], i < 16 ? 31 : 32) << i;
      ASSERT_TRUE(i < 16 ? std::isnan(fnuz[i]) : fnuz[i] == 8) << i << ": " << fnuz[i];
    }
  }
}

}  // namespace
}  // namespace tile::test
