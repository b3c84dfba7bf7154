// Tiles outside any pipeline: windows, LDS and conversions between distributions.
#include <cmath>
#include <tile/op/shared_access.hpp>

#include "on_target.hpp"

namespace tile::test {
namespace {

// A 32 x 32 tile whose ten coordinate bits are dealt to lanes and registers in a seeded order.
[[maybe_unused]] constexpr distribution dealt(int wave_size, u32 seed, int lane_copies = 0) {
  digits pool = stepping(32, {0, 1});
  pool.append(stepping(32, {1, 0}));
  const auto draw = [&] {
    seed = seed * 1664525 + 1013904223;
    return pool.take(static_cast<int>((seed >> 16) % pool.size));
  };
  distribution layout;
  while (index_count(layout.lanes) < wave_size) layout.lanes.push(lane_copies-- > 0 ? copy_bit() : draw());
  while (pool.size > 0) layout.registers.push(draw());
  return layout;
}

template <class Target, class T, u32 Seed> struct convert_round {
  matrix<const T> from;
  matrix<T, col_major> to;

  TILE_FN void operator()() const {
    const auto loaded = load<Target, dealt(Target::wave_size, Seed, Seed % 2)>(window(from));
    store(window(to), convert<dealt(Target::wave_size, Seed + 100, Seed / 2 % 2)>(loaded));
  }
};

template <class Target, class T> struct through_lds {
  matrix<const T> from;
  matrix<T, col_major> to;

  TILE_FN void operator()() const {
    constexpr distribution written = coalesced_copy(32, 32, 1, {copy_style::along_k, bits_of<T>, Target::wave_size});
    constexpr distribution read = transposed(written);
    const shared_tile<Target, T, shared_layout_for<Target, T>(written, read)> lds{0};
    store(lds, load<Target, written>(window(from)));
    Target::sync_block();
    store(window(to), load<read>(lds));
  }
};

TILE_TARGET_SUITE(Tiles);

// The matrices are smaller than the tile, and the output is column-major.
template <class Target, class T, class Body> void expect_copy() {
  constexpr int rows = 29;
  constexpr int cols = 27;
  std::vector<T> values(rows * cols);
  for (int i = 0; i < rows * cols; ++i) values[i] = static_cast<T>(static_cast<f32>(i + 1));
  const device_for<Target> gpu;
  const buffer from(gpu, values);
  const buffer to(gpu, std::vector<T>(values.size() + 1));
  gpu.run(block_program<Target, Body, 1, 4096>{{from.view(rows, cols), to.template view<col_major>(rows, cols)}}, 1);
  const std::vector<T> found = to.download(gpu);
  for (int i = 0; i < rows * cols; ++i) ASSERT_EQ(static_cast<f32>(found[i % cols * rows + i / cols]), i + 1);
  EXPECT_EQ(static_cast<f32>(found.back()), 0);
}

TYPED_TEST(Tiles, ConvertKeepsEveryElement) {
  expect_copy<TypeParam, f32, convert_round<TypeParam, f32, 1>>();
  expect_copy<TypeParam, f16, convert_round<TypeParam, f16, 2>>();
  expect_copy<TypeParam, f16, convert_round<TypeParam, f16, 4>>();
}

TYPED_TEST(Tiles, TransposeThroughLds) { expect_copy<TypeParam, f16, through_lds<TypeParam, f16>>(); }

// Each thread widens one word.
template <class Target, class From, class To> struct widen_words {
  using values = vector<From, 32 / bits_of<From>>;

  const u32* words;
  f32* widened;

  TILE_FN void operator()() const {
    const u32 thread = Target::thread_index();
    const register_tile<Target, From, distribution{stepping(values::size, {0, 1})}> narrow{{{words[thread]}}};
    const auto wide = cast<To>(narrow).values;
    TILE_UNROLL
    for (int i = 0; i < values::size; ++i) widened[thread * values::size + i] = static_cast<f32>(wide[i]);
  }
};

template <class Target, class From, class To> void expect_every_pattern_widened() {
  using body = widen_words<Target, From, To>;
  constexpr int threads = 256;
  std::vector<u32> words(threads);
  for (u32 i = 0; i < threads; ++i) words[i] = i * 0x01010101 ^ 0xc3805a00;  // every byte in every place
  const device_for<Target> gpu;
  const buffer from(gpu, words);
  const buffer<f32> to(gpu, threads * body::values::size);
  gpu.run(block_program<Target, body, threads / Target::wave_size>{{from.data(), to.data()}}, 1);
  const std::vector<f32> found = to.download(gpu);
  for (int i = 0; i < std::ssize(found); ++i) {
    const auto exact = number_cast<f32>(typename body::values{{words[i / body::values::size]}}[i % body::values::size]);
    ASSERT_TRUE(std::isnan(exact) ? std::isnan(found[i]) : bit_cast<u32>(found[i]) == bit_cast<u32>(exact))
        << "value " << i << " is " << found[i] << ", not " << exact;
  }
}

TYPED_TEST(Tiles, CastWidensEveryPatternExactly) {
  expect_every_pattern_widened<TypeParam, e4m3, bf16>();
  expect_every_pattern_widened<TypeParam, e4m3, f16>();
  expect_every_pattern_widened<TypeParam, e5m2, f16>();
  expect_every_pattern_widened<TypeParam, e2m1, f16>();
  expect_every_pattern_widened<TypeParam, e4m3fnuz, f16>();
  expect_every_pattern_widened<TypeParam, e5m2, bf16>();
  expect_every_pattern_widened<TypeParam, e2m1, f32>();
  expect_every_pattern_widened<TypeParam, i4, bf16>();
}

}  // namespace
}  // namespace tile::test
