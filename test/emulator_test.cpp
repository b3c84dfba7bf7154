// A planted fault for each of the emulator's checks, and its nearest relative that is no fault.
#include <gtest/gtest-spi.h>

#include <tile/wmma.hpp>

#include "gemm_check.hpp"
#include "scoped_setting.hpp"

namespace tile::test {
namespace {

using enum emu::fault_kind;
using gpu = gfx942;
using word = vector<u32, 1>;

// The lines that a report must name: that of the fault, and that of the access or place that it collides with.
std::atomic<int> planted_line, other_line;
#define PLANTED(...) (planted_line = __LINE__, __VA_ARGS__)
#define OTHER(...) (other_line = __LINE__, __VA_ARGS__)

template <class Launch> std::optional<emu::fault> fault_of_launch(Launch launch) {
  try {
    launch();
  } catch (const emu::fault& fault) {
    return fault;
  }
  return std::nullopt;
}

// Two waves and 1024 bytes of LDS.
template <class Target = gpu, class Body> std::optional<emu::fault> fault_of(Body body, u32 blocks = 3) {
  return fault_of_launch([&] { emulator<Target>().run(block_program<Target, Body, 2, 1024>{body}, blocks); });
}

std::string place(int line) { return __FILE__ ":" + std::to_string(line); }

void expect_fault(const std::optional<emu::fault>& found, emu::fault_kind kind, const std::string& words) {
  if (!found) FAIL() << "no fault, in place of: " << words;
  EXPECT_EQ(found->kind, kind) << found->what();
  EXPECT_TRUE(std::string(found->what()).starts_with(place(planted_line) + ": ")) << found->what();
  EXPECT_PRED_FORMAT2(testing::IsSubstring, words, found->what());
}

void expect_none(const std::optional<emu::fault>& found) {
  if (found) FAIL() << found->what();
}

// Whichever wave runs first, one report names both lines.
template <class Body> void expect_in_either_order(Body body, emu::fault_kind kind) {
  for (const char* reversed : {"0", "1"}) {
    const scoped_setting order("TILE_EMU_REVERSE", reversed);
    const std::optional<emu::fault> found = fault_of(body);
    if (!found) FAIL() << "no fault with TILE_EMU_REVERSE=" << reversed;
    EXPECT_EQ(found->kind, kind) << found->what();
    EXPECT_PRED_FORMAT2(testing::IsSubstring, place(planted_line), found->what());
    EXPECT_PRED_FORMAT2(testing::IsSubstring, place(other_line), found->what());
  }
}

u32 lane() { return lane_index<gpu>(); }
u32 wave() { return wave_index<gpu>(); }

// Of 8 x 32 floats. Lane l holds row l / 8, columns 4 * (l % 8) and on.
constexpr distribution rows =
    distribute({.rows = {8}, .cols = {8, 4}, .lanes = {row_factor(0), col_factor(0)}, .registers = {col_factor(1)}});
using piece = register_tile<gpu, f32, rows>;
using lds_tile = shared_tile<gpu, f32, shared_layout{8, 128, 1, {0, 0, 0, 0, 0, 0, 0, 16, 32}}>;

TEST(GlobalMemory, ReportsAccessesBeyondABuffer) {
  const buffer<f32> memory(emulator<gpu>(), 21 * 32);
  const matrix<f32> too_tall{memory.data(), 1 << 30, 32};
  const auto read = [&] { PLANTED(load<gpu, rows>(window(too_tall, {8 * gpu::block_index(), 0}))); };
  expect_fault(
      fault_of(read), outside_buffer,
      "workgroup 2, wave 0, lane 40, at element (5, 0) of the tile, reads 16 bytes at byte 2688 of a buffer of "
      "2688");
  expect_none(fault_of(read, 2));
  expect_fault(fault_of([&] { PLANTED(store(window(too_tall, {1 << 29, 0}), piece{})); }), outside_buffer, "writes 16");
  expect_fault(fault_of([&] { PLANTED(too_tall(21, 3)) = 1; }), outside_buffer, "element (21, 3)");
  expect_fault(fault_of([&] { PLANTED(gpu::global_load<word>(memory.data() - 1)); }), outside_buffer, "at byte -4");
}

TEST(GlobalMemory, ReportsAnOperandThatIsLargerThanItsBuffer) {
  const emulator<gpu> cpu;
  const buffer<f16> operand(cpu, std::vector<f16>(64 * 64));
  const buffer<f16> short_one(cpu, std::vector<f16>(63 * 64));
  const buffer<f16> d(cpu, 64 * 64);
  const std::optional<emu::fault> found = fault_of_launch([&] {
    launch<small_pipeline>(cpu, gemm<f16>{{short_one.data(), 64, 64}, operand.view<col_major>(64, 64), d.view(64, 64)});
  });
  if (!found) FAIL() << "no fault";
  EXPECT_EQ(found->kind, outside_buffer);
  EXPECT_EQ(found->element, (coord{63, 0}));
}

TEST(GlobalMemory, TakesHostMemoryAsItIs) {
  std::vector<f32> host(8 * 32, 1);
  expect_none(fault_of([&] { load<gpu, rows>(window(matrix<f32>{host.data(), 8, 32})); }));
}

TEST(Lds, ReportsAccessesBeyondIt) {
  expect_fault(fault_of([] { PLANTED(store(lds_tile{256}, piece{})); }), outside_lds,
               "wave 0, lane 48, at element (6, 0) of the tile, accesses LDS at byte 1056 of 1024");
}

TEST(Lds, ReportsReadsOfWhatNothingWrote) {
  const auto kernel = [] {
    // The first workgroup's writes are no use to the next.
    if (lane() != 29 || gpu::block_index() == 0) store(lds_tile{0}, piece{});
    gpu::sync_block();
    PLANTED(load<rows>(lds_tile{0}));
  };
  const scoped_setting one_thread("TILE_EMU_THREADS", "1");
  expect_fault(fault_of(kernel), unwritten_lds, "workgroup 1, wave 0, lane 29, at element (3, 20) of the tile, reads");
}

TEST(Races, ReadAfterWrite) {
  expect_in_either_order(
      [] {
        if (wave() == 0) OTHER(store(lds_tile{0}, piece{}));
        if (wave() == 1) PLANTED(load<rows>(lds_tile{0}));
      },
      race);
}

TEST(Races, WriteAfterReadEvenOfTheSameValue) {
  expect_in_either_order(
      [] {
        store(lds_tile{0}, piece{});
        gpu::sync_block();
        if (wave() == 0) OTHER(load<rows>(lds_tile{0}));
        if (wave() == 1) PLANTED(store(lds_tile{0}, piece{}));
      },
      race);
}

TEST(Races, WriteAfterReadsOfBothWaves) {
  expect_in_either_order(
      [] {
        gpu::lds_store(4 * lane(), word{});
        gpu::sync_block();
        OTHER(gpu::lds_load<word>(4 * lane()));
        if (wave() == 1) PLANTED(gpu::lds_store(4 * lane(), word{{1}}));
      },
      race);
}

TEST(Races, TwoWritesOfWhichTheLastAgree) {
  expect_in_either_order(
      [] {
        for (u32 value = 0; value < 2 && wave() == 0; ++value) OTHER(gpu::lds_store(4 * lane(), word{{value}}));
        if (wave() == 1) PLANTED(gpu::lds_store(4 * lane(), word{{1}}));
      },
      race);
}

TEST(Races, ABarrierThatDoesNotWaitPublishesNothing) {
  expect_in_either_order(
      [] {
        if (wave() == 0) OTHER(store(lds_tile{0}, piece{}));
        gpu::meet_block();
        if (wave() == 1) PLANTED(load<rows>(lds_tile{0}));
      },
      race);
}

TEST(Races, LanesOfOneWaveNeedSyncWave) {
  const auto exchange = [](bool syncs) {
    gpu::lds_store(4 * gpu::thread_index(), word{});
    gpu::sync_wave();
    PLANTED(gpu::lds_store(4 * gpu::thread_index(), word{{1}}));
    if (syncs) gpu::sync_wave();
    gpu::lds_load<word>(4 * (gpu::thread_index() ^ 1U));
  };
  expect_fault(fault_of([&] { exchange(false); }), race, "with no sync_wave between");
  expect_none(fault_of([&] { exchange(true); }));
}

TEST(Races, WavesMayShareAWordAndWriteTheSameValue) {
  expect_none(fault_of([] {
    store(lds_tile{0}, piece{});
    load<rows>(lds_tile{0});
    gpu::sync_block();
    gpu::lds_store(2 * lane() + wave(), vector<u8, 1>{{wave() + 1}});
    gpu::sync_block();
    load<rows>(lds_tile{0});
  }));
}

TEST(Races, CanBeSwitchedOff) {
  const scoped_setting off("TILE_EMU_CHECKS", "0");
  expect_none(fault_of([] { gpu::lds_store(0, word{{wave()}}); }));
}

__global__ void exchange_fragments(bool is_dynamic, bool syncs) {
  __shared__ f32 fixed[16 * 16];
  f32* const shared = is_dynamic ? dynamic_shared<f32>() : fixed;
  wmma::fragment<wmma::accumulator, 16, 16, 16, f32, wmma::row_major> part;
  wmma::fill_fragment(part, 1);
  if (threadIdx.y == 0) wmma::store_matrix_sync(shared, part, 16);
  if (syncs) __syncthreads();
  if (threadIdx.y == 1) PLANTED(wmma::load_matrix_sync(part, shared, 16));
}

TEST(Races, FragmentsInPlainKernels) {
  const auto run = [](bool is_dynamic, bool syncs, int bytes) {
    return fault_of_launch(
        [&] { launch_kernel(emulator<wmma::target>(), exchange_fragments, {1, {64, 2}, bytes}, is_dynamic, syncs); });
  };
  for (const bool is_dynamic : {false, true}) {
    expect_fault(run(is_dynamic, false, 1024), race, "wave 1, lane 0, at element (0, 0) of the tile, reads");
    expect_none(run(is_dynamic, true, 1024));
  }
  const std::optional<emu::fault> beyond = run(true, true, 960);
  EXPECT_TRUE(beyond && beyond->kind == outside_lds && beyond->element == (coord{15, 0}));
}

class Copies : public testing::Test {
 protected:
  // Two copies, of which the older goes to the start of LDS.
  void start() const {
    const gpu::reader from(source_.data());
    for (u32 i = 0; i < 2; ++i) OTHER(from.copy_to_lds<4>(256 * i, 4 * lane(), true));
  }

 private:
  buffer<u32> source_{emulator<gpu>(), std::vector<u32>(64, 7)};
};

TEST_F(Copies, MustBeWaitedFor) {
  const auto read_after_one_wait = [&](u32 address) {
    if (wave() == 0) start();
    gpu::wait_for_copies<1, 1>();
    gpu::meet_block();
    PLANTED(gpu::lds_load<word>(address));
  };
  expect_none(fault_of([&] { read_after_one_wait(0); }));
  expect_in_either_order([&] { read_after_one_wait(256); }, copy_in_flight);
}

TEST_F(Copies, AreNotWaitedForBySyncBlock) {
  const auto kernel = [&] {
    if (wave() == 0) start();
    gpu::sync_block();
    PLANTED(load<rows>(lds_tile{0}));
  };
  expect_fault(fault_of(kernel), copy_in_flight, "at element (0, 0) of the tile, reads LDS byte 0");
}

TEST_F(Copies, ReachOtherWavesOnlyThroughABarrierAfterTheWait) {
  expect_in_either_order(
      [&] {
        if (wave() == 0) start();
        gpu::meet_block();
        gpu::wait_for_copies<0, 1>();
        if (wave() == 1) PLANTED(gpu::lds_load<word>(0));
      },
      copy_in_flight);
}

TEST(Divergence, ReportsABarrierThatOnlySomeLanesReach) {
  const auto kernel = [] {
    if (gpu::thread_index() > 66) PLANTED(gpu::sync_block());
  };
  expect_fault(fault_of(kernel), divergence, "wave 1, lane 3 waits for ever at a barrier that only some lanes reach");
}

TEST(Divergence, ReportsAMatrixInstructionThatOnlySomeLanesReach) {
  using mma = gpu::mma<f16, f16, f32, 16, 16, 16>;
  const auto skipped = [] {
    if (lane() >= 5) PLANTED(mma::exec({}, {}, {}));
    gpu::sync_block();
  };
  expect_fault(fault_of(skipped), divergence, "lane 5 waits for ever at a matrix instruction");
  const auto in_two_branches = [] {
    if (lane() < 32) PLANTED(mma::exec({}, {}, {}));
    if (lane() >= 32) mma::exec({}, {}, {});
  };
  expect_fault(fault_of(in_two_branches), divergence, "lane 32 goes to the matrix instruction at");
}

TEST(Divergence, FinishedWavesLeaveTheBarrier) {
  expect_none(fault_of([] {
    if (wave() == 0) gpu::sync_block();
  }));
}

TEST(Gfx11, ReportsInputsThatAreNotDuplicated) {
  const auto kernel = [] {
    vector<f16, 16> b{};
    if (lane_index<gfx1100>() == 21) b.set(9, f16(1));
    PLANTED(gfx1100::mma<f16, f16, f32, 16, 16, 16>::exec({}, b, {}));
  };
  expect_fault(fault_of<gfx1100>(kernel), not_duplicated,
               "wave 0, lane 21, at element (9, 5) of the tile, holds another B than lane 5");
}

TEST(Deadlock, ReportsLanesThatWaitForEachOther) {
  const auto kernel = [] {
    if (lane() < 3) PLANTED(gpu::sync_wave());
    gpu::sync_block();
  };
  expect_fault(fault_of(kernel), divergence, "waits for ever");
}

TEST(Deadlock, ReportsAWaveThatSpinsOnWhatTheOtherWritesAfterABarrier) {
  const auto kernel = [](bool writes_first, u32* flag) {
    if (wave() == 1 && writes_first) gpu::global_store(flag, word{{1}});
    while (wave() == 0 && PLANTED(gpu::global_load<word>(flag))[0] == 0) {
    }
    gpu::sync_block();
    gpu::global_store(flag, word{{1}});
  };
  std::vector<u32> flags(2);
  expect_fault(fault_of([&] { kernel(false, &flags[gpu::block_index()]); }, 2), deadlock, "workgroup 0, wave 0");
  expect_none(fault_of([&] { kernel(true, &flags[gpu::block_index()]); }, 2));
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

// The counts of the planted line.
template <class Target = gpu, class Body> emu::counts counts_of(Body body) {
  emu::counters counted;
  emulator<Target> cpu;
  cpu.count_into(&counted);
  cpu.run(block_program<Target, Body, 1, 16384>{body}, 1);
  EXPECT_PRED_FORMAT2(testing::IsSubstring, place(planted_line) + "\n", counted.table());
  return counted.at({__FILE__, planted_line});
}

TEST(Counters, BankConflictsFollowTheTargetsPhases) {
  const auto strided = [](u32 stride) {
    return counts_of([=] { PLANTED(gpu::lds_store(stride * lane(), word{})); }).lds_conflict_cycles;
  };
  EXPECT_EQ(strided(4), 0);
  EXPECT_EQ(strided(0), 0);
  EXPECT_EQ(strided(8), 2);
  EXPECT_EQ(strided(128), 2 * 31);

  // Lanes 0 and 20 share their banks, and on gfx1100 but not on gfx1201 a phase.
  const auto two_lanes = []<class Target>(Target target) {
    return counts_of<Target>([=] {
      const u32 me = lane_index<Target>();
      target.lds_store(128 * me, vector<u32, 4>{});
      if (me % 20 == 0) PLANTED(target.template lds_load<vector<u32, 4>>(128 * me));
    });
  };
  EXPECT_EQ(two_lanes(gfx1100{}).lds_conflict_cycles, 1);
  EXPECT_EQ(two_lanes(gfx1201{}).lds_conflict_cycles, 0);
  EXPECT_EQ(two_lanes(gfx1201{}).lds_cycles, 2);
}

TEST(Counters, CoalescingIsTheUsedPartOfTheSegments) {
  const buffer<u32> memory(emulator<gpu>(), 64 * 16);
  const auto strided = [&](u32 stride) {
    return counts_of([&] { PLANTED(gpu::global_store(memory.data() + stride * lane(), word{})); });
  };
  EXPECT_EQ(strided(1).coalescing(), 1);
  EXPECT_EQ(strided(2).coalescing(), 0.5);
  EXPECT_EQ(strided(16).coalescing(), 1.0 / 16);
  EXPECT_EQ(strided(16).global_stores, 1);
  EXPECT_EQ(strided(16).global_write_bytes, 256);
}

TEST(Counters, AddUpOverAGemm) {
  emu::counters counted;
  emulator<gpu> cpu;
  cpu.count_into(&counted);
  const buffer<f16> in(cpu, std::vector<f16>(128 * 128));
  const buffer<f16> out(cpu, 128 * 128);
  launch<small_pipeline>(cpu, gemm<f16>{in.view(128, 128), in.view<col_major>(128, 128), out.view(128, 128)});
  const emu::counts total = counted.total();
  EXPECT_EQ(total.matrix_instructions, 8 * 8 * 8);
  EXPECT_EQ(total.global_read_bytes, 4 * (64 + 64) * 128 * sizeof(f16));  // four tiles of 64 x 64
  EXPECT_EQ(total.global_write_bytes, 128 * 128 * sizeof(f16));
  EXPECT_EQ(total.lds_conflict_cycles, 0);
}

}  // namespace
}  // namespace tile::test
