#include "gemm_check.hpp"

namespace tile::test {
namespace {

TILE_TARGET_SUITE(Gemm);

TYPED_TEST(Gemm, LargeTilesAreExact) {
  expect_exact<TypeParam, large_pipeline, bf16, f32>({150, 270, 200});
  expect_exact<TypeParam, large_pipeline, bf16, f32>({256, 256, 192});
  for (const gemm_case& problem : random_cases(4, 300, 1)) expect_exact<TypeParam, large_pipeline, bf16, f32>(problem);
}

TYPED_TEST(Gemm, EveryNumberOfStepsIsExact) {
  for (int k = 32; k <= 32 * 18; k += 32) {
    expect_exact<TypeParam, large_pipeline, bf16, f32>({40, 24, k});
    expect_exact<TypeParam, small_pipeline, f16, f32>({40, 24, k});
  }
}

template <class Target, class In, class Out, order AOrder, order BOrder> void expect_any_shape(u32 seed) {
  std::vector<gemm_case> cases = random_cases(10, 140, seed);
  cases.insert(cases.end(), {{150, 270, 200},
                             {1, 1, 1},
                             {1, 1, 65},
                             {3, 5, 64},
                             {9, 2, 33},
                             {0, 5, 5},
                             {5, 0, 5},
                             {5, 7, 0},
                             {.m = 5, .n = 7, .k = 0, .beta = 2}});
  for (const gemm_case& problem : cases) expect_exact<Target, small_pipeline, In, Out, AOrder, BOrder>(problem);
}

TYPED_TEST(Gemm, RowByColumnMajor) { expect_any_shape<TypeParam, f16, f32, row_major, col_major>(2); }
TYPED_TEST(Gemm, RowByRowMajor) { expect_any_shape<TypeParam, f16, f16, row_major, row_major>(3); }
TYPED_TEST(Gemm, ColumnByColumnMajor) { expect_any_shape<TypeParam, bf16, bf16, col_major, col_major>(4); }
TYPED_TEST(Gemm, ColumnByRowMajor) { expect_any_shape<TypeParam, f16, f16, col_major, row_major>(5); }

// On Hopper each persistent block then takes several tiles.
TYPED_TEST(Gemm, MoreTilesThanComputeUnits) {
  expect_exact<TypeParam, large_pipeline, bf16, f32>({TypeParam::name == "sm_90a" ? 40000 : 2400, 8, 72});
  expect_exact<TypeParam, small_pipeline, f16, f32>({1100, 1100, 8});
}

}  // namespace
}  // namespace tile::test
