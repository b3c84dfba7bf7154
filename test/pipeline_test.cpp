// Every pipeline with every mapping, for one to eight steps and ragged edges.
#include "gemm_check.hpp"

namespace tile::test {
namespace {

TILE_TARGET_SUITE(Pipelines);

template <class Mapping, class Waves = interleaved_columns> struct mapped : default_policies {
  using mapping = Mapping;
  using waves = Waves;
};

constexpr tile_shape shape{.m = 64, .n = 64, .k = 32, .waves_m = 2, .waves_n = 2};

template <class Target, class Pipeline, order AOrder = row_major, order BOrder = col_major>
void expect_any_steps(const Pipeline& pipeline = {}) {
  SCOPED_TRACE(__PRETTY_FUNCTION__);
  for (int steps = 1; steps <= 8; ++steps) {
    expect_exact<Target, Pipeline, f16, f16, AOrder, BOrder>({72, 88, 32 * steps}, 1, pipeline);
    expect_exact<Target, Pipeline, f16, f16, AOrder, BOrder>({67, 41, 32 * steps - 3 * steps, 1, 3}, 1, pipeline);
  }
  expect_exact<Target, Pipeline, f16, f16, AOrder, BOrder>({1, 2, 65}, 1, pipeline);
}

// The mappings take turns at the layouts. gfx950 and gfx1201 have the most ways to load, so they run all three, as does
// NVIDIA; the other targets run the one that Turn picks.
template <class Target, template <class> class Pipeline, int Turn> void expect_every_mapping() {
  constexpr std::string_view name = Target::name;
  constexpr bool all = name == "gfx950" || name == "gfx1201" || name == "sm_80";
  constexpr int only = name == "gfx942" ? Turn % 3 : name == "gfx1100" ? (Turn + 1) % 3 : -1;
  constexpr order first = Turn % 2 == 0 ? row_major : col_major;
  if constexpr (all || only == 0) expect_any_steps<Target, Pipeline<mapped<block_level>>, first, first>();
  if constexpr (all || only == 1) expect_any_steps<Target, Pipeline<mapped<wave_level>>, first, opposite(first)>();
  if constexpr (all || only == 2) expect_any_steps<Target, Pipeline<mapped<workgroup_level>>, opposite(first), first>();
}

template <class P> using one_buffer = register_staged<shape, staging{.buffers = 1, .prefetch = 2}, P>;
template <class P> using two_buffers = register_staged<shape, staging{.buffers = 2, .prefetch = 3}, P>;
template <class P> using spread = interleaved<shape, P>;
template <class P> using alternating = ping_pong<shape, P>;
template <class P> using ring = async_copy<shape, 3, P>;
template <class P> using alternating_ring = async_ping_pong<shape, 4, P>;

TYPED_TEST(Pipelines, OneBuffer) { expect_every_mapping<TypeParam, one_buffer, 0>(); }
TYPED_TEST(Pipelines, TwoBuffers) { expect_every_mapping<TypeParam, two_buffers, 1>(); }
TYPED_TEST(Pipelines, Interleaved) { expect_every_mapping<TypeParam, spread, 2>(); }
TYPED_TEST(Pipelines, PingPong) { expect_every_mapping<TypeParam, alternating, 3>(); }

TYPED_TEST(Pipelines, StraightToLds) {
  if constexpr (TypeParam::lds_copy_bytes > 0) {
    expect_every_mapping<TypeParam, ring, 4>();
    expect_every_mapping<TypeParam, alternating_ring, 5>();
  }
}

TYPED_TEST(Pipelines, NoLds) {
  expect_any_steps<TypeParam, no_lds<shape, 1, mapped<block_level, interleaved_waves>>, col_major, row_major>();
  if constexpr (TypeParam::name != "gfx908" && TypeParam::name != "gfx90a")
    expect_any_steps<TypeParam, no_lds<shape, 2>>();
}

TYPED_TEST(Pipelines, WavesChosenAtRunTime) {
  constexpr tile_shape wave{.m = 32, .n = 32, .k = 32};
  using by_blocks = wave_grid<register_staged<wave, staging{}, mapped<block_level>>>;
  using by_waves = wave_grid<ping_pong<wave, mapped<wave_level>>>;
  for (const coord waves : {coord{1, 1}, {3, 2}, {1, 4}}) {
    expect_any_steps<TypeParam, by_blocks>({waves.row, waves.col});
    if constexpr (TypeParam::name != "gfx908" && TypeParam::name != "gfx90a")
      expect_any_steps<TypeParam, by_waves, col_major, row_major>({waves.row, waves.col});
  }
  EXPECT_THROW((expect_exact<TypeParam, by_blocks, f16, f16>({8, 8, 8}, 1, {3, 3})), error);
}

TYPED_TEST(Pipelines, FourWavesFillTheAccumulatorFile) {
  if constexpr (TypeParam::name == "gfx942") {
    using pipeline = four_waves<f16>;
    expect_exact<TypeParam, pipeline, f16, f16, row_major, row_major>({300, 270, 200});
    expect_exact<TypeParam, pipeline, f16, f16, row_major, row_major>({300, 2, 33});  // needs the checked loop
  }
}

}  // namespace
}  // namespace tile::test
