// GEMMs on types other than the 16-bit ones, and with scales.
#include "gemm_check.hpp"

namespace tile::test {
namespace {

TILE_TARGET_SUITE(Types);

template <class Target, class... Names> constexpr bool is_one_of(Names... names) {
  return Target::name.starts_with("sm_") || ((Target::name == names) || ...);
}

TYPED_TEST(Types, WideFloats) {
  if constexpr (is_one_of<TypeParam>("gfx908", "gfx942", "gfx1100")) {
    expect_exact<TypeParam, small_pipeline, f32, f32, col_major, col_major>({70, 50, 45, 1, 1, 2, -1});
    expect_exact<TypeParam, small_pipeline, f64, f64, row_major, row_major>({70, 50, 45, 0, 0, 2, -1});

    // tf32 would lose the last bit.
    const device_for<TypeParam> gpu;
    const buffer<f32> x(gpu, std::vector<f32>{1 + 0x1p-23F, 1, 0});
    launch<small_pipeline>(
        gpu, gemm<f32, f32, col_major, col_major>{{x.data(), 1, 1}, {x.data() + 1, 1, 1}, {x.data() + 2, 1, 1}});
    EXPECT_EQ(x.download(gpu)[2], 1 + 0x1p-23F);
  }
}

TYPED_TEST(Types, EightBits) {
  expect_exact<TypeParam, large_pipeline, i8, i32>({150, 270, 400, 0, 0, 3, -2});
  expect_exact<TypeParam, small_pipeline, e4m3, f32, col_major, row_major>({70, 50, 333, 3, 1});
  if constexpr (is_one_of<TypeParam>("gfx942", "gfx950")) {
    using native = std::conditional_t<TypeParam::name == "gfx942", e4m3fnuz, e4m3>;
    expect_exact<TypeParam, large_pipeline, native, bf16>({150, 270, 400});
  }
}

// A matrix of numbers that are exact in T, kept both as stored and as f32.
template <class T, order Order = row_major> struct exact_matrix {
  matrix<f32, Order> plain;
  std::vector<f32> values;
  buffer<T> memory;

  template <class Device, class Value>
  exact_matrix(const Device& gpu, i64 rows, i64 cols, Value value)
      : plain{nullptr, rows, cols}, values(generate(value)), memory(gpu, stored()) {
    plain.data = values.data();
  }

  matrix<T, Order> view() const {
    constexpr int count = unpacked<T>::count;
    return memory.template view<Order>(plain.rows / (Order == col_major ? count : 1),
                                       plain.cols / (Order == row_major ? count : 1));
  }

 private:
  template <class Value> std::vector<f32> generate(Value value) const {
    std::vector<f32> all(plain.rows * plain.cols);
    for (i64 row = 0; row < plain.rows; ++row)
      for (i64 col = 0; col < plain.cols; ++col) all[plain.offset(row, col)] = value(row, col);
    return all;
  }

  std::vector<T> stored() const {
    using number = typename unpacked<T>::type;
    std::vector<T> all;
    for (std::size_t i = 0; i < values.size(); i += unpacked<T>::count) {
      if constexpr (unpacked<T>::count == 2)
        all.emplace_back(number(values[i]), number(values[i + 1]));
      else
        all.push_back(static_cast<T>(values[i]));
    }
    return all;
  }
};

auto integers(int lowest, int count) {
  return [=, random = std::mt19937(count)](i64, i64) mutable {
    return static_cast<f32>(lowest + static_cast<int>(random() % count));
  };
}

auto powers_of_two(u32 seed) {
  return
      [random = std::mt19937(seed)](i64, i64) mutable { return std::ldexp(1.0F, static_cast<int>(random() % 4) - 2); };
}

// Checks D against the sum of a * b * scale(row, k, col).
template <class Kernel, class Device, class A, class B, class Pipeline, class Scale, class... Scales>
void expect_scaled(const Device& gpu, const A& a, const B& b, Pipeline pipeline, Scale scale, const Scales&... scales) {
  const i64 m = a.plain.rows;
  const i64 n = b.plain.cols;
  const buffer<f32> d(gpu, std::vector<f32>(m * n, NAN));
  launch(gpu, Kernel{a.view(), b.view(), d.view(m, n), scales.view()...}, pipeline);
  const std::vector<f32> found = d.download(gpu);
  for (i64 i = 0; i < m * n; ++i) {
    f64 sum = 0;
    for (i64 k = 0; k < a.plain.cols; ++k) sum += a.plain(i / n, k) * b.plain(k, i % n) * scale(i / n, k, i % n);
    ASSERT_EQ(found[i], sum) << "row " << i / n << ", column " << i % n << ", K " << a.plain.cols;
  }
}

constexpr auto in_three = scheduled<small_pipeline>(split_k{3});

TYPED_TEST(Types, DispatchHasNoHoles) {
  if constexpr (is_one_of<TypeParam>("gfx950"))
    for (const int m : {1, 255, 256, 512}) expect_exact<TypeParam, default_pipeline, e4m3, bf16>({m, 32, 4096});
}

TYPED_TEST(Types, Fp8WithScales) {
  if constexpr (is_one_of<TypeParam>("gfx942", "gfx950", "gfx1100", "gfx1201")) {
    using fp8 = std::conditional_t<TypeParam::name == "gfx942", e4m3fnuz, e4m3>;
    const device_for<TypeParam> gpu;
    for (const int k : {400, 0}) {
      const exact_matrix<fp8> a(gpu, 70, k, integers(-3, 7));
      const exact_matrix<fp8, col_major> b(gpu, k, 270, integers(-2, 5));
      for (const bool per_tensor : {false, true}) {
        const exact_matrix<f32> rows(gpu, per_tensor ? 1 : 70, 1, powers_of_two(1));
        const exact_matrix<f32> cols(gpu, 1, per_tensor ? 1 : 270, powers_of_two(2));
        const auto scale = [&](i64 i, i64, i64 j) {
          return rows.values[per_tensor ? 0 : i] * cols.values[per_tensor ? 0 : j];
        };
        expect_scaled<scaled_gemm<fp8, f32>>(gpu, a, b, in_three, scale, rows, cols);
      }
      const exact_matrix<f32, col_major> rows(gpu, 70, ceil_div(k, 128), powers_of_two(3));
      const exact_matrix<f32, col_major> cols(gpu, ceil_div(k, 128), 3, powers_of_two(4));
      const auto scale = [&](i64 i, i64 l, i64 j) { return rows.plain(i, l / 128) * cols.plain(l / 128, j / 128); };
      expect_scaled<block_scaled_gemm<fp8, f32>>(gpu, a, b, in_three, scale, rows, cols);
      if constexpr (is_one_of<TypeParam>())
        expect_scaled<block_scaled_gemm<fp8, f32>>(gpu, a, b, large_pipeline{}, scale, rows, cols);
    }
  }
}

// Hopper's own fp8 accumulator would stay near 65536.
TYPED_TEST(Types, Fp8SumsKeepSmallTerms) {
  const device_for<TypeParam> gpu;
  const exact_matrix<e4m3, col_major> a(gpu, 16, 8192, [](i64, i64 k) { return k == 0 ? 256 : 0.25F; });
  const exact_matrix<e4m3> b(gpu, 8192, 16, [](i64 k, i64) { return k == 0 ? 256 : 0.25F; });
  const buffer<f32> d(gpu, 256);
  launch<small_pipeline>(gpu, gemm<e4m3, f32, col_major, row_major>{a.view(), b.view(), d.view(16, 16)});
  for (const f32 value : d.download(gpu)) ASSERT_NEAR(value, 66047.9375, 16);
}

template <class Target, class In, int Group, class Pipeline> void expect_int4(Pipeline pipeline) {
  const device_for<Target> gpu;
  const exact_matrix<In> a(gpu, 21, 586, integers(-3, 7));
  const exact_matrix<packed<i4>, col_major> b(gpu, 586, 150, integers(-8, 16));
  const exact_matrix<In, col_major> scales(gpu, ceil_div(586, Group), 150, powers_of_two(5));
  expect_scaled<int4_gemm<In, f32, Group>>(
      gpu, a, b, pipeline, [&](i64, i64 k, i64 j) { return scales.plain(k / Group, j); }, scales);
}

TYPED_TEST(Types, Int4Weights) {
  if constexpr (is_one_of<TypeParam>("gfx942", "gfx1100")) expect_int4<TypeParam, bf16, 128>(in_three);
  if constexpr (is_one_of<TypeParam>("gfx950", "gfx1201")) expect_int4<TypeParam, f16, 32>(large_pipeline{});
}

template <class Target, class In, class Pipeline> void expect_mx(i64 m = 70, i64 depth = 330) {
  const device_for<Target> gpu;
  const exact_matrix<In> a(gpu, m, depth, integers(-3, 7));
  const exact_matrix<In, col_major> b(gpu, depth, 150, integers(-4, 9));
  const exact_matrix<e8m0> rows(gpu, m, ceil_div<i64>(depth, 32), powers_of_two(6));
  const exact_matrix<e8m0, col_major> cols(gpu, ceil_div<i64>(depth, 32), 150, powers_of_two(7));
  const auto scale = [&](i64 i, i64 k, i64 j) { return rows.plain(i, k / 32) * cols.plain(k / 32, j); };
  expect_scaled<mx_gemm<In, f32>>(gpu, a, b, Pipeline{}, scale, rows, cols);
}

TYPED_TEST(Types, Microscaling) {
  if constexpr (is_one_of<TypeParam>("gfx950", "gfx1201")) expect_mx<TypeParam, e4m3, small_pipeline>();
  if constexpr (is_one_of<TypeParam>("gfx950", "gfx942")) expect_mx<TypeParam, packed<e2m1>, small_pipeline>();
  if constexpr (TypeParam::name == "gfx950") expect_mx<TypeParam, e5m2, large_pipeline>();
}

TYPED_TEST(Types, MicroscalingWidensFirst) {
  using In = std::conditional_t<TypeParam::name == "gfx1201", e4m3, packed<e2m1>>;
  if constexpr (is_one_of<TypeParam>("gfx942", "gfx1201"))
    for (const auto& [m, k] : {std::pair{70, 330}, {70, 512}, {70, 0}, {3, 330}})
      expect_mx<TypeParam, In, default_pipeline>(m, k);
}

}  // namespace
}  // namespace tile::test
