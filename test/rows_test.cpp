// Norms, softmax and top-k softmax against f64, with few and many threads to a row.
#include <algorithm>
#include <numeric>

#include "guarded_matrix.hpp"

namespace tile::test {
namespace {

TILE_TARGET_SUITE(Rows);

struct row_case {
  i64 rows, cols;
  placement place{};
  int threads = 0;

  friend std::ostream& operator<<(std::ostream& out, const row_case& c) {
    return out << c.rows << "x" << c.cols << ", gap " << c.place.gap << ", offset " << c.place.offset << ", threads "
               << c.threads;
  }
};

// Widths are spread evenly over the powers of two.
std::vector<row_case> row_cases(u32 seed, int count, int width_bits) {
  std::mt19937 random(seed);
  const auto below = [&](int limit) { return static_cast<int>(random() % limit); };
  std::vector<row_case> cases{{0, 8},
                              {3, 0},
                              {2, 1},
                              {70, 32, {}, 1},
                              {9, 15, {0, 1}},
                              {3, 1024},
                              {9, 1537, {}, 20},
                              {2, 3071, {0, 5}, 192},
                              {17, 16392}};
  for (int i = 0; i < count; ++i) {
    const int least = 1 << (1 + i % (width_bits - 1));
    const int cols = least + below(least);
    const bool is_aligned = below(2) == 0;
    cases.push_back({1 + below(greater(2, lesser(40, 8192 / cols))),
                     is_aligned ? round_up(cols, 8) : cols,
                     {is_aligned ? 8 * below(2) : below(9), is_aligned ? 0 : below(8)},
                     below(2) * below(1 << below(9))});
  }
  return cases;
}

std::vector<f64> normalized(const f64* row, i64 cols, bool subtracts_mean, f64 eps) {
  const f64 mean = subtracts_mean ? sum_of(cols, [&](i64 i) { return row[i]; }) / cols : 0;
  const f64 variance = sum_of(cols, [&](i64 i) { return std::pow(row[i] - mean, 2); }) / cols;
  std::vector<f64> result(cols);
  for (i64 i = 0; i < cols; ++i) result[i] = (row[i] - mean) / std::sqrt(variance + eps);
  return result;
}

// Each case draws which of the optional operands it has.
template <class Target, bool SubtractsMean, class T, class Out, class Weight>
void expect_norm(const row_case& c, std::mt19937& random) {
  const u32 options = random();
  SCOPED_TRACE(testing::Message() << c << ", options " << options % 64);
  const auto has = [&](int bit) { return ((options >> bit) & 1U) != 0; };
  const device_for<Target> gpu;
  const guarded_matrix<T> x(gpu, c.rows, c.cols, c.place, uniform(random, -1, 3));
  guarded_matrix<T> residual(gpu, c.rows, c.cols, {c.place.offset, c.place.gap}, uniform(random, -1, 1));
  const guarded_matrix<Weight> gamma(gpu, 1, c.cols, c.place, uniform(random, -2, 2));
  const guarded_matrix<Weight> beta(gpu, 1, c.cols, c.place, uniform(random, -1, 1));
  const guarded_matrix<f32> scale(gpu, 1, 1, {}, everywhere(0x1p-7));
  guarded_matrix<f32> scales(gpu, c.rows, 1, {0, 1});
  guarded_matrix<Out> y(gpu, c.rows, c.cols, c.place);

  row_norm<SubtractsMean, T, Out, Weight> norm{.x = x.view(), .y = y.view(), .eps = 1e-2F};
  if (has(1)) norm.residual = norm.residual_out = residual.view();
  if (has(2)) norm.gamma = gamma.view().data;
  if (has(4)) norm.beta = beta.view().data;
  const bool has_one_scale = quantized_type<Out> && has(5);
  if (has_one_scale)
    norm.scale = scale.view().data;
  else if (quantized_type<Out>)
    norm.row_scales = scales.view().data;
  launch(gpu, norm, row_threads{c.threads});

  std::vector<f64> sums;
  std::vector<f64> right;
  std::vector<f64> largest(c.rows);
  for (i64 row = 0; row < c.rows; ++row) {
    for (i64 col = 0; col < c.cols; ++col)
      sums.push_back(number_cast<f64>(number_cast<T>(x(row, col) + static_cast<f64>(has(1)) * residual(row, col))));
    for (i64 col = 0; const f64 value : normalized(sums.data() + row * c.cols, c.cols, SubtractsMean, norm.eps)) {
      right.push_back(value * (norm.gamma != nullptr ? gamma(0, col) : 1) + static_cast<f64>(has(4)) * beta(0, col));
      largest[row] = std::max(largest[row], std::abs(right.back()));
      ++col;
    }
  }

  residual.download(gpu);
  scales.download(gpu);
  y.download(gpu);
  if (has(1)) residual.expect_near([&](i64 row, i64 col) { return sums[row * c.cols + col]; }, 0);
  if constexpr (quantized_type<Out>) {
    const f64 range = largest_quantized<Out>();
    if (!has(5)) scales.expect_near([&](i64 row, i64 /*col*/) { return largest[row] / range; }, 1e-5 / range);
    y.expect_near(
        [&](i64 row, i64 col) {
          return std::clamp(right[row * c.cols + col] / (has(5) ? scale(0, 0) : scales(row, 0)), -range, range);
        },
        (is_integer<Out> ? 0.5 : 0x1p-10) + 2e-6 * range);
  } else {
    y.expect_near([&](i64 row, i64 col) { return right[row * c.cols + col]; }, 1e-5);
  }
}

TYPED_TEST(Rows, NormsOfAnyWidthStrideAndAlignment) {
  std::mt19937 random(1);
  for (const row_case& c : row_cases(1, 30, 16)) expect_norm<TypeParam, false, bf16, bf16, f32>(c, random);
  for (const row_case& c : row_cases(2, 12, 13)) expect_norm<TypeParam, true, f32, f32, f32>(c, random);
}

TYPED_TEST(Rows, QuantizedNorms) {
  std::mt19937 random(2);
  for (const row_case& c : row_cases(3, 12, 13)) {
    expect_norm<TypeParam, false, f16, i8, f32>(c, random);
    expect_norm<TypeParam, true, bf16, e4m3, bf16>(c, random);
  }
}

TYPED_TEST(Rows, ZeroAndNanRowsShowInTheirScales) {
  const device_for<TypeParam> gpu;
  const guarded_matrix<f16> x(gpu, 3, 5, {}, [](i64 row, i64 col) {
    return row == 0 ? 0 : row == col / 2 + 1 ? nan : 1;
  });
  guarded_matrix<i8> y(gpu, 3, 5);
  guarded_matrix<f32> scales(gpu, 3, 1, {}, everywhere(7));
  launch(gpu, rmsnorm<f16, i8, f32>{.x = x.view(), .y = y.view(), .row_scales = scales.view().data});
  y.download(gpu);
  scales.download(gpu);
  y.expect_near(everywhere(0), 0);
  EXPECT_EQ(scales(0, 0), 0x1p-126);
  EXPECT_TRUE(std::isnan(scales(1, 0)) && std::isnan(scales(2, 0)));
}

// A mean far from zero must not cost the variance its digits either.
TYPED_TEST(Rows, PaddingStaysOutOfTheStatistics) {
  const device_for<TypeParam> gpu;
  guarded_matrix<f32> x(gpu, 2, 3, {}, [](i64 row, i64 col) { return 1e6 * row + col + 1; });
  launch(gpu, layernorm<f32>{.x = x.view(), .y = x.view()});
  x.download(gpu);
  x.expect_near([](i64 /*row*/, i64 col) { return 1.22474 * (col - 1); }, 1e-5);
}

TYPED_TEST(Rows, Bf16RoundsToNearestEven) {
  const device_for<TypeParam> gpu;
  const guarded_matrix<bf16> x(gpu, 1, 64, {}, everywhere(1));
  guarded_matrix<bf16> residual(gpu, 1, 64, {}, everywhere(3.0 / 512));
  launch(gpu, rmsnorm<bf16, bf16, f32>{
                  .x = x.view(), .y = x.view(), .residual = residual.view(), .residual_out = residual.view()});
  residual.download(gpu);
  for (const bf16 sum : residual.stored()) EXPECT_EQ(sum.bits, 0x3f81);

  // With an x of zero, beta goes through the kernel's own conversions: of a run, and of single columns.
  std::vector<f32> unrounded;
  for (int i = 0; i < 4; ++i)
    unrounded.insert(unrounded.end(), {1 + 1.0F / 256, 1 + 3.0F / 256, bit_cast<f32>(0x7f800001U)});
  const buffer beta(gpu, unrounded);
  guarded_matrix<bf16> y(gpu, 1, 12, {}, everywhere(0));
  launch(gpu, rmsnorm<bf16, bf16, f32>{.x = y.view(), .beta = beta.data(), .y = y.view()});
  y.download(gpu);
  for (int i = 0; i < 12; i += 3) {
    EXPECT_EQ(y.stored()[i].bits, 0x3f80);
    EXPECT_EQ(y.stored()[i + 1].bits, 0x3f82);
    EXPECT_TRUE(std::isnan(y(0, i + 2)));
  }
}

// Logits far from zero, of which some are masked.
auto masked_logits(std::mt19937& random) {
  return [&random](i64 row, i64 col) {
    return random() % 8 == 0 ? -inf : uniform(random, 90, 110)(row, col) * (row % 2 == 0 ? 1 : -1);
  };
}

template <class T> std::vector<f64> softmax_of(const guarded_matrix<T>& x, i64 row) {
  const f64 sum = sum_of(x.view().cols, [&](i64 col) { return std::exp(x(row, col)); });
  std::vector<f64> weights(x.view().cols);
  for (i64 col = 0; col < std::ssize(weights); ++col) weights[col] = sum == 0 ? 0 : std::exp(x(row, col)) / sum;
  return weights;
}

template <class Target, class T> void expect_softmax(const row_case& c, std::mt19937& random) {
  SCOPED_TRACE(testing::Message() << c);
  const device_for<Target> gpu;
  const guarded_matrix<T> x(gpu, c.rows, c.cols, c.place, masked_logits(random));
  guarded_matrix<T> y(gpu, c.rows, c.cols, {c.place.gap, c.place.offset / 2});
  const softmax<T> kernel{x.view(), y.view()};
  if (c.threads == 0)
    launch(gpu, kernel);
  else
    launch(gpu, kernel, row_threads{c.threads});
  y.download(gpu);
  for (i64 row = 0; row < c.rows; ++row)
    for (i64 col = 0; const f64 right : softmax_of(x, row))
      ASSERT_NEAR(y(row, col++), right, (rounding_of<T> + 4e-6) * right) << "at " << row << ", " << col - 1;
}

TYPED_TEST(Rows, SoftmaxOfAnyWidthStrideAndAlignment) {
  std::mt19937 random(3);
  for (const row_case& c : row_cases(4, 15, 16)) expect_softmax<TypeParam, bf16>(c, random);
  for (const row_case& c : row_cases(5, 12, 13)) expect_softmax<TypeParam, f32>(c, random);
  expect_softmax<TypeParam, bf16>({2, 41001, {0, 3}}, random);  // in parts
}

TYPED_TEST(Rows, SoftmaxOfRowsThatAreNotFinite) {
  const device_for<TypeParam> gpu;
  const f64 last[] = {-inf, -3e38, nan, inf};
  for (const i64 cols : {400, 41000}) {
    guarded_matrix<f32> x(gpu, 4, cols, {}, [&](i64 row, i64 col) { return col == cols - 1 ? last[row] : -inf; });
    launch(gpu, softmax<f32>{x.view(), x.view()});
    x.download(gpu);
    for (i64 col = 0; col < cols; ++col) {
      ASSERT_EQ(x(0, col), 0);
      ASSERT_EQ(x(1, col), col == cols - 1 ? 1 : 0);
      ASSERT_TRUE(std::isnan(x(2, col)) && std::isnan(x(3, col)));
    }
  }
}

// There are many ties.
TYPED_TEST(Rows, TopKTakesTheLargestAndOfEqualOnesTheFirst) {
  const device_for<TypeParam> gpu;
  std::mt19937 random(4);
  for (const row_case& c : row_cases(6, 12, 13)) {
    const i64 k = lesser<i64>(c.cols, random() % (c.cols < 100 ? 100 : 10));
    const bool renormalize = random() % 2 == 0;
    SCOPED_TRACE(testing::Message() << c << ", k " << k << ", renormalize " << renormalize);
    const guarded_matrix<f32> x(gpu, c.rows, c.cols, c.place,
                                [&](i64 row, i64 col) { return std::round(8 * masked_logits(random)(row, col)) / 8; });
    guarded_matrix<i32> ids(gpu, c.rows, k, c.place);
    guarded_matrix<f32> weights(gpu, c.rows, k, c.place);
    launch(gpu, topk_softmax<f32>{x.view(), ids.view(), weights.view(), renormalize}, row_threads{c.threads});
    ids.download(gpu);
    weights.download(gpu);
    for (i64 row = 0; row < c.rows; ++row) {
      const std::vector<f64> all = softmax_of(x, row);
      std::vector<i64> ranked(c.cols);
      std::iota(ranked.begin(), ranked.end(), 0);
      std::ranges::sort(ranked, {}, [&](i64 col) { return std::pair(-all[col], col); });
      const f64 total = renormalize ? sum_of(k, [&](i64 i) { return all[ranked[i]]; }) : 1;
      for (i64 i = 0; i < k; ++i) {
        ASSERT_EQ(ids(row, i), ranked[i]);
        ASSERT_NEAR(weights(row, i), total == 0 ? 0 : all[ranked[i]] / total, 1e-6);
      }
    }
  }
}

TYPED_TEST(Rows, TopKOfNanLogitsStillNamesDifferentExperts) {
  const device_for<TypeParam> gpu;
  const f64 first_rows[] = {nan, -inf, inf};
  const guarded_matrix<f32> x(gpu, 4, 8, {}, [&](i64 row, i64 col) { return row < 3 ? first_rows[row] : col; });
  guarded_matrix<i32> ids(gpu, 4, 2);
  guarded_matrix<f32> weights(gpu, 4, 2);
  launch(gpu, topk_softmax<f32>{x.view(), ids.view(), weights.view()});
  ids.download(gpu);
  weights.download(gpu);
  EXPECT_EQ(ids.stored(), (std::vector{0, 1, 0, 1, 0, 1, 7, 6}));
  const f64 right[4][2] = {{0, 0}, {0, 0}, {0.125, 0.125}, {0.6323, 0.2326}};
  weights.expect_near([&](i64 row, i64 col) { return right[row][col]; }, 1e-4);
}

#include <docs/rows_3.inc>

TYPED_TEST(Rows, AUsersKernel) {
  const device_for<TypeParam> gpu;
  guarded_matrix<f32> x(gpu, 3, 100, {1, 0}, [](i64 row, i64 /*col*/) { return row + 1; });
  launch(gpu, unit_length{x.view(), x.view()});
  x.download(gpu);
  x.expect_near(everywhere(0.1), 1e-7);
}

TYPED_TEST(Rows, BadArgumentsAreRefused) {
  const device_for<TypeParam> gpu;
  const buffer<f32> floats(gpu, 12);
  const buffer<f16> halves(gpu, 12);
  const buffer<i8> bytes(gpu, 12);
  const buffer<i32> integers(gpu, 15);
  const matrix<f32> x = floats.view(3, 4);
  const auto refuses = [&](const std::string& words, const auto& kernel) {
    expect_refusal(words, [&] { launch(gpu, kernel); });
  };
  refuses("y is 4 x 3, not 3 x 4", layernorm<f32>{.x = x, .y = floats.view(4, 3)});
  refuses("eps must be", layernorm<f32>{.x = x, .y = x, .eps = -1});
  refuses("residual_out is 0 x 0", layernorm<f32>{.x = x, .y = x, .residual = x});
  refuses("only for an 8-bit y", layernorm<f32>{.x = x, .y = x, .scale = x.data});
  refuses("either scale or row_scales", rmsnorm<f16, i8, f32>{.x = halves.view(3, 4), .y = bytes.view(3, 4)});
  refuses("null data", softmax<f32>{{nullptr, 3, 4}, x});
  expect_refusal("cannot pick 5 of 4", [&] { launch(gpu, topk_softmax<f32>{x, integers.view(3, 5), {x.data, 3, 5}}); });
  refuses("at most 2^31 x 2^30", softmax<f32>{{x.data, 1, i64{1} << 31}, {x.data, 1, i64{1} << 31}});
  expect_refusal("cannot have -1 threads", [&] { launch(gpu, softmax<f32>{x, x}, row_threads{-1}); });
}

}  // namespace
}  // namespace tile::test
