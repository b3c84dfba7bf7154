// Runs tile-profiler instructions as a user would.
#include <gtest/gtest.h>

#include <cstdio>
#include <map>
#include <nlohmann/json.hpp>

namespace {

using nlohmann::json;

std::vector<json> listing(const std::string& processor, int expected_status = 0) {
  const std::string command = "'" PROFILER "' instructions --json --device emu:" + processor;
  FILE* const output = popen(command.c_str(), "r");  // NOLINT(bugprone-command-processor)
  std::vector<json> rows;
  for (char line[256]; std::fgets(line, sizeof line, output) != nullptr;) rows.push_back(json::parse(line));
  EXPECT_EQ(WEXITSTATUS(pclose(output)), expected_status);
  return rows;
}

struct product {
  std::string processor, input, output, accumulator;
  int m, n, k;

  // Whether it is native, or null if it is not listed.
  json native() const {
    static std::map<std::string, std::vector<json>> listings;
    if (!listings.contains(processor)) listings[processor] = listing(processor);
    for (const json& row : listings[processor])
      if (row["input"] == input && row["output"] == output && row["accumulator"] == accumulator && row["m"] == m &&
          row["n"] == n && row["k"] == k)
        return row["native"];
    return {};
  }
};

TEST(InstructionsCommand, ListsAllOfRocwmmasFragments) {
#define ROW(TARGET, INPUT, OUTPUT, SUM, M, N, K) {#TARGET, #INPUT, #OUTPUT, #SUM, M, N, K},
  const std::vector<product> products{
#include "rocwmma_fragments.inc"
  };
#undef ROW
  for (const product& row : products) EXPECT_TRUE(row.native().is_boolean()) << "row " << &row - products.data();
}

TEST(InstructionsCommand, TellsNativeFromComposedAndMissing) {
  EXPECT_EQ((product{"gfx1151", "f16", "f32", "f32", 16, 16, 16}.native()), true);
  EXPECT_EQ((product{"gfx1151", "f16", "f32", "f32", 16, 16, 32}.native()), false);
  EXPECT_EQ((product{"gfx1030", "f16", "f32", "f32", 16, 16, 4}.native()), false);
  EXPECT_EQ((product{"gfx1151", "f64", "f64", "f64", 16, 16, 4}.native()), nullptr);
  EXPECT_TRUE(listing("gfx906", 2).empty());
}

}  // namespace
