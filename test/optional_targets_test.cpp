// The stock GEMM on the targets that are too rare to build every test for.
#include "gemm_check.hpp"

namespace tile::test {
namespace {

TILE_TARGET_SUITE(OptionalTargets);

TYPED_TEST(OptionalTargets, RunTheDefaultPipelines) {
  expect_exact<TypeParam, large_pipeline, f16, f32>({150, 270, 200});
  for (const gemm_case& problem : random_cases(4, 100, 1))
    expect_exact<TypeParam, small_pipeline, bf16, bf16, col_major, row_major>(problem);
}

}  // namespace
}  // namespace tile::test
