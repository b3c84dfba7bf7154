// Runs tile-profiler as a user would.
#include <gtest/gtest.h>
#include <sys/wait.h>

#include <cmath>
#include <filesystem>
#include <fstream>
#include <nlohmann/json.hpp>
#include <sstream>

#include "../profiler/gemm_data.hpp"

namespace tile::profiler {
namespace {

using nlohmann::json;

class Profiler : public testing::Test {
 protected:
  void SetUp() override {
    std::string name = testing::TempDir() + "wavetile-XXXXXX";
    ASSERT_NE(mkdtemp(name.data()), nullptr);
    folder = name;
  }
  void TearDown() override { std::filesystem::remove_all(folder); }

  int run(const std::string& arguments) const {
    const std::string command = "cd '" + folder.string() + "' && '" PROFILER "' gemm " + arguments + " >out 2>err";
    return WEXITSTATUS(std::system(command.c_str()));  // NOLINT(bugprone-command-processor)
  }

  std::string read(const std::string& name) const {
    std::ostringstream text;
    text << std::ifstream(folder / name).rdbuf();
    return text.str();
  }

  void write(const std::string& name, const std::string& bytes) const { std::ofstream(folder / name) << bytes; }

  // a = [[1, 2, 3], [4, 5, last]] and b = [[1, 0], [0, 1], [2, 2]].
  static std::string operands(f32 last = 6) {
    const std::string header =
        R"({"__metadata__":{"by":"test"},"a":{"dtype":"F16","shape":[2,3],"data_offsets":[0,12]},)"
        R"("b":{"dtype":"F16","shape":[3,2],"data_offsets":[12,24]}})";
    std::string bytes = bytes_of(u64{header.size()}) + header;
    for (const f32 value : {1.F, 2.F, 3.F, 4.F, 5.F, last, 1.F, 0.F, 0.F, 1.F, 2.F, 2.F}) bytes += bytes_of(f16(value));
    return bytes;
  }

  template <class T> static std::string bytes_of(const T& value) {
    return {reinterpret_cast<const char*>(&value), sizeof value};
  }

  void expect_refusal(const std::string& arguments, const std::string& cause) const {
    EXPECT_NE(run(arguments), 0) << arguments;
    EXPECT_PRED_FORMAT2(testing::IsSubstring, cause, read("err"));
    EXPECT_EQ(read("out"), "");
  }

  std::filesystem::path folder;
};

TEST_F(Profiler, SweepPrintsOneVerifiedObjectForEachConfig) {
  ASSERT_EQ(run("-m 64 -n 32 -k 16 --dtype bf16 --layout cr --alpha 2 --beta -1 --sweep --json"), 0);
  std::istringstream lines(read("out"));
  int count = 0;
  for (std::string line; std::getline(lines, line); ++count) {
    const json row = json::parse(line);
    EXPECT_EQ(row["op"], "gemm");
    EXPECT_EQ(row["device"], "emu:gfx942");
    EXPECT_EQ(row["shape"], "64x32x16");
    EXPECT_EQ(row["verified"], true);
    EXPECT_LT(row["error"], 0.004);
    EXPECT_TRUE(row.at("time_us").is_null());
  }
  EXPECT_GE(count, 2);
}

TEST_F(Profiler, FilesAreRowMajorInEveryLayout) {
  write("in", operands());
  for (const std::string layout : {"rr", "rc", "cr", "cc"}) {
    ASSERT_EQ(run("--input in --output d --out-dtype f32 --layout " + layout), 0);
    const std::string file = read("d");
    const f32 expected[] = {7, 8, 16, 17};
    EXPECT_TRUE(file.ends_with(bytes_of(expected)));
    EXPECT_EQ(json::parse(file.substr(8, file.size() - 24)),
              json::parse(R"({"d":{"dtype":"F32","shape":[2,2],"data_offsets":[0,16]}})"));
  }
}

TEST_F(Profiler, NanNeverPassesAndLeavesTheOutputWhole) {
  write("in", operands(NAN));
  write("d", "earlier");
  EXPECT_EQ(run("--input in --output d --json"), 1);
  EXPECT_EQ(json::parse(read("out"))["verified"], false);
  EXPECT_EQ(read("d"), "earlier");
}

TEST_F(Profiler, RefusesBadInputByName) {
  write("cut", operands().substr(0, operands().size() - 1));
  write("text", "a,b\n1,2\n3,4\n");
  expect_refusal("--input cut", "cut off inside the tensor 'b'");
  expect_refusal("--input text", "not a safetensors file");
  expect_refusal("--input absent", "No such file");
  expect_refusal("-m -1", "-m");
  expect_refusal("-m 1000000000 -n 1000000000", "host memory");
  expect_refusal("--dtype f17", "'f17'");
  expect_refusal("--device emu:gfx906", "gfx906");
  expect_refusal("--device hip", "./dev build hip");
  expect_refusal("--config huge", "use large");
  expect_refusal("--compare", "vendor's library");
}

TEST(Verification, OneMissingProductFails) {
  const number_type& input = number_type_of<f16>();
  const number_type& output = number_type_of<f32>();
  const gemm_data data{random_matrix(input, 8, 4096, row_major, 1), random_matrix(input, 4096, 8, col_major, 2), {}};
  const std::vector<f64> product = host_reference({{&input, &output, row_major, col_major},
                                                   8,
                                                   8,
                                                   4096,
                                                   1,
                                                   0,
                                                   data.a.bytes.data(),
                                                   data.b.bytes.data(),
                                                   nullptr,
                                                   nullptr});
  host_matrix result{&output, 8, 8};
  for (int i = 0; i < 64; ++i) result.set(i / 8, i % 8, product[i]);
  EXPECT_TRUE(judge(data, product, result).verified);
  result.set(7, 7, result.at(7, 7) - 0.25F);  // the mean size of one product
  EXPECT_FALSE(judge(data, product, result).verified);
}

}  // namespace
}  // namespace tile::profiler
