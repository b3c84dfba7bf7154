// The rules as a function of plain values. test/misuse has their compile errors.
#include <gtest/gtest.h>

#include <tile/tile.hpp>

namespace tile::test {
namespace {

using enum pipeline_kind;
using halves = feed_of<gemm<f16>>;

constexpr tile_shape square{.m = 128, .n = 128, .k = 32, .waves_m = 2, .waves_n = 2};

template <class Target = gfx942, class Feed = halves> std::string_view reason(const pipeline_config& config) {
  return why_invalid<Target, Feed>(config).text;
}

TEST(Validation, AcceptsEveryKindOfPipeline) {
  for (const pipeline_kind kind : {register_staged, no_lds, interleaved, ping_pong, async_copy})
    EXPECT_EQ(reason({kind, square, 2}), "");
  EXPECT_EQ(reason({async_ping_pong, square, 3}), "");
}

TEST(Validation, DependsOnTheTarget) {
  const pipeline_config deep{async_copy, square, 5};
  EXPECT_EQ(reason<gfx950>(deep), "");
  EXPECT_EQ(reason<gfx942>(deep), rules::lds_fits.text);
  EXPECT_EQ(reason<gfx1100>(deep), rules::copies_to_lds.text);
  EXPECT_EQ(reason<gfx942>({tma, square}), rules::is_hopper.text);

  const pipeline_config large_instruction{register_staged, {128, 128, 32, 2, 2, 32}, 2};
  EXPECT_EQ(reason<gfx942>(large_instruction), "");
  EXPECT_EQ(reason<gfx1201>(large_instruction), rules::instruction_exists.text);
}

TEST(Validation, NamesThePartOfTheShapeToChange) {
  const auto of_shape = [](tile_shape shape) { return reason({register_staged, shape, 1}); };
  EXPECT_EQ(of_shape({128, 128, 48, 2, 2}), rules::k_is_power_of_two.text);
  EXPECT_EQ(of_shape({128, 128, 32, 3, 2}), rules::waves_cover_tile.text);
  EXPECT_EQ(of_shape({80, 128, 32, 2, 2}), rules::instructions_cover_wave.text);
  EXPECT_EQ(of_shape({32, 32, 8, 2, 2}), rules::instructions_cover_k.text);
  EXPECT_EQ(of_shape({128, 128, 32, 8, 4}), rules::threads_fit.text);
  EXPECT_EQ(of_shape({256, 256, 32, 1, 1}), rules::registers_fit.text);
}

TEST(Validation, TakesAnyNumbers) {
  for (const int wild : {0, -1, INT32_MIN, INT32_MAX}) {
    for (int tile_shape::* const size :
         {&tile_shape::m, &tile_shape::n, &tile_shape::k, &tile_shape::waves_m, &tile_shape::waves_n}) {
      tile_shape shape = square;
      shape.*size = wild;
      EXPECT_EQ(reason({register_staged, shape, 2}), rules::sizes_in_range.text);
    }
    EXPECT_NE(reason({async_copy, square, wild}), "");
    EXPECT_EQ(reason({no_lds, square, 0, wild}), rules::prefetch_in_range.text);
  }
}

TEST(Validation, AgreesWithThePipelinesType) {
  using pipeline = tile::register_staged<square, staging{.buffers = 1, .prefetch = 30}>;
  constexpr rule of_type = why_launch_is_invalid<gfx1100, gemm<f16>, pipeline>();
  EXPECT_EQ(of_type, rules::registers_fit);
  EXPECT_EQ(reason<gfx1100>(pipeline::config), of_type.text);
}

}  // namespace
}  // namespace tile::test
