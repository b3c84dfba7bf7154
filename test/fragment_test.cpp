// Fragments in plain kernels.
#include <numeric>
#include <random>
#include <tile/wmma.hpp>

#include "one_wave.hpp"

namespace tile::test {
namespace {

using wmma::accumulator;
using wmma::basic_fragment;
using wmma::matrix_a;
using wmma::matrix_b;
using by_rows = wmma::row_major;
using by_cols = wmma::col_major;

// The kernels are templates so that one program has them for all targets. Each pass compiles only its own.
#ifdef TILE_BACKEND_EMULATOR
template <class Target> constexpr bool has_code = true;
#else
template <class Target> constexpr bool has_code = Target::is_compiling();
#endif

template <class T, class Element> std::vector<T> matrix_of(int rows, int cols, Element element) {
  std::vector<T> values(rows * cols);
  for (int i = 0; i < rows * cols; ++i) values[i] = number_cast<T>(element(i / cols, i % cols));
  return values;
}

std::vector<f16> random_matrix(int rows, int cols, u32 seed) {
  std::mt19937 random(seed);
  return matrix_of<f16>(rows, cols, [&](int /*row*/, int /*col*/) { return static_cast<int>(random() % 5) - 2; });
}

template <class A>
std::vector<f32> product_of(const std::vector<A>& a, const std::vector<f16>& b, int m, int n, int k) {
  return matrix_of<f32>(m, n, [&](int row, int col) {
    f32 sum = 0;
    for (int i = 0; i < k; ++i) sum += static_cast<f32>(a[row * k + i]) * static_cast<f32>(b[i * n + col]);
    return sum;
  });
}

TILE_TARGET_SUITE(Fragments);

// A block of 2 x 2 waves computes 32 x 32 of D. The waves share the loads, and B is transposed on its way into LDS.
template <class Target> __global__ void staged_gemm(const f16* a, const f16* b, f32* d, int size) {
  if constexpr (has_code<Target>) {
    __shared__ __align__(16) f16 a_shared[32 * 32];
    f16* const b_shared = dynamic_shared<f16>();
    const u32 wave_m = threadIdx.x / Target::wave_size;
    const u32 wave = 2 * wave_m + threadIdx.y;
    const u32 row = 32 * blockIdx.x + 16 * wave_m;
    basic_fragment<Target, matrix_a, 16, 16, 32, f16, by_rows> a_part;
    basic_fragment<Target, matrix_b, 16, 16, 32, f16, by_cols> b_part;
    basic_fragment<Target, matrix_b, 32, 32, 32, f16, by_rows> b_tile;
    basic_fragment<Target, accumulator, 16, 16, 32, f32, by_rows> sum;
    wmma::fill_fragment(sum, 0);
    for (int k = 0; k < size; k += 32) {
      wmma::load_matrix_coop_sync(a_part, a + row * size + k, size);
      wmma::store_matrix_coop_sync(a_shared + 16 * wave_m * 32, a_part, 32);
      wmma::load_matrix_coop_sync<4>(b_tile, b + k * size + 32 * blockIdx.y, size, wave);
      wmma::store_matrix_coop_sync<4>(b_shared, wmma::apply_data_layout<by_rows>(wmma::apply_transpose(b_tile)), 32,
                                      wave);
      wmma::synchronize_workgroup();
      wmma::load_matrix_sync(a_part, a_shared + 16 * wave_m * 32, 32);
      wmma::load_matrix_sync(b_part, b_shared + 16 * threadIdx.y * 32, 32);
      wmma::mma_sync(sum, a_part, b_part, sum);
      __syncthreads();
    }
    wmma::store_matrix_sync(d + row * size + 32 * blockIdx.y + 16 * threadIdx.y, sum, size);
  }
}

TYPED_TEST(Fragments, WavesShareLoadsThroughLds) {
  const auto a = matrix_of<f16>(64, 64, [](int i, int k) { return (i + 2 * k) % 5 - 1; });
  const auto b = matrix_of<f16>(64, 64, [](int k, int j) { return (3 * k + j) % 7 - 2; });
  const device_for<TypeParam> gpu;
  const buffer a_memory(gpu, a);
  const buffer b_memory(gpu, b);
  const buffer<f32> d(gpu, 64 * 64);
  launch_kernel(gpu, staged_gemm<TypeParam>, {dim3(2, 2), dim3(2 * wave_size_of(gpu), 2), 32 * 32 * sizeof(f16)},
                a_memory.data(), b_memory.data(), d.data(), 64);
  const std::vector<f32> found = d.download(gpu);
  EXPECT_TRUE(found == product_of(a, b, 64, 64, 64));
  EXPECT_EQ(found.front(), 59);
  EXPECT_EQ(found.back(), 62);
  EXPECT_EQ(std::accumulate(found.begin(), found.end(), 0.0), 261965);
}

template <class Target> __global__ void copy_together(const packed<u4>* from, packed<u4>* to, u32 waves) {
  if constexpr (has_code<Target>) {
    basic_fragment<Target, matrix_a, 32, 32, 32, u4, by_cols> part;
    wmma::load_matrix_coop_sync(part, from, 32, threadIdx.y, waves);
    wmma::store_matrix_coop_sync(to, part, 32, threadIdx.y, waves);
  }
}

TYPED_TEST(Fragments, AnyNumberOfWavesCopiesEverything) {
  std::mt19937 random(1);
  std::vector<u8> bytes(32 * 32 / 2);
  for (u8& byte : bytes) byte = random();
  const device_for<TypeParam> gpu;
  const buffer from(gpu, bytes);
  for (const u32 waves : {1, 3, 8}) {
    const buffer to(gpu, std::vector<u8>(bytes.size()));
    launch_kernel(gpu, copy_together<TypeParam>, {1, dim3(wave_size_of(gpu), waves)},
                  reinterpret_cast<const packed<u4>*>(from.data()), reinterpret_cast<packed<u4>*>(to.data()), waves);
    EXPECT_TRUE(to.download(gpu) == bytes) << waves;
  }
}

// S = A * B never leaves registers. The results are S * A, A * S and the transpose of S.
template <class Target, int Size> __global__ void chain_products(const f16* a, const f16* b, f32* results) {
  if constexpr (has_code<Target>) {
    using left = basic_fragment<Target, matrix_a, Size, Size, Size, f16, by_rows>;
    using right = basic_fragment<Target, matrix_b, Size, Size, Size, f16, by_rows>;
    using sum = basic_fragment<Target, accumulator, Size, Size, Size, f32, by_rows>;
    left a_part;
    right b_part;
    sum zero;
    sum s;
    sum d;
    wmma::load_matrix_sync(a_part, a, Size);
    wmma::load_matrix_sync(b_part, b, Size);
    wmma::fill_fragment(zero, 0.0F);
    wmma::mma_sync(s, a_part, b_part, zero);
    wmma::mma_sync(d, wmma::fragment_cast<left>(s), wmma::fragment_cast<right>(a_part), zero);
    wmma::store_matrix_sync(results, d, Size);
    wmma::mma_sync(d, a_part, wmma::fragment_cast<right>(s), zero);
    wmma::store_matrix_sync(results + Size * Size, d, Size);
    wmma::store_matrix_sync(results + 2 * Size * Size, wmma::apply_transpose(s), Size, wmma::mem_row_major);
  }
}

template <class Target, int Size> void expect_chain() {
  const std::vector<f16> a = random_matrix(Size, Size, 1);
  const std::vector<f16> b = random_matrix(Size, Size, 2);
  const std::vector<f32> s = product_of(a, b, Size, Size, Size);
  const auto s_in_f16 = matrix_of<f16>(Size, Size, [&](int row, int col) { return s[row * Size + col]; });
  std::vector<f32> expected = product_of(s, a, Size, Size, Size);
  for (const std::vector<f32>&next :
       {product_of(a, s_in_f16, Size, Size, Size),
        matrix_of<f32>(Size, Size, [&](int row, int col) { return s[col * Size + row]; })})
    expected.insert(expected.end(), next.begin(), next.end());

  const device_for<Target> gpu;
  const buffer a_memory(gpu, a);
  const buffer b_memory(gpu, b);
  const buffer<f32> results(gpu, expected.size());
  // A block that is narrower than a wave: lanes must not be told by threadIdx.x.
  launch_kernel(gpu, chain_products<Target, Size>, {1, dim3(8, Target::wave_size / 8)}, a_memory.data(),
                b_memory.data(), results.data());
  EXPECT_TRUE(results.download(gpu) == expected) << Size;
}

TYPED_TEST(Fragments, AccumulatorsBecomeOperands) {
  expect_chain<TypeParam, 16>();
  expect_chain<TypeParam, 32>();
}

constexpr f32 scrambled(int row, int col) { return static_cast<f32>((37 * row + 11 * col * col) % 101); }

// Writes each row's maximum minus each column's sum, and then the wave's size and the sum of its lanes' indices.
template <class Target> __global__ void reduce_and_count(f32* results) {
  if constexpr (has_code<Target>) {
    basic_fragment<Target, accumulator, 32, 48, 16, f32, by_rows> values;
    for (int i = 0; i < values.num_elements; ++i)
      values.x[i] = scrambled(values.coord_of(i).row, values.coord_of(i).col);
    const auto add = [](f32 x, f32 y) { return x + y; };
    const auto largest = wmma::reduce_rows(values, [](f32 x, f32 y) { return greater(x, y); });
    const auto sums = wmma::reduce_cols(values, add);
    for (int i = 0; i < values.num_elements; ++i) values[i] = largest[i] - sums[i];
    wmma::store_matrix_sync(results, values, 48);

    register_tile<Target, f32, distribution{{}, stepping(Target::wave_size, {0, 1})}> lanes{};
    lanes.values.set(0, static_cast<f32>(threadIdx.x));
    results[32 * 48] = Target::wave_size;
    results[32 * 48 + 1] = reduce_rows(lanes, add).values[0];
  }
}

TYPED_TEST(Fragments, ElementsKnowTheirPlacesAndReduce) {
  std::vector<f32> expected = matrix_of<f32>(32, 48, [](int row, int col) {
    f32 result = 0;
    for (int j = 0; j < 48; ++j) result = greater(result, scrambled(row, j));
    for (int i = 0; i < 32; ++i) result -= scrambled(i, col);
    return result;
  });
  const device_for<TypeParam> gpu;
  expected.insert(expected.end(), {static_cast<f32>(wave_size_of(gpu)), wave_size_of(gpu) == 64 ? 2016.0F : 496.0F});
  const buffer<f32> results(gpu, expected.size());
  launch_kernel(gpu, reduce_and_count<TypeParam>, {1, wave_size_of(gpu)}, results.data());
  EXPECT_TRUE(results.download(gpu) == expected);
}

// The result passes through LDS with no barrier, as one wave's may.
template <class Target> __global__ void multiply_ones(f32* result) {
  if constexpr (has_code<Target>) {
    __shared__ __align__(16) f16 staged[32 * 16];
    basic_fragment<Target, matrix_a, 32, 16, 16, f16, by_cols> a;
    basic_fragment<Target, matrix_b, 32, 16, 16, f16, by_cols> b;
    basic_fragment<Target, accumulator, 32, 16, 16, f16> sum;
    wmma::fill_fragment(a, 1);
    wmma::fill_fragment(b, f16(1));
    wmma::fill_fragment(sum, 0.0);
    wmma::mma_sync(sum, a, b, sum);
    wmma::store_matrix_sync(staged, sum, 32, wmma::mem_col_major);
    for (u32 i = threadIdx.x; i < 32 * 16; i += blockDim.x) result[i] = static_cast<f32>(staged[i]);
  }
}

TYPED_TEST(Fragments, HalfAccumulatorsAddUp) {
  const device_for<TypeParam> gpu;
  const buffer<f32> result(gpu, 32 * 16);
  launch_kernel(gpu, multiply_ones<TypeParam>, {1, wave_size_of(gpu)}, result.data());
  EXPECT_TRUE(result.download(gpu) == std::vector<f32>(32 * 16, 16));
}

// 2048 + 1 needs the f32 result, and the integer sum would overflow.
template <class Target, class Flags> __global__ void add_at_the_limits(f32* floats, i32* integers) {
  if constexpr (has_code<Target>) {
    const auto add_one = []<class Input, class C, class D, class With>(Input /*input*/, C c, D* out, With /*flags*/) {
      basic_fragment<Target, matrix_a, 16, 16, 1, Input> a;
      basic_fragment<Target, matrix_b, 16, 16, 1, Input> b;
      basic_fragment<Target, accumulator, 16, 16, 1, C> start;
      basic_fragment<Target, accumulator, 16, 16, 1, D> sum;
      wmma::fill_fragment(a, 1);
      wmma::fill_fragment(b, 1);
      wmma::fill_fragment(start, c);
      wmma::mma_sync<With>(sum, a, b, start);
      wmma::store_matrix_sync(out, sum, 16, wmma::mem_row_major);
    };
    add_one(f16{}, f16(2048), floats, arch::default_flags{});
    add_one(i8{}, INT32_MAX, integers, Flags{});
  }
}

TYPED_TEST(Fragments, ResultsWidenWrapOrSaturate) {
  constexpr bool clamps = composition<TypeParam, i8, i8, i32, arch::clamp_flags>::offer.instructions.size > 0;
  const device_for<TypeParam> gpu;
  const buffer<f32> floats(gpu, 256);
  const buffer<i32> integers(gpu, 256);
  launch_kernel(gpu, add_at_the_limits<TypeParam, std::conditional_t<clamps, arch::clamp_flags, arch::default_flags>>,
                {1, wave_size_of(gpu)}, floats.data(), integers.data());
  EXPECT_TRUE(floats.download(gpu) == std::vector<f32>(256, 2049));
  EXPECT_TRUE(integers.download(gpu) == std::vector<i32>(256, clamps ? INT32_MAX : INT32_MIN));
}

#ifndef TILE_BACKEND_CUDA
template <class Target>
constexpr bool chains_for_free = basic_fragment<Target, accumulator, 32, 16, 16, f32>::layout.lanes ==
                                 basic_fragment<Target, matrix_a, 32, 16, 16, f16>::layout.lanes;
static_assert(chains_for_free<gfx908> && chains_for_free<gfx942> && chains_for_free<gfx950> &&
              chains_for_free<gfx1201>);
#endif

TYPED_TEST(Fragments, InvalidLaunchesAreRefused) {
  const device_for<TypeParam> gpu;
  const auto launch = [&](launch_size size) { launch_kernel(gpu, multiply_ones<TypeParam>, size, nullptr); };
  EXPECT_THROW(launch({1, dim3(64, 17)}), error);
  EXPECT_THROW(launch({1, 0}), error);
  EXPECT_THROW(launch({dim3(1 << 20, 1 << 15), 64}), error);
  EXPECT_THROW(launch({1, 64, -1}), error);
  EXPECT_NO_THROW(launch({0, 64}));
#ifdef TILE_BACKEND_EMULATOR
  using other = std::conditional_t<std::is_same_v<TypeParam, gfx942>, gfx950, gfx942>;
  const buffer<f32> result(gpu, 32 * 16);
  EXPECT_THROW(launch_kernel(emulator<other>(), multiply_ones<TypeParam>, {1, 64}, result.data()), emu::fault);
#endif
}

}  // namespace
}  // namespace tile::test
