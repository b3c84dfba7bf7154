// Runs the kernels of docs/tutorial.md.
#include <docs/tutorial_1.inc>

#include "../example/verify.hpp"
#include "on_target.hpp"

// nvcc wants the function around a lambda to have linkage.
namespace tutorial {
// clang-format off
#include <docs/tutorial_2.inc>
#include <docs/tutorial_3.inc>
#include <docs/tutorial_4.inc>
#include <docs/tutorial_5.inc>
#include <docs/tutorial_6.inc>
#include <docs/tutorial_7.inc>
// clang-format on
}  // namespace tutorial

namespace tile::test {
namespace {

using example::sample;

template <class Target> device device_of() {
#ifdef TILE_BACKEND_EMULATOR
  return device(Target::name);
#else
  return device();
#endif
}

TILE_TARGET_SUITE(Tutorial);

TYPED_TEST(Tutorial, CopiesAndNormalizes) {
  const device gpu = device_of<TypeParam>();
  std::vector<bf16> values(35 * 70);
  for (std::size_t i = 0; i < values.size(); ++i) values[i] = bf16(static_cast<f32>(i % 251));
  EXPECT_TRUE(std::ranges::equal(tutorial::copy_of(gpu, values, 35, 70), values, {}, &bf16::bits, &bf16::bits));

  const sample<f32> x(gpu, 21, 100);
  launch(gpu, tutorial::unit_rows{x.view()});
  EXPECT_TRUE(x.holds("unit rows", 1e-6, [&](i64 i, i64 j) { return x(i, j) / std::sqrt(x.dot(i, x, i)); }));
}

TYPED_TEST(Tutorial, FusesEpilogues) {
  const device gpu = device_of<TypeParam>();
  const sample<f16> x(gpu, 70, 40);
  const sample<f16> w(gpu, 90, 40);
  const sample<f32> bias(gpu, 1, 90);
  const sample<f16> residual(gpu, 70, 90);
  const sample<f16> first(gpu, 70, 90);
  const sample<f16> second(gpu, 70, 90);
  launch<small_pipeline>(gpu, tutorial::relu_gemm{x.view(), transposed(w.view()), first.view()});
  EXPECT_TRUE(first.holds("ReLU", 1e-3, [&](i64 i, i64 j) { return std::max(x.dot(i, w, j), 0.0); }));

  tutorial::layer(gpu, x.view(), transposed(w.view()), bias.view(), residual.view(), first.view(), second.view());
  const auto biased = [&](i64 i, i64 j) { return x.dot(i, w, j) + bias(0, j); };
  EXPECT_TRUE(first.holds("bias", 1e-3, biased));
  EXPECT_TRUE(second.holds("GELU", 2e-3, [&](i64 i, i64 j) {
    return biased(i, j) * std::erfc(-biased(i, j) / std::numbers::sqrt2) / 2 + residual(i, j);
  }));
}

TYPED_TEST(Tutorial, ChainsTwoProducts) {
  const device gpu = device_of<TypeParam>();
  const sample<f16> q(gpu, 70, 24, 0.5F);
  const sample<f16> k(gpu, 150, 24, 0.5F);
  const sample<f16> v(gpu, 150, 40);
  const sample<f32> out(gpu, 70, 40);
  launch(gpu, tutorial::squared_attention{q.view(), k.view(), v.view(), out.view()});
  EXPECT_TRUE(out.holds("two products", 3e-3, [&](i64 i, i64 j) {
    f64 sum = 0;
    for (i64 key = 0; key < 150; ++key) sum += std::pow(q.dot(i, k, key), 2) * v(key, j);
    return sum;
  }));
}

}  // namespace
}  // namespace tile::test
