#include <gtest/gtest.h>

#include <map>
#include <set>
#include <tile/tile.hpp>

namespace tile {
namespace {

using enum copy_style;

TEST(Encoding, FactorsRunFromOutermostToInnermost) {
  constexpr distribution layout = distribute({.copies = {2},
                                              .rows = {3, 2, 8},
                                              .cols = {2, 4},
                                              .waves = {row_factor(1)},
                                              .lanes = {copy_factor(0), row_factor(2), col_factor(0)},
                                              .registers = {row_factor(0), col_factor(1)}});
  EXPECT_EQ(layout.rows(), 48);
  EXPECT_EQ(layout.cols(), 8);
  for (int wave = 0; wave < 2; ++wave)
    for (int lane = 0; lane < 32; ++lane)
      for (int reg = 0; reg < 12; ++reg) {
        const coord expected{reg / 4 * 16 + wave * 8 + lane / 2 % 8, lane % 2 * 4 + reg % 4};
        ASSERT_EQ(layout.at(reg, lane, wave), expected);
        ASSERT_EQ(coord_at<layout.registers>(reg) + coord_at<layout.lanes>(lane) + coord_at<layout.waves>(wave),
                  expected);
      }
}

std::set<std::pair<int, int>> elements_of(const distribution& layout) {
  std::set<std::pair<int, int>> seen;
  for (int wave = 0; wave < index_count(layout.waves); ++wave)
    for (int lane = 0; lane < index_count(layout.lanes); ++lane)
      for (int reg = 0; reg < layout.register_count(); ++reg)
        seen.emplace(layout.at(reg, lane, wave).row, layout.at(reg, lane, wave).col);
  return seen;
}

TEST(CopyDistribution, CoversAnyTileWithAnyWaves) {
  for (const int rows : {16, 48, 96, 256})
    for (const int k : {8, 32, 64})
      for (const int waves : {1, 3, 4, 6, 8})
        for (const copy_style style : {along_k, along_rows, transposed_in_registers, transposed_by_load}) {
          const distribution layout = coalesced_copy(rows, k, waves, {style, 16, 64});
          ASSERT_EQ((coord{layout.rows(), layout.cols()}), (coord{rows, k}));
          ASSERT_EQ(index_count(layout.waves), waves);
          ASSERT_EQ(elements_of(layout).size(), rows * k);
        }
}

TEST(GlobalMapping, EveryLevelCoversTheMacroTile) {
  const auto expect_cover = [](const auto& mapping) {
    const copy_request request{along_k, 16, 64};
    EXPECT_EQ(elements_of(mapping.copy(side::left, request)).size(), mapping.macro().row * 32);
    EXPECT_EQ(elements_of(mapping.copy(side::right, request)).size(), mapping.macro().col * 32);
    EXPECT_EQ(mapping.copy(side::left, request).rows(), mapping.macro().row);
  };
  for (const coord waves : {coord{2, 2}, {3, 2}, {1, 4}}) {
    expect_cover(block_level{{16, 16}, {48, 64}, waves, 32});
    expect_cover(wave_level{{16, 16}, {48, 64}, waves, 32});
    expect_cover(workgroup_level{{16, 16}, {48, 64}, waves, 32});
  }
}

TEST(GlobalMapping, GivesMatrixCoordinates) {
  constexpr wave_level by_wave{{16, 16}, {32, 64}, {2, 3}, 8};
  constexpr workgroup_level together{{16, 16}, {32, 64}, {2, 3}, 8};
  const auto pair = [](position at) { return std::vector{at.row, at.col}; };
  const coord place = by_wave.wave_place(5);
  EXPECT_EQ(pair(by_wave.read_a({1, 2}, place, 3)), pair({96, 24}));
  EXPECT_EQ(pair(by_wave.read_b({1, 2}, place, 3)), pair({24, 512}));
  EXPECT_EQ(pair(together.read_a({1, 2}, place, 3)), pair({64, 24}));
  EXPECT_EQ(pair(together.read_c({1, 2}, place)), pair({96, 512}));
  EXPECT_EQ(pair(together.write_d({1, 2}, place)), pair({96, 512}));
}

TEST(TileOrder, VisitsEveryTileOnce) {
  for (const tile_grid grid :
       {tile_grid{1, 1}, {7, 3}, {8, 5}, {19, 4}, {1, 40}, {40, 1}, {33, 17}, {16, 16}, {51, 23}}) {
    std::set<std::pair<u32, u32>> seen;
    for (u32 i = 0; i < grid.count(); ++i) {
      const coord at = default_policies::tile_order::tile_at<gfx942>(i, grid);
      ASSERT_LT(at.row, grid.rows);
      ASSERT_LT(at.col, grid.cols);
      seen.emplace(at.row, at.col);
    }
    EXPECT_EQ(seen.size(), grid.count());
  }
}

// The most distinct words that the lanes of lane 0's phase ask of one bank, counted one by one.
int cycles(const shared_layout& layout, const lds_access& access) {
  const lds_phase& phase = access.phase;
  std::map<int, std::set<int>> words_by_bank;
  int worst = 0;
  for (int choice = 0; choice < 1 << phase.lanes.size; ++choice) {
    int lane = 0;
    for (int i = 0; i < phase.lanes.size; ++i) lane ^= ((choice >> i) & 1) * phase.lanes[i];
    const int word = layout.offset(coord_at(access.lanes, lane), 16) / 4;
    words_by_bank[word % phase.banks].insert(word);
    worst = greater<int>(worst, words_by_bank[word % phase.banks].size());
  }
  return worst;
}

template <class Target, int K> void expect_no_conflicts() {
  using composed =
      block_mma<Target, f16, f16, tile_shape{.m = 128, .n = 128, .k = K, .waves_m = 2, .waves_n = 2}, default_policies>;
  for (const distribution& read : {composed::left_slice::layout, composed::right_slice::layout})
    for (const copy_style style : {along_k, transposed_in_registers}) {
      const distribution written = coalesced_copy(128, K, 4, {style, 16, Target::wave_size});
      const shared_layout layout = shared_layout_for<Target, f16>(written, read);
      EXPECT_EQ(cycles(layout, access_of<Target, f16>(read, direction::read)), 1) << Target::name;
      EXPECT_EQ(cycles(layout, access_of<Target, f16>(written, direction::write)), 1) << Target::name;
      std::set<int> offsets;
      for (const auto& [row, col] : elements_of(written)) offsets.insert(layout.offset({row, col}, 16));
      EXPECT_EQ(offsets.size(), 128 * K);
      EXPECT_LT(*offsets.rbegin(), layout.bytes());
    }
}

template <class... Targets> void expect_no_conflicts_on() {
  ((expect_no_conflicts<Targets, 32>(), expect_no_conflicts<Targets, 64>()), ...);
}

TEST(Swizzle, IsOneToOneAndFreeOfConflicts) { expect_no_conflicts_on<TILE_TARGETS>(); }

template <class Target> constexpr bool stages_are_free() {
  using mma = arch::select_mma<Target, f16, f16, f32, arch::wave_tile{16, 16, 32}>;
  return duplicate_by_shuffle::outer(mma::a_layout) == mma::a_layout &&
         shuffle_into_runs::outer(mma::c_layout) == mma::c_layout;
}

TEST(Stages, OnlyGfx11NeedsThem) {
  EXPECT_TRUE(stages_are_free<gfx908>() && stages_are_free<gfx942>() && stages_are_free<gfx950>() &&
              stages_are_free<gfx1201>());
  using gfx11 = gfx1100::mma<f16, f16, f32, 16, 16, 16>;
  EXPECT_EQ(duplicate_by_shuffle::outer(gfx11::a_layout).register_count(), 8);
  EXPECT_EQ(duplicate_from_lds::outer(gfx11::a_layout), gfx11::a_layout);
  EXPECT_EQ(shuffle_into_runs::outer(gfx11::c_layout), (gfx1201::mma<f16, f16, f32, 16, 16, 16>::c_layout));
}

}  // namespace
}  // namespace tile
