#include <gtest/gtest-spi.h>

#include "gemm_check.hpp"

namespace tile::test {
namespace {

template <class Target, class Body> std::string fault_of(Body body) {
  try {
    emulator<Target>().run(block_program<Target, Body, 2, 64>{body}, 5);
  } catch (const emu::fault& fault) {
    return fault.what();
  }
  return "no fault";
}

#define EXPECT_FAULT(TARGET, WORDS, ...) \
  EXPECT_PRED_FORMAT2(testing::IsSubstring, WORDS, fault_of<TARGET>([] { __VA_ARGS__; }))

TEST(Emulator, ReportsLanesThatWaitForEver) {
  EXPECT_FAULT(gfx942, "waits for ever", lane_index<gfx942>() < 3 ? gfx942::sync_wave() : gfx942::sync_block());
}

TEST(Emulator, ReportsAccessesBeyondLds) {
  EXPECT_FAULT(gfx942, "lane 16 accesses LDS at byte 64 of 64",
               gfx942::lds_load<vector<f32, 1>>(4 * lane_index<gfx942>()));
}

TEST(Emulator, ReportsGfx11InputsThatAreNotDuplicated) {
  using mma = gfx1100::mma<f16, f16, f32, 16, 16, 16>;
  EXPECT_FAULT(gfx1100, "different A or B", mma::exec({{lane_index<gfx1100>()}}, {}, {}));
}

TEST(Emulator, FinishedWavesLeaveTheBarrier) {
  EXPECT_FAULT(gfx1201, "no fault", if (wave_index<gfx1201>() == 0) gfx1201::sync_block());
}

// gfx942, except that its one instruction claims to take A's second and third k the other way round.
struct miswired : arch::amdgcn_target<miswired, arch::family::cdna3> {
  static constexpr std::string_view name = "gfx942", processor_prefix = name;
  using shapes = arch::mma_shapes<arch::mma_shape<16, 16, 16>>;

  template <class A, class B, class C, int M, int N, int K, class Flags = arch::default_flags>
  struct mma : gfx942::mma<A, B, C, M, N, K> {
    static constexpr distribution a_layout{{col_bit(2), col_bit(1)}, gfx942::mma<A, B, C, M, N, K>::a_layout.lanes};
  };
};

TEST(Emulator, DoesNotAgreeWithAWrongLayout) {
  EXPECT_FATAL_FAILURE((expect_exact<miswired, small_pipeline, f16, f32>({32, 32, 32})), "of D's memory");
}

}  // namespace
}  // namespace tile::test
