// Arithmetic on whole tiles, in kernels without a product.
#include "gemm_check.hpp"

namespace tile::test {
namespace {

TILE_TARGET_SUITE(Arithmetic);

template <class T, class Value> std::vector<T> table_of(int rows, int cols, Value value) {
  std::vector<T> values;
  values.reserve(rows * cols);
  for (int i = 0; i < rows * cols; ++i) values.push_back(static_cast<T>(value(i / cols, i % cols)));
  return values;
}

int scrambled(int row, int col) { return (row * 37 + col * col * 11) % 101 - 60; }

struct copy {
  matrix<const bf16> from;
  matrix<bf16> to;

  constexpr auto feed() const { return tiles<32, 64>{from.rows, from.cols}; }
  TILE_FN void run(auto& block) const { block.store(to, block.load(from)); }
};

TYPED_TEST(Arithmetic, CopiesToAnUnalignedOutput) {
  const device_for<TypeParam> gpu;
  const buffer from(gpu, table_of<bf16>(3, 48, [](int row, int col) { return 46 * row + col; }));
  for (const int offset : {8, 9}) {
    const buffer to(gpu, std::vector<bf16>(160, bf16(-1)));
    launch(gpu, copy{{from.data(), 3, 46, 48}, {to.data() + offset, 3, 46}});
    const std::vector<bf16> found = to.download(gpu);
    for (int i = 0; i < 160; ++i) ASSERT_EQ(f32(found[i]), i >= offset && i < offset + 138 ? i - offset : -1);
  }
}

template <class T> struct turn_over {
  matrix<const T> from;
  matrix<T, col_major> to;

  constexpr auto feed() const { return tiles<32, 64, 128, 32 * 64 * sizeof(T)>{from.rows, from.cols}; }
  TILE_FN void run(auto& block) const { block.store(to, block.load(from)); }
};

TYPED_TEST(Arithmetic, TransposesBetweenUnalignedMatrices) {
  const device_for<TypeParam> gpu;
  const auto expect = [&]<class T>(T /*type*/) {
    const buffer from(gpu, table_of<T>(45, 131, scrambled));
    const buffer<T> to(gpu, from.size());
    launch(gpu, turn_over<T>{from.view(45, 131), to.template view<col_major>(45, 131)});
    EXPECT_EQ(to.download(gpu), table_of<T>(131, 45, [](int j, int i) { return scrambled(i, j); }));
  };
  expect(i8{});
  expect(f32{});
}

// A row lies in registers, lanes and waves.
struct reductions {
  matrix<const f32> from;
  matrix<f32> by_row, by_col, centred;

  constexpr auto feed() const { return tiles<4, 2048>{from.rows, 1}; }

  TILE_FN void run(auto& block) const {
    const auto x = block.load(from);
    const auto inside = keep_cols(x, from.cols, -infinity);
    const auto top = row_max(inside, block.scratch());
    const auto first = row_argmax(inside, 5, block.scratch());
    const auto odd = map_at([](f32 value, coord at) { return at.col % 2 == 1 ? static_cast<i32>(value) : 0; }, x);
    block.store_per_row(by_row, row_sum(x, block.scratch()), 0);
    block.store_per_row(by_row, top, 1);
    block.store_per_row(by_row, map([](indexed found) { return static_cast<f32>(found.index); }, first), 2);
    block.store_per_row(by_row, cast<f32>(row_reduce(odd, [](i32 a, i32 b) { return a ^ b; }, block.scratch())), 3);
    atomic_add(window(by_col), col_sum(x, block.scratch()));
    block.store(centred, where(x < 0, -x, x - top) + block.per_col(from));
  }
};

TYPED_TEST(Arithmetic, ReducesAcrossRegistersLanesAndWaves) {
  constexpr int rows = 7;
  constexpr int cols = 1500;
  const auto value = [](int row, int col) { return scrambled(row, col) - (row == 3 ? 100 : 0); };
  const device_for<TypeParam> gpu;
  const buffer from(gpu, table_of<f32>(rows, cols, value));
  const buffer<f32> by_row(gpu, rows * 4);
  const buffer by_col(gpu, std::vector<f32>(cols));
  const buffer<f32> centred(gpu, rows * cols);
  launch(gpu, reductions{from.view(rows, cols), by_row.view(rows, 4), by_col.view(1, cols), centred.view(rows, cols)});

  std::vector<f32> of_rows;
  std::vector<f32> of_cols(cols);
  for (int row = 0; row < rows; ++row) {
    int sum = 0;
    int best = 0;
    int bits = 0;
    for (int col = 0; col < cols; ++col) {
      sum += value(row, col);
      of_cols[col] += value(row, col);
      best = value(row, col) > value(row, best) ? col : best;
      bits ^= col % 2 * value(row, col);
    }
    of_rows.insert(of_rows.end(), {f32(sum), f32(value(row, best)), f32(best + 5), f32(bits)});
  }
  EXPECT_EQ(by_row.download(gpu), of_rows);
  EXPECT_EQ(by_col.download(gpu), of_cols);
  EXPECT_EQ(centred.download(gpu), table_of<f32>(rows, cols, [&](int row, int col) {
              return (value(row, col) < 0 ? -value(row, col) : value(row, col) - of_rows[4 * row + 1]) + value(0, col);
            }));
}

struct rearrangements {
  matrix<const i32> from;
  const i32* order;
  matrix<i32> moved, part, largest;

  static constexpr auto feed() { return tiles<32, 64, 128, 32 * 64 * 4>{32, 64}; }

  TILE_FN void run(auto& block) const {
    const auto gathered = block.load(rows_at(from, order, 6));
    block.store(rows_at(moved, order + 6, 6), gathered);
    const auto x = block.load(from);
    block.store(part, transposed(slice<32, 16, 0, 32>(x)));
    atomic_update(window(rows_at(largest, order + 12, 6)), x, larger{});
  }
};

TYPED_TEST(Arithmetic, GathersScattersSlicesAndTransposes) {
  const std::vector<i32> order{4, -1, 29, 4, 30, 0, /**/ 2, 0, 5, 99, 1, 3, /**/ 1, 0, 1, -7, 0, 1};
  const device_for<TypeParam> gpu;
  const buffer order_memory(gpu, order);
  for (const int cols : {64, 51}) {
    const buffer from(gpu, table_of<i32>(30, cols, scrambled));
    const buffer moved(gpu, std::vector<i32>(6 * cols, 77));
    const buffer<i32> part(gpu, 16 * 30);
    const buffer largest(gpu, std::vector<i32>(2 * cols, -50));
    launch(gpu, rearrangements{from.view(30, cols), order_memory.data(), moved.view(6, cols), part.view(16, 30),
                               largest.view(2, cols)});
    EXPECT_EQ(moved.download(gpu), table_of<i32>(6, cols, [](int row, int col) {
                return std::array{0, 0, scrambled(4, col), scrambled(0, col), 77, scrambled(29, col)}[row];
              }));
    EXPECT_EQ(part.download(gpu), table_of<i32>(16, 30, [](int row, int col) { return scrambled(col, 32 + row); }));
    EXPECT_EQ(largest.download(gpu), table_of<i32>(2, cols, [](int row, int col) {
                return row == 0 ? std::max({-50, scrambled(1, col), scrambled(4, col)})
                                : std::max({-50, scrambled(0, col), scrambled(2, col), scrambled(5, col)});
              }));
  }
}

template <class View> struct copy_view {
  View from;
  matrix<i32> to;

  constexpr auto feed() const { return tiles<32, 32, 128>{from.rows, from.cols}; }
  TILE_FN void run(auto& block) const { block.store(to, block.load(from)); }
};

TYPED_TEST(Arithmetic, TransformsOfATensorCompose) {
  const device_for<TypeParam> gpu;
  const buffer from(gpu, table_of<i32>(1, 6 * 10 * 4, [](int /*row*/, int i) { return i + 1; }));
  // 60 x 4 -> 3 x 20 x 4 -> 3 x 25 x 4 -> 3 x 7 x 3 x 4 -> 7 x 3 x 3 x 4
  const auto view = as_matrix<2>(tensor_of(from.data(), {6, 10, 4})
                                     .template merge<0>()
                                     .template split<0>(20)
                                     .template pad<1>(2, 3)
                                     .template slide<1>(3, 3, 2)
                                     .permute({1, 0, 2, 3}));
  const buffer<i32> to(gpu, 21 * 12);
  launch(gpu, copy_view<decltype(view)>{view, to.view(view.rows, view.cols)});
  EXPECT_EQ(to.download(gpu), table_of<i32>(21, 12, [](int row, int col) {
              const int along = row / 3 * 3 + col / 4 * 2 - 2;
              return along < 0 || along >= 20 ? 0 : (row % 3 * 20 + along) * 4 + col % 4 + 1;
            }));
  EXPECT_THROW(tensor_of(from.data(), {6, 10}).permute({1, 0}).template merge<0>(), error);
  EXPECT_THROW(tensor_of(from.data(), {6, 10}).template split<1>(4), error);
  EXPECT_THROW(tensor_of(from.data(), {6, 10}).permute({1, 1}), error);
}

struct functions {
  matrix<const f32> from;
  matrix<f32> to;

  constexpr auto feed() const { return tiles<1, 256>{1, from.cols}; }

  TILE_FN void run(auto& block) const {
    const auto x = block.load(from);
    bundle(math::exp(x), math::tanh(x), math::silu(x), math::gelu(x), fast::exp(x), fast::tanh(x), fast::silu(x),
           fast::gelu(x))
        .for_each([&](const auto& y, int row) { block.store(matrix<f32>{&to(row, 0), 1, to.cols}, y); });
  }
};

// The bounds are those of docs/tiles.md.
TYPED_TEST(Arithmetic, FunctionsKeepTheirStatedErrors) {
  std::vector<f32> x{-infinity, infinity, std::numeric_limits<f32>::quiet_NaN(), 0, 1e-20F, -3e38F, 3e38F};
  std::mt19937 random(6);
  for (const f32 range : {1, 8, 20, 87})
    for (int i = 0; i < 1000; ++i) x.push_back(std::uniform_real_distribution<f32>(-range, range)(random));
  const i64 count = std::ssize(x);
  const device_for<TypeParam> gpu;
  const buffer from(gpu, x);
  const buffer<f32> to(gpu, 8 * count);
  launch(gpu, functions{from.view(1, count), to.view(8, count)});
  const std::vector<f32> found = to.download(gpu);
  constexpr f64 relative[] = {4e-7, 6e-7, 6e-7, 1.2e-6, 8e-6, 0, 8e-6, 4e-4};
  constexpr f64 absolute[] = {1e-37, 0, 1e-35, 1e-35, 1e-37, 5e-4, 1e-35, 1e-8};
  for (i64 i = 0; i < 8 * count; ++i) {
    const f64 v = std::max<f64>(x[i % count], -1e30);
    const f64 exact[] = {std::exp(v), std::tanh(v), v / (1 + std::exp(-v)),
                         v * std::erfc(-v / std::numbers::sqrt2) / 2};
    const f64 right = exact[i / count % 4];
    if (std::isnan(v))
      ASSERT_TRUE(std::isnan(found[i])) << "function " << i / count;
    else if (std::isinf(right))
      ASSERT_EQ(found[i], right) << "function " << i / count;
    else
      ASSERT_NEAR(found[i], right, relative[i / count] * std::abs(right) + absolute[i / count])
          << "function " << i / count << " of " << v;
  }
}

}  // namespace
}  // namespace tile::test
