// Configs and policies other than the defaults.
#include "gemm_check.hpp"

namespace tile::test {
namespace {

struct shuffled_inputs : default_policies {
  using pre = duplicate_by_shuffle;
  using waves = blocked_waves;
};

// A user's stage: it changes values, and leaves the layout to its neighbours.
struct negate : identity_stage {
  template <distribution To, class Fragment> TILE_FN static auto apply(const Fragment& fragment) {
    return convert<To>(cast<typename Fragment::value_type>(-1.0F * cast<f32>(fragment)));
  }
};

struct chained_stages : default_policies {
  using pre = pre_chain<negate, duplicate_by_shuffle>;  // on both operands, so the signs cancel
  using post = post_chain<shuffle_into_runs, negate>;
};

TILE_TARGET_SUITE(Policies);

constexpr tile_shape one_wave{.m = 32, .n = 32, .k = 32};

TYPED_TEST(Policies, InputsDuplicatedByShuffles) {
  expect_exact<TypeParam, register_staged<one_wave, staging{}, shuffled_inputs>, f16, f32>({150, 270, 200});
}

TYPED_TEST(Policies, StagesChain) {
  expect_exact<TypeParam, register_staged<one_wave, staging{}, chained_stages>, bf16, f32>({50, 70, 72}, -1);
}

TYPED_TEST(Policies, OddFactorsInRegistersAndWaves) {
  using pipeline = register_staged<tile_shape{.m = 96, .n = 96, .k = 16, .waves_m = 3, .waves_n = 2}>;
  expect_exact<TypeParam, pipeline, f16, f16, col_major, col_major>({150, 270, 200});
}

// With the default tiles, these use every 16-bit MFMA that a target has.
TYPED_TEST(Policies, Instructions32x32) {
  if constexpr (TypeParam::wave_size == 64) {
    using pipeline = register_staged<tile_shape{.m = 64, .n = 64, .k = 32, .waves_m = 2, .instruction = 32}>;
    expect_exact<TypeParam, pipeline, f16, f32>({150, 270, 200});
    expect_exact<TypeParam, pipeline, bf16, f32>({150, 270, 200});
  } else {
    EXPECT_FALSE((arch::mma_instruction<arch::select_mma<TypeParam, f16, f16, f32, arch::wave_tile{32, 32, 32, 32}>>));
  }
}

#ifdef TILE_BACKEND_CUDA
TYPED_TEST(Policies, WarpgroupShapes) {
  if constexpr (std::is_same_v<TypeParam, sm_90a>) {
    using three_consumers =
        tma_pipeline<tile_shape{.m = 192, .n = 192, .k = 64, .waves_m = 12}, tma_options{.stages = 3}>;
    using tall = tma_pipeline<tile_shape{.m = 256, .n = 128, .k = 64, .waves_m = 8},
                              tma_options{.stages = 3, .cluster_m = 2, .cluster_n = 2}>;
    for (const gemm_case& problem : random_cases(6, 600, 6)) {
      expect_exact<TypeParam, three_consumers, f16, f16>(problem);
      expect_exact<TypeParam, tall, bf16, bf16, col_major, row_major>(problem);
    }
  }
}
#endif

}  // namespace
}  // namespace tile::test
