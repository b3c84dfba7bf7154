// Runs tile-profiler as a user would.
#include <gtest/gtest.h>

#include <cmath>
#include <cstring>
#include <numeric>

#include "../profiler/gemm_data.hpp"
#include "in_a_folder.hpp"

namespace tile::profiler {
namespace {

using nlohmann::json;

class Profiler : public in_a_folder {
 protected:
  int run(const std::string& arguments) const { return run_program(PROFILER, "gemm " + arguments); }

  // a = [[1, 2, 3], [4, 5, last]] and b = [[1, 0], [0, 1], [2, 2]].
  static std::string operands(f32 last = 6) {
    const std::string header =
        R"({"__metadata__":{"by":"test"},"a":{"dtype":"F16","shape":[2,3],"data_offsets":[0,12]},)"
        R"("b":{"dtype":"F16","shape":[3,2],"data_offsets":[12,24]}})";
    std::string bytes = safetensors(header);
    for (const f32 value : {1.F, 2.F, 3.F, 4.F, 5.F, last, 1.F, 0.F, 0.F, 1.F, 2.F, 2.F}) bytes += bytes_of(f16(value));
    return bytes;
  }

  static std::string safetensors(const std::string& header) { return bytes_of(u64{header.size()}) + header; }

  template <class T> static std::string bytes_of(const T& value) {
    return {reinterpret_cast<const char*>(&value), sizeof value};
  }

  void expect_refusal(const std::string& arguments, const std::string& cause) const {
    EXPECT_NE(run(arguments), 0) << arguments;
    EXPECT_PRED_FORMAT2(testing::IsSubstring, cause, read("err"));
    EXPECT_LE(std::ranges::count(read("err"), '\n'), 2) << read("err");
    EXPECT_EQ(read("out"), "");
  }

  // A field of each row that was printed.
  std::vector<std::string> column(const std::string& name) const {
    std::vector<std::string> values;
    for (const json& row : rows()) values.push_back(row.value(name, ""));
    return values;
  }
};

TEST_F(Profiler, SweepRanksTwelveVerifiedConfigsByTheirEstimates) {
  ASSERT_EQ(run("--device emu:gfx942 -m 200 -n 136 -k 96 --dtype f16 --sweep --json --report r.html"), 0);
  EXPECT_GE(rows().size(), 12U);
  f64 previous = 0;
  for (const json& row : rows()) {
    EXPECT_EQ(row["op"], "gemm");
    EXPECT_EQ(row["device"], "emu:gfx942");
    EXPECT_EQ(row["shape"], "200x136x96");
    EXPECT_EQ(row["verified"], true);
    EXPECT_LT(row["error"], 0.0005);
    EXPECT_TRUE(row.at("time_us").is_null());
    EXPECT_GE(row.at("estimate_us"), std::exchange(previous, row["estimate_us"]));
    EXPECT_GE(row.at("bytes_moved"), row.at("least_bytes"));
    EXPECT_PRED_FORMAT2(testing::IsSubstring, row["config"], read("r.html"));
    if (row["config"] != "large") continue;
    EXPECT_EQ(row["lds_bytes"], 65536);
    // Two steps of 128 x 64 x 32 in instructions of 16 x 16 x 16, where clang is there to say so.
    EXPECT_EQ(row.value("loop_matrix", 0), read("err").find("without registers") == std::string::npos ? 128 : 0);
  }
  EXPECT_PRED_FORMAT2(testing::IsSubstring, "ESTIMATE", read("r.html"));
}

TEST_F(Profiler, EachTileIsRefusedWithAReasonOrIsRight) {
  const number_type& half = number_type_of<f16>();
  const host_matrix a = matrix_of(half, 384, 64, row_major, [](i64 i, i64 k) { return (i + 2 * k) % 5 - 1; });
  const host_matrix b = matrix_of(half, 64, 384, row_major, [](i64 k, i64 j) { return (3 * k + j) % 7 - 2; });
  write("in", safetensors(R"({"a":{"dtype":"F16","shape":[384,64],"data_offsets":[0,49152]},)"
                          R"("b":{"dtype":"F16","shape":[64,384],"data_offsets":[49152,98304]}})") +
                  std::string(a.bytes.begin(), a.bytes.end()) + std::string(b.bytes.begin(), b.bytes.end()));
  ASSERT_EQ(run("--input in --output d --out-dtype f32 --json --explain --space "
                "'tile=192x192x32,192x128x32,128x128x32,200x128x32'"),
            0);
  for (const json& row : rows()) {
    const bool is_invalid = row["config"] == "register_staged-200x128x32-w2x2-s2";
    EXPECT_EQ(row["status"], is_invalid ? "refused" : "verified");
    EXPECT_EQ(row.contains("reason"), is_invalid);
    EXPECT_EQ(row["error"], is_invalid ? json() : json(0.0));
  }
  EXPECT_EQ(rows().size(), 6U);
  std::vector<f32> d(384 * 384);
  const std::string file = read("d");
  std::memcpy(d.data(), file.data() + file.size() - 4 * d.size(), 4 * d.size());
  EXPECT_EQ(d.front(), 59);
  EXPECT_EQ(d.back(), 51);
  EXPECT_EQ(std::accumulate(d.begin(), d.end(), 0.0), 9436019);
}

TEST_F(Profiler, ReadsShapesAsPeopleSaveThem) {
  for (const std::string text :
       {"m,n,k\n8,16,1024\n3,2,1\n", "\ufeffK; N ;M\r\n\r\n1.024;16;8\r\n;;\r\n1;2;3",
        "Our layers\n\nnote\tM\tN\tK\n\"two\nlines\"\t8\t16\t1024.0\n\t3\t2\t1\nTotal\t11\t18\t1025\n",
        "\"m\",\"n\",\"k\",\n8, 16,\"1,024\",\nm,n,k\n3,2,1\n"}) {
    write("s.csv", text);
    ASSERT_EQ(run("--shapes s.csv --json"), 0) << text << read("err");
    EXPECT_EQ(column("shape"), (std::vector<std::string>{"8x16x1024", "3x2x1"})) << text;
  }
  for (const auto& [text, cause] : {std::pair{"m,n\n1,2\n", "columns m, n and k"},
                                    {"m,n,k\n\n1,-2,3\n", "line 3: n is '-2'"},
                                    {"m,n,k\n1,2\n", "k is ''"},
                                    {"m,n,k\n1,2,4,096\n", "more cells"},
                                    {"m;n;k\n1;2;4.000\n", "'4.000'"},
                                    {"m,n,k,dtype\n1,2,3,f17\n", "line 2: the type 'f17'"},
                                    {"m,n,k\n", "no problem"}}) {
    write("s.csv", text);
    expect_refusal("--shapes s.csv", cause);
  }
}

TEST_F(Profiler, NamesStayText) {
  write("s.csv", "name,m,n,k\n\"=1+1 <script>\"\"x\"\", y\",4,4,4\n");
  ASSERT_EQ(run("--shapes s.csv --json --csv t.csv --report r.html"), 0);
  EXPECT_EQ(column("name").at(0), R"(=1+1 <script>"x", y)");
  EXPECT_PRED_FORMAT2(testing::IsSubstring, R"(,"'=1+1 <script>""x"", y",)", read("t.csv"));
  EXPECT_PRED_FORMAT2(testing::IsSubstring, "&lt;script&gt;&quot;x", read("r.html"));
  EXPECT_PRED_FORMAT2(testing::IsNotSubstring, "<script", read("r.html"));
  expect_refusal("--space 'scheduler=$(id)'", "'$(id)' is not known");
  expect_refusal("--config 'no_lds-1>x'", "tile '1>x'");
}

TEST_F(Profiler, MergedShardsEqualOneSweep) {
  write("s.csv", "m,n,k\n64,32,16\n40,24,80\n");
  const std::string sweep = "--shapes s.csv --dtype bf16 --layout cr --alpha 2 --beta -1 --sweep --json ";
  ASSERT_EQ(run(sweep + "--tuning whole.json"), 0);
  const std::string whole = read("out");
  // Two shards take a problem each, and three share out the configs.
  for (const int count : {2, 3}) {
    std::string files;
    for (int shard = 1; shard <= count; ++shard) {
      ASSERT_EQ(run(sweep + "--shard " + std::to_string(shard) + "/" + std::to_string(count)), 0);
      EXPECT_LT(read("out").size(), whole.size());
      write(std::to_string(shard), read("out"));
      files += " " + std::to_string(shard);
    }
    ASSERT_EQ(run_program(PROFILER, "merge --json --tuning merged.json" + files), 0);
    EXPECT_EQ(read("out"), whole);
    EXPECT_EQ(read("merged.json"), read("whole.json"));
  }
  run_program(PROFILER, "merge 1");
  EXPECT_PRED_FORMAT2(testing::IsSubstring, "Only 1 of 3 shards", read("err"));
}

TEST_F(Profiler, OpensFilesOfFormatOne) {
  ASSERT_EQ(run_program(PROFILER, "merge --json --report r.html '" SOURCE_DIR "/test/samples/results_1.jsonl'"), 0);
  EXPECT_EQ(column("config").at(0), "large");

  ASSERT_EQ(run("-m 40 -n 24 -k 64 --json --tuning '" SOURCE_DIR "/test/samples/tuning_1.json'"), 0);
  EXPECT_EQ(column("config"), std::vector<std::string>{"large"});
}

TEST_F(Profiler, RefusesForeignFilesAndLeavesOutputsWhole) {
  std::filesystem::copy(SOURCE_DIR "/test/samples/tuning_1.json", folder / "t.json");
  const std::string tuning = read("t.json");
  write("r.html", "earlier");
  write("cut.json", tuning.substr(0, 100));
  write("new.json", R"({"wavetile_tuning": 2})");
  expect_refusal("--sweep --report r.html --device emu:gfx1100 --tuning t.json", "tuned for gfx942");
  expect_refusal("--sweep --report r.html --tuning cut.json", "cut off");
  write("typo.json", std::string(tuning).replace(tuning.find("\"rc"), 3, "\"RC"));
  expect_refusal("--tuning typo.json", "layout 'RC'");
  expect_refusal("--tuning new.json", "format 2");
  expect_refusal("--sweep --report absent/r.html", "cannot write absent/r.html");
  expect_refusal("--sweep --report r.html -m 1000000000 -n 1000000000", "more than any GPU");
  write("s.csv", "m,n,k\n1,2,3\n");
  expect_refusal("--shapes s.csv --csv ./s.csv", "named twice");
  expect_refusal("--sweep --report t.json --tuning t.json", "named twice");
  expect_refusal("--sweep --shard 3/2", "--shard");
  expect_refusal("--space colour=red", "axis 'colour'");
  EXPECT_EQ(run_program(PROFILER, "merge --report r.html cut.json"), 2);
  EXPECT_EQ(read("t.json"), tuning);
  EXPECT_EQ(read("r.html"), "earlier");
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
  expect_refusal("--alpha nan", "finite");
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
