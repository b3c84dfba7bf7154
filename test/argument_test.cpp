#include <gtest/gtest.h>
#include <sys/mman.h>

#include <tile/tile.hpp>

namespace tile {
namespace {

using kernel = gemm<f16, f32>;

class Arguments : public testing::Test {
 protected:
  // Also checks that nothing was written.
  std::string refusal() {
    try {
      launch<small_pipeline>(emulator<gfx942>(), problem);
    } catch (const error& refused) {
      EXPECT_EQ(output, std::vector<f32>(output.size(), 7));
      return refused.what();
    }
    return "accepted";
  }

  std::vector<f16> ones = std::vector<f16>(1024, f16(1));
  std::vector<f32> output = std::vector<f32>(48, 7);
  kernel problem{{ones.data(), 3, 64}, {ones.data(), 64, 16}, {output.data(), 3, 16}};
};

TEST_F(Arguments, ShortStride) {
  problem.b.stride = 63;
  EXPECT_EQ(refusal(), "b's stride of 63 is shorter than its columns of 64");
}

TEST_F(Arguments, MismatchedK) {
  problem.a.cols = 60;
  EXPECT_EQ(refusal(), "b has 64 rows, but a has 60 columns");
}

TEST_F(Arguments, MismatchedResult) {
  problem.d.rows = 2;
  EXPECT_EQ(refusal(), "d is 2 x 16, but a times b is 3 x 16");
}

TEST_F(Arguments, NullData) {
  problem.c.data = nullptr;
  problem.beta = 1;
  EXPECT_EQ(refusal(), "c has 3 x 16 elements but null data");
}

TEST_F(Arguments, NegativeSize) {
  problem.a.cols = problem.b.rows = -1;
  EXPECT_EQ(refusal(), "a has a negative size: 3 x -1");
}

TEST_F(Arguments, RowsMayLieGigabytesApart) {
  constexpr i64 stride = (i64{1} << 30) + 64;
  constexpr std::size_t bytes = 3 * stride * sizeof(f16);
  void* const memory = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  ASSERT_NE(memory, MAP_FAILED);
  const matrix<f16> a{static_cast<f16*>(memory), 3, 64, stride};
  for (int i = 0; i < 3 * 64; ++i) a(i % 3, i / 3) = f16(i % 3 + 1);
  problem.a = a;
  EXPECT_EQ(refusal(), "accepted");
  for (int i = 0; i < 48; ++i) EXPECT_EQ(output[i], 64 * (i / 16 + 1));
  munmap(memory, bytes);
}

TEST_F(Arguments, ResultRowsMayLieGigabytesApart) {
  constexpr i64 stride = (i64{1} << 30) + 64;
  constexpr std::size_t bytes = 3 * stride * sizeof(f32);
  void* const memory = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  ASSERT_NE(memory, MAP_FAILED);
  problem.d = {static_cast<f32*>(memory), 3, 16, stride};
  EXPECT_EQ(refusal(), "accepted");
  for (int i = 0; i < 48; ++i) EXPECT_EQ(problem.d(i / 16, i % 16), 64);
  munmap(memory, bytes);
}

TEST(Device, NamesWhatWasFoundAndWhatWasBuilt) {
  try {
    const emulator<gfx942, gfx1100> unknown("gfx906");
    FAIL();
  } catch (const error& refused) {
    EXPECT_PRED_FORMAT2(testing::IsSubstring, "is a gfx906, but this program was built for gfx942, gfx1100",
                        refused.what());
  }
}

}  // namespace
}  // namespace tile
