// print(tile), on every back end.
#include <tile/debug.hpp>

#include "on_target.hpp"

namespace tile::test {
namespace {

// Of 2 x 4. Each wave holds a row, and most of its lanes hold copies.
template <class Target>
constexpr distribution two_rows{{col_bit(2)},
                                [] {
                                  digits lanes = stepping(Target::wave_size / 2, {});
                                  lanes.push(col_bit(1));
                                  return lanes;
                                }(),
                                {row_bit(1)}};

enum class mischief { none, one_wave_skips, one_lane_differs };

template <class Target> struct print_twice {
  printer to;
  mischief kind;

  TILE_DEVICE void operator()() const {
    auto tile = map_at([](f32 /*zero*/, coord at) { return static_cast<f32>(10 * at.row + at.col); },
                       register_tile<Target, f32, two_rows<Target>>{});
    if (kind == mischief::one_wave_skips && wave_index<Target>() == 0) return;
    if (kind == mischief::one_lane_differs && Target::thread_index() == 1) tile.values.set(1, 7);
    for (int turn = 0; turn < 2; ++turn) {
      print(to, cast<f16>(tile), "counted");
      tile = tile * -0.5F + static_cast<f32>(Target::block_index());
    }
  }
};

template <class Target> std::string printed(u32 blocks, mischief kind = mischief::none, int capacity = 4096) {
  const device_for<Target> gpu;
  const printout log(gpu, capacity);
  gpu.run(block_program<Target, print_twice<Target>, 2>{{log.printer(), kind}}, blocks);
  return log.text(gpu);
}

TILE_TARGET_SUITE(Print);

TYPED_TEST(Print, ShowsEachCallOfEachWorkgroupAsAMatrix) {
  EXPECT_EQ(printed<TypeParam>(2), R"(counted: 2 x 4, workgroup 0, wave 0
        0  1  2  3
   0 |  0  1  2  3
   1 | 10 11 12 13

counted: 2 x 4, workgroup 0, wave 0
          0    1    2    3
   0 |    0 -0.5   -1 -1.5
   1 |   -5 -5.5   -6 -6.5

counted: 2 x 4, workgroup 1, wave 0
        0  1  2  3
   0 |  0  1  2  3
   1 | 10 11 12 13

counted: 2 x 4, workgroup 1, wave 0
          0    1    2    3
   0 |    1  0.5    0 -0.5
   1 |   -4 -4.5   -5 -5.5

)");
}

TYPED_TEST(Print, ShowsWhatIsMissingAndCopiesThatDiffer) {
  EXPECT_PRED_FORMAT2(testing::IsSubstring, "0 |  .  .  .  .\n   1 | 10 11 12 13\n",
                      printed<TypeParam>(1, mischief::one_wave_skips));
  EXPECT_PRED_FORMAT2(testing::IsSubstring, "*  3\n   1 | 10 11 12 13\n",
                      printed<TypeParam>(1, mischief::one_lane_differs));
}

TYPED_TEST(Print, SaysWhenThePrintoutIsFull) {
  constexpr int needed = 2 * 2 * 2 * TypeParam::wave_size;
  EXPECT_PRED_FORMAT2(testing::IsNotSubstring, "full", printed<TypeParam>(1, mischief::none, needed));
  EXPECT_PRED_FORMAT2(testing::IsSubstring, "full", printed<TypeParam>(1, mischief::none, needed - 1));
  EXPECT_PRED_FORMAT2(testing::IsSubstring, "full", printed<TypeParam>(2, mischief::none, needed));
}

#ifdef TILE_BACKEND_EMULATOR
TYPED_TEST(Print, NeedsNoPrintoutInTheEmulatorAndSurvivesAFault) {
  const auto kernel = [] {
    print(map_at([](i32 /*zero*/, coord at) { return 16777217 * at.row + at.col; },
                 register_tile<TypeParam, i32, two_rows<TypeParam>>{}));
    TypeParam::sync_block();
    TypeParam::lds_store(0, vector<u32, 1>{});
  };
  testing::internal::CaptureStdout();
  EXPECT_THROW(emulator<TypeParam>().run(block_program<TypeParam, decltype(kernel), 2>{kernel}, 1), emu::fault);
  EXPECT_EQ(testing::internal::GetCapturedStdout(), R"(tile: 2 x 4, workgroup 0, wave 0
              0        1        2        3
   0 |        0        1        2        3
   1 | 16777217 16777218 16777219 16777220

)");
}
#endif

}  // namespace
}  // namespace tile::test
