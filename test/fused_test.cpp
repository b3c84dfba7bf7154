// Hooks on the GEMM and kernels of several products, on small integers, where results are exact.
#include "gemm_check.hpp"

namespace tile::test {
namespace {

TILE_TARGET_SUITE(Fused);

// A random matrix with NaNs round it, on the host and on the device.
template <class T, order Order = row_major> struct operand {
  padded_matrix<T, Order> host;
  buffer<T> memory;

  template <class Device>
  operand(const Device& gpu, i64 rows, i64 cols, const gemm_case& problem)
      : host(drawn(rows, cols, problem)), memory(gpu, host.values) {}

  matrix<T, Order> view() const { return host.in(memory); }
  f32 operator()(i64 row, i64 col) { return static_cast<f32>(host(row, col)); }

  template <class Device, class Expected> void expect(const Device& gpu, Expected expected) {
    for (i64 i = 0; i < view().rows * view().cols; ++i)
      host(i / view().cols, i % view().cols) = static_cast<T>(expected(i / view().cols, i % view().cols));
    const std::vector<T> found = memory.download(gpu);
    for (std::size_t i = 0; i < found.size(); ++i) {
      const auto right = static_cast<f32>(host.values[i]);
      ASSERT_TRUE(std::isnan(right) ? std::isnan(f32(found[i])) : f32(found[i]) == right)
          << "element " << i << " is " << f32(found[i]) << ", not " << right;
    }
  }

  static padded_matrix<T, Order> drawn(i64 rows, i64 cols, const gemm_case& problem) {
    static std::mt19937 random(3);
    padded_matrix<T, Order> values(rows, cols, problem);
    values.fill(random);
    return values;
  }
};

template <class Term> f32 sum_of(i64 count, Term term) {
  f32 sum = 0;
  for (i64 i = 0; i < count; ++i) sum += term(i);
  return sum;
}

std::vector<gemm_case> cases(u32 seed) {
  std::vector<gemm_case> all = random_cases(4, 150, seed);
  all.insert(all.end(), {{3, 5, 0}, {0, 8, 8}, {8, 0, 8}});
  return all;
}

struct two_results {
  TILE_FN auto operator()(f32 sum, f32 of_row, f32 of_col, f32 old) const {
    return results(sum * of_row + of_col, old - sum);
  }
};

struct shifted_by_k {
  TILE_FN f32 operator()(f32 value, i64 row, i64 k) const { return value + static_cast<f32>(k % 3 - row % 2); }
};

struct plus_one {
  TILE_FN f32 operator()(f32 value) const { return value + 1; }
};

TYPED_TEST(Fused, EpilogueAndProloguesAlsoWhenKIsSplit) {
  const device_for<TypeParam> gpu;
  for (const gemm_case& c : cases(1)) {
    SCOPED_TRACE(testing::Message() << c);
    operand<f16> a(gpu, c.m, c.k, c);
    operand<f16> b(gpu, c.k, c.n, c);
    operand<f32> of_row(gpu, c.m, 1, c);
    operand<bf16> of_col(gpu, 1, c.n, c);
    operand<f32, col_major> first(gpu, c.m, c.n, c);
    operand<f16> second(gpu, c.m, c.n, c);
    launch(gpu,
           fused_gemm{product{a.view(), b.view()}.with_a(shifted_by_k{}).with_b(plus_one{}),
                      inputs(per_row{of_row.view()}, per_col{of_col.view()}, second.view()), two_results{},
                      outputs(first.view(), second.view())},
           scheduled<small_pipeline>(split_k{c.offset % 2 + c.gap % 3}));
    const auto sum = [&](i64 i, i64 j) {
      return sum_of(c.k, [&](i64 k) { return shifted_by_k{}(a(i, k), i, k) * (b(k, j) + 1); });
    };
    first.expect(gpu, [&](i64 i, i64 j) { return sum(i, j) * of_row(i, 0) + of_col(0, j); });
    second.expect(gpu, [&](i64 i, i64 j) { return second(i, j) - sum(i, j); });
  }
}

struct difference {
  TILE_FN f32 operator()(f32 first, f32 second, f32 of_col) const { return first - 2 * second + of_col; }
};

TYPED_TEST(Fused, GatheredRowsTimesTwoMatrices) {
  const device_for<TypeParam> gpu;
  for (const gemm_case& c : cases(2)) {
    SCOPED_TRACE(testing::Message() << c);
    std::vector<i32> rows(c.m);
    for (int i = 0; i < c.m; ++i) rows[i] = i * 7 % 23 - 1;
    const buffer indices(gpu, rows);
    operand<bf16> a(gpu, 20, c.k, c);
    operand<bf16, col_major> first(gpu, c.k, c.n, c);
    operand<bf16, col_major> second(gpu, c.k, c.n, {.m = 0, .n = 0, .k = 0, .gap = c.gap + 8});
    operand<f32> of_col(gpu, 1, c.n, c);
    operand<f32> d(gpu, c.m, c.n, c);
    launch<small_pipeline>(gpu,
                           fused_gemm{two_products(rows_at(a.view(), indices.data(), c.m), first.view(), second.view()),
                                      inputs(per_col{of_col.view()}), difference{}, outputs(d.view())});
    d.expect(gpu, [&](i64 i, i64 j) {
      return of_col(0, j) + sum_of(rows[i] >= 0 && rows[i] < 20 ? c.k : 0,
                                   [&](i64 k) { return a(rows[i], k) * (first(k, j) - 2 * second(k, j)); });
    });
  }
}

struct largest_in_row {
  using row_value = f32;

  matrix<const f16> a;
  matrix<const f16, col_major> b;
  matrix<f32> out;

  TILE_FN static f32 no_columns() { return -infinity; }
  TILE_FN static f32 combine(f32 x, f32 y) { return greater(x, y); }
  constexpr auto feed() const { return product{a, b}; }
  TILE_FN void finish_row(i64 row, f32 total) const { out(row, 0) = total; }

  TILE_FN void run(auto& block) const {
    auto sum = block.multiply();
    block.reduce_rows(sum, [&](const auto& part, auto place) {
      return row_max(keep_cols(part - 500, b.cols - place.origin.col, -infinity));
    });
  }
};

TYPED_TEST(Fused, RowsAreReducedOverAllTiles) {
  const device_for<TypeParam> gpu;
  for (const gemm_case& c : cases(3)) {
    SCOPED_TRACE(testing::Message() << c);
    operand<f16> a(gpu, c.m, c.k, c);
    operand<f16, col_major> b(gpu, c.k, c.n, c);
    operand<f32> out(gpu, c.m, 1, c);
    launch(gpu, largest_in_row{a.view(), b.view(), out.view()});
    out.expect(gpu, [&](i64 i, i64 /*col*/) {
      f32 top = -infinity;
      for (i64 j = 0; j < c.n; ++j) top = std::max(top, sum_of(c.k, [&](i64 k) { return a(i, k) * b(k, j); }) - 500);
      return top;
    });
  }
}

template <order Order> struct chained {
  matrix<const f16> a, b;
  matrix<const f16, Order> c;
  matrix<f32> out;

  constexpr auto feed() const { return back_to_back<96, 64>(a, b, c); }

  TILE_FN void run(auto& block) const {
    block.store(out, block.filled(7.0F));  // an early store must not disturb the operands
    block.store(out, block.accumulate([](const auto& tile, auto /*place*/) { return math::abs(tile) + 1; }));
  }
};

template <class Target, order Order> void expect_chained(const gemm_case& c) {
  SCOPED_TRACE(testing::Message() << c);
  const device_for<Target> gpu;
  const i64 k = c.k % 96;
  operand<f16> a(gpu, c.m, k, c);
  operand<f16> b(gpu, c.n, k, c);
  operand<f16, Order> second(gpu, c.n, c.k % 64 + 8 * (c.k % 64 == 0), c);
  operand<f32> out(gpu, c.m, second.view().cols, c);
  launch(gpu, chained<Order>{a.view(), b.view(), second.view(), out.view()});
  std::vector<f32> hidden(c.m * c.n);
  for (i64 i = 0; i < c.m * c.n; ++i)
    hidden[i] = std::abs(sum_of(k, [&](i64 l) { return a(i / c.n, l) * b(i % c.n, l); })) + 1;
  out.expect(gpu, [&](i64 i, i64 j) { return sum_of(c.n, [&](i64 h) { return hidden[i * c.n + h] * second(h, j); }); });
}

TYPED_TEST(Fused, AnAccumulatorFeedsASecondProduct) {
  for (const gemm_case& c : cases(4)) expect_chained<TypeParam, row_major>(c);
  for (const gemm_case& c : {gemm_case{130, 264, 88}, {17, 75, 33, 1, 1}}) expect_chained<TypeParam, col_major>(c);
}

// If the lanes agree, converting the one to the other is no more than naming registers.
template <class Target> constexpr bool feeds_in_place() {
  using engine = staged_sweep_engine<Target, feed_of<attention<bf16, 128>>, 128, 32, Target::wave_size == 64 ? 4 : 8>;
  return engine::scores::layout.lanes == engine::second_operand::layout.lanes;
}

TYPED_TEST(Fused, OnlyGfx11MovesAnAccumulatorBetweenLanes) {
  EXPECT_EQ(feeds_in_place<TypeParam>(), TypeParam::name != "gfx1100");
}

// A user's pipeline: the simplest schedule, with one buffer and nothing in flight.
struct one_step_at_a_time {
  [[maybe_unused]] static constexpr operand_path path = operand_path::through_registers;
  [[maybe_unused]] static constexpr int buffers = 1, fetched_steps = 1, read_steps = 1;

  template <class Operands, class Multiply>
  TILE_FN static void run(Operands operands, typename Operands::fetched_step step, int steps, Multiply& multiply) {
    for (; steps > 0; --steps) {
      Operands::target_type::sync_block();
      operands.write(0, step);
      Operands::target_type::sync_block();
      operands.read_all(0).multiply_with(multiply);
      step = operands.fetch(steps > 1);
    }
  }
};

// A user's distribution policy: waves take turns at instructions down the tile.
struct waves_in_turn : blocked_waves {
  static constexpr axis_placement place_m(const distribution& result, int repeats, int waves) {
    axis_placement axis = blocked_waves::place_m(result, 1, waves);
    axis.repeats = stepping(repeats, {0, result.rows() * waves});
    return axis;
  }
};

struct own_policies : default_policies {
  using waves = waves_in_turn;
};

template <tile_shape Shape>
using own_pipeline = staged_pipeline<shape_constant<Shape>, one_step_at_a_time, own_policies>;

TYPED_TEST(Fused, UsersAddPipelinesAndDistributions) {
  expect_exact<TypeParam, own_pipeline<tile_shape{.m = 64, .n = 32, .k = 32, .waves_m = 2}>, f16, f32>({150, 70, 200});
}

}  // namespace
}  // namespace tile::test
