// Sweeps of users' kernels, and the parts of a sweep that need no kernel.
#include <sweep/compile_cache.hpp>
#include <sweep/ranking.hpp>
#include <sweep/space.hpp>

#include "in_a_folder.hpp"

namespace tile::profiler {
namespace {

using Sweep = in_a_folder;

TEST_F(Sweep, RanksNoFaultyConfigAndResumesAfterBeingKilled) {
  const std::string problem = "-m 384 -n 384 -k 64 --json ";
  const std::string sweep = problem + "--timeout 4 --space 'm=16,48,80,96,112,32 n=64 waves=1x1'";
  write("faulty", "");
  ASSERT_NE(run_program(PLANTED_TUNER, sweep), 0);
  ASSERT_FALSE(std::filesystem::exists(folder / "faulty")) << read("err");
  ASSERT_EQ(read("out"), "");

  // The crash would not happen again, so it is known from the first run.
  EXPECT_EQ(run_program(PLANTED_TUNER, sweep), 1);
  std::map<std::string, std::string> outcomes;
  for (const nlohmann::json& row : rows()) {
    const auto name = row["config"].get<std::string>();
    outcomes[name.substr(16, name.find('x') - 16)] = row["status"];
    EXPECT_EQ(row.contains("rank"), row["status"] == "verified");
    EXPECT_EQ(row["verified"], row["status"] == "verified");
  }
  EXPECT_EQ(outcomes, (std::map<std::string, std::string>{{"16", "wrong"},
                                                          {"32", "verified"},
                                                          {"48", "crashed"},
                                                          {"80", "hung"},
                                                          {"96", "not compiled"},
                                                          {"112", "verified"}}));

  const std::string good = problem + "--config register_staged-32x64x32-w1x1 ";
  EXPECT_EQ(run_program(PLANTED_TUNER, good), 0);
  EXPECT_EQ(run_program(PLANTED_TUNER, good + "--compiler-flag=-DPLANTED_FACTOR=1.01F"), 1);
  EXPECT_EQ(rows().at(0)["status"], "wrong");
}

TEST_F(Sweep, TheExampleTunesAFusedKernel) {
  ASSERT_EQ(
      run_program(EXAMPLE_TUNER, "--device emu:gfx1100 -m 70 -n 90 -k 200 --space 'tile=32x32x32 scheduler=split_k3'"),
      0)
      << read("err");
  EXPECT_PRED_FORMAT2(testing::IsSubstring, "tuned_for<tile::gfx1100,\n    tile::with_scheduler<tile::register_staged<",
                      read("out"));
}

TEST_F(Sweep, TheCacheNoticesAChangedHeaderFlagOrCompiler) {
  const auto install_compiler = [&](const std::string& version) {
    write("compiler", "#!/bin/sh\n[ \"$1\" != --version ] || exec echo " + version + "\nexec '" COMPILER "' \"$@\"\n");
    std::filesystem::permissions(folder / "compiler", std::filesystem::perms::owner_all);
  };
  const auto product = [&](const std::string& flag) {
    compile_cache cache({{folder / "compiler", flag}, {"-M"}, {"-E"}, {}},
                        "#include \"" + (folder / "a $b.h").string() + "\"\n", folder);
    const compiled_file file = cache.compile("VALUE");
    EXPECT_EQ(file.failure, "");
    return std::pair(file.path, std::filesystem::last_write_time(file.path));
  };
  install_compiler("1");
  write("a $b.h", "#include \"inner.h\"\n");
  write("inner.h", "#define VALUE 1\n");
  const auto first = product("-O1");
  write("inner.h", "#define VALUE 2\n");
  EXPECT_TRUE(read(product("-O1").first).ends_with("2\n"));
  write("inner.h", "#define VALUE 1\n");
  EXPECT_TRUE(product("-O1") == first);
  EXPECT_NE(product("-O2").first, first.first);
  install_compiler("2");
  EXPECT_NE(product("-O1").first, first.first);
}

TEST(Space, NamesReadBackAndAxesThatAPipelineLacksAreIgnored) {
  std::set<std::string> names;
  for (const launch_config& config :
       expand_space("pipeline=ping_pong, async_copy,no_lds,tma_pipeline stages=3,4 prefetch=2 teams=2 "
                    "cluster=2x1 band=4 mapping=wave_level scheduler=stream_k7",
                    "sm_90a", 2)) {
    EXPECT_EQ(cpp_type(config_named(config.name())), cpp_type(config));
    names.insert(config.name());
  }
  EXPECT_EQ(names.size(), 6U);
  EXPECT_TRUE(names.contains("tma_pipeline-128x128x64-w8x1-s3-c2x1-t2-b4-stream_k7"));
  EXPECT_TRUE(names.contains("ping_pong-128x128x32-w2x4-b4-wave_level-stream_k7"));
}

TEST(Ranking, TiesAreWithinNoiseOfTheirLeader) {
  std::vector<result> rows;
  for (const f64 time : {103.0, 100.0, 50.0, 101.5, 120.0}) {
    result& row = rows.emplace_back();
    row.state = time == 50 ? status::wrong : status::verified;
    row.time_us = time;
    row.spread_us = 1;
    row.estimate_us = 1000 - time;
  }
  std::vector<std::optional<int>> ranks;
  for (const result& row : ranked(rows)) ranks.push_back(row.rank);
  EXPECT_EQ(ranks, (std::vector<std::optional<int>>{1, 1, 3, 4, std::nullopt}));
  EXPECT_EQ(estimate_correlation(rows), -1);
}

// The branch back to .LBB0_1 does not span the whole loop.
TEST(Listing, FindsALoopWhoseBlocksAreOutOfOrder) {
  const machine_code code = read_listing(
      "\t.amdgcn_target x\n_Zk:\n\ts_branch .LBB0_2\n"
      ".LBB0_1:\n\tv_mfma_f32_16x16x16_f16 a\n\ts_cbranch_scc0 .LBB0_3\n\ts_branch .LBB0_4\n"
      ".LBB0_2:\n\tds_read2_b64 v\n\ts_branch .LBB0_1\n"
      ".LBB0_3:\n\tv_add_f32 v\n\ts_endpgm\n"
      ".LBB0_4:\n\tbuffer_load_dwordx2 v\n\ts_waitcnt vmcnt(0)\n\ts_branch .LBB0_2\n"
      "; NumVgprs: 8\n; TotalNumVgprs: 12\n; ScratchSize: 4\n; Occupancy: 8\n",
      64);
  EXPECT_EQ(std::tuple(code.registers, code.scratch_bytes, code.waves_per_simd), std::tuple(12, 4, 8));
  EXPECT_EQ(
      std::tuple(code.loop.total(), code.loop.vector, code.loop.flop, code.loop.lds_bytes, code.loop.global_bytes),
      std::tuple(8, 0, 8192, 16, 8));
}

TEST(Listing, PassesOverASlowPathThatIsNotUnrolled) {
  const std::string multiply = "\tv_mfma_f32_16x16x16_f16 a\n";
  const machine_code code = read_listing("\t.amdgcn_target x\n_Zk:\n.LBB0_1:\n" + multiply + multiply +
                                             "\tbuffer_load_dword v\n\tds_read_b32 v\n\ts_cbranch_scc0 .LBB0_1\n"
                                             ".LBB0_2:\n" +
                                             multiply + multiply + ".LBB0_3:\n" + multiply +
                                             "\ts_cbranch_scc0 .LBB0_3\n\ts_cbranch_scc0 .LBB0_2\n\ts_endpgm\n",
                                         64);
  EXPECT_EQ(std::tuple(code.loop.matrix, code.loop.global), std::tuple(2, 1));
}

TEST(Listing, ReadsNvidias) {
  const machine_code code = read_listing(
      " Function _Zk:\n  REG:168 STACK:8 SHARED:0\n\t\tFunction : _Zk\n"
      "/*0000*/ S2R R0, SR_TID.X ;\n/*0010*/ HGMMA.64x128x16.F32.BF16 R24, gdesc[UR4], R24 ;\n"
      "/*0020*/ HMMA.16816.F32 R4, R8, R12, R4 ;\n/*0030*/ @!P0 BRA 0x10 ;\n/*0040*/ EXIT ;\n",
      32);
  EXPECT_EQ(std::tuple(code.registers, code.scratch_bytes, code.waves_per_simd), std::tuple(168, 8, 3));
  EXPECT_EQ(std::tuple(code.loop.total(), code.loop.flop), std::tuple(3, 65536 + 4096));
}

}  // namespace
}  // namespace tile::profiler
