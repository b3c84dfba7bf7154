// Dispatch follows a tuning file, and else the cost model.
#include <gtest/gtest.h>

#include <tile/tuning.hpp>

namespace tile {
namespace {

const std::string sample = SOURCE_DIR "/test/samples/tuning_1.json";

using winner = with_scheduler<no_lds<tile_shape{32, 32, 32, 1, 1}, 2, policies_with<workgroup_level, 4>>, persistent>;

// Notes the blocks and threads of the first kernel, and runs nothing.
struct spy : emulator<gfx942> {
  mutable std::pair<u32, int> first{};

  template <class Program> void run(const Program& /*program*/, u32 blocks, block_size size = {}) const {
    if (first.first == 0) first = {blocks, size.threads};
  }
};

template <class Pipeline> std::pair<u32, int> launched(i64 k, const Pipeline& pipeline) {
  const spy cpu;
  const buffer<f16> memory(cpu, 40 * k);
  launch(cpu, gemm<f16>{memory.view(40, k), memory.view<col_major>(k, 24), memory.view(40, 24)}, pipeline);
  return cpu.first;
}

TEST(Tuning, TheBestConfigThatIsCompiledInRuns) {
  const tuned defaults(spy{}, sample);
  EXPECT_EQ(launched(64, default_pipeline{}), std::pair(1U, 256));
  EXPECT_EQ(launched(64, defaults), std::pair(1U, 512));
  EXPECT_EQ(launched(256, defaults), std::pair(3U, 256));
  EXPECT_EQ(launched(256, tuned<tuned_for<gfx1100, winner>, tuned_for<gfx942, winner>>(spy{}, sample)),
            std::pair(2U, 64));
  EXPECT_EQ(launched(256, tuned_for<gfx942, winner>{}), std::pair(2U, 64));
  EXPECT_EQ(launched(64, tuned_for<gfx1100, winner>{}), std::pair(1U, 256));
  EXPECT_EQ(launched(96, defaults), launched(96, default_pipeline{}));
}

estimate estimate_of(i64 m, i64 n, i64 k) {
  using pipeline = register_staged<tile_shape{64, 64, 32, 2, 2}>;
  const gemm<f16> problem{{nullptr, m, k}, {nullptr, k, n}, {nullptr, m, n}};
  return cost_model(pipeline::traits<gfx942, feed_of<gemm<f16>>>(), traits_of(problem), 304).best(true);
}

TEST(CostModel, SplitsKOnlyWhereUnitsWouldBeIdleForLong) {
  EXPECT_GT(estimate_of(128, 128, 65536).workers, 100U);
  EXPECT_EQ(estimate_of(128, 128, 64).workers, 1U);
  EXPECT_EQ(estimate_of(64 * 304, 64 * 4, 65536).workers, 1U);
}

TEST(CostModel, EmptyAndHugeProblemsHaveFiniteTimesInOrder) {
  EXPECT_LE(estimate_of(0, 0, 0).microseconds, estimate_of(1, 1, 1).microseconds);
  EXPECT_LT(estimate_of(1, 1, 1).microseconds, estimate_of(i64{1} << 36, 1 << 20, 1 << 20).microseconds);
  EXPECT_LT(estimate_of(i64{1} << 36, 1 << 20, 1 << 20).microseconds, 3e38F);
}

TEST(Tuning, AFileForAnotherDeviceIsRefused) {
  EXPECT_THROW(tuned(emulator<gfx1100>{}, sample), error);
  EXPECT_THROW(tuned(spy{}, SOURCE_DIR "/README.md"), error);
  EXPECT_THROW((tuning_file{"gemm", "sm_90", 132}.check_device("file", "sm_90", 114)), error);
}

}  // namespace
}  // namespace tile
