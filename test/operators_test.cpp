// Runs the profiler's attention, row and expert operators as a user would, on its default device.
#include <cmath>

#include "../profiler/gemm_data.hpp"
#include "../profiler/safetensors.hpp"
#include "in_a_folder.hpp"

namespace tile::profiler {
namespace {

struct given_tensor {
  std::string name;
  std::vector<i64> shape;
  std::function<f64(i64, i64)> value;
};

auto all(f64 value) {
  return [value](i64 /*row*/, i64 /*col*/) { return value; };
}

class Operators : public in_a_folder {
 protected:
  int run(const std::string& arguments) const { return run_program(PROFILER, arguments + " --json --iterations 1"); }

  void expect_verified(const std::string& arguments, const std::string& shape) const {
    ASSERT_EQ(run(arguments), 0) << arguments << "\n" << read("out") << read("err");
    ASSERT_EQ(rows().size(), 1);
    EXPECT_EQ(rows()[0]["op"], arguments.substr(0, arguments.find(' ')));
    EXPECT_EQ(rows()[0]["shape"], shape);
    EXPECT_EQ(rows()[0]["verified"], true);
  }

  // Writes the file "in".
  void give(const std::string& type, const std::vector<given_tensor>& tensors) const {
    std::vector<host_matrix> values;
    values.reserve(tensors.size());
    std::vector<named_tensor> named;
    named.reserve(tensors.size());
    for (const auto& [name, shape, value] : tensors)
      named.push_back({name, shape,
                       &values.emplace_back(matrix_of(number_type_named(type), as_matrix(shape).row,
                                                      as_matrix(shape).col, row_major, value))});
    write_tensors(folder / "in", named);
  }

  // In the file "result".
  void expect_tensor(const given_tensor& right, f64 tolerance = 0) const {
    const stored_tensor stored = tensor_in(folder / "result", right.name);
    ASSERT_EQ(stored.shape, right.shape);
    const host_matrix found = read_values(folder / "result", stored);
    for (i64 row = 0; row < found.rows; ++row)
      for (i64 col = 0; col < found.cols; ++col)
        if (found.at(row, col) != right.value(row, col)) {
          ASSERT_NEAR(found.at(row, col), right.value(row, col), tolerance) << right.name << " " << row << ", " << col;
        }
  }

  i64 compiled_kernels() const {
    const std::filesystem::path cache = folder / "wavetile/compiled";
    return std::filesystem::exists(cache) ? std::ranges::distance(std::filesystem::directory_iterator(cache)) : 0;
  }
};

TEST_F(Operators, ColdStartCompilesOneKernelForAllSizes) {
  give("bf16", {{"x", {1, 4096}, all(2)}, {"gamma", {4096}, all(1)}});
  expect_verified("rmsnorm --input in --output result", "1x4096");
  expect_tensor({"y", {1, 4096}, all(1)});
  expect_verified("rmsnorm --dtype bf16 -m 37 -n 333 --residual", "37x333");

  give("bf16", {{"x", {2, 3, 5}, all(2)}, {"gamma", {5}, all(3)}});
  expect_verified("rmsnorm --input in --output result --eps 12", "6x5");
  expect_tensor({"y", {2, 3, 5}, all(1.5)});
  EXPECT_EQ(compiled_kernels(), 1);

  give("bf16", {{"x", {1, 2}, all(NAN)}, {"gamma", {2}, all(1)}});
  EXPECT_EQ(run("rmsnorm --input in --output unverified"), 1);
  EXPECT_FALSE(std::filesystem::exists(folder / "unverified"));
}

TEST_F(Operators, QuantizedLayernormAndSoftmax) {
  expect_verified("layernorm --out-dtype e4m3 -m 9 -n 1001 --residual", "9x1001");
  expect_verified("softmax -m 9 -n 1001", "9x1001");
}

// The first query comes before both keys.
TEST_F(Operators, Attention) {
  give("f16", {{"q", {1, 1, 3, 8}, all(0)}, {"k", {1, 1, 2, 8}, all(0)}, {"v", {1, 1, 2, 4}, [](i64 key, i64 /*col*/) {
                                                                            return 1 + 2 * key;
                                                                          }}});
  expect_verified("attention --input in --output result --causal", "1x1x3x2x8");
  expect_tensor({"o", {1, 1, 3, 4}, [](i64 query, i64 /*col*/) { return query; }});
  expect_tensor({"lse", {1, 1, 3}, [](i64 /*head*/, i64 query) { return std::log(query); }}, 1e-6);
  expect_verified("attention --batch 2 --heads 4 --kv-heads 2 -m 50 -n 170 -k 24 --window 70 --scale 0.3",
                  "2x4x50x170x24");
}

TEST_F(Operators, Moe) { expect_verified("moe -m 33 -n 72 -k 100 --experts 5 --top-k 3", "33x100x72,3/5"); }

TEST_F(Operators, BadInputIsRefusedBeforeAnythingIsCompiled) {
  give("f16", {{"x", {2, 4}, all(1)}, {"gamma", {3}, all(1)}, {"q", {2, 4}, all(1)}});
  const std::pair<std::string, std::string> cases[] = {
      {"rmsnorm --input in", "'gamma' is f16 [3], but must be f16 [4]"},
      {"rmsnorm --input in --dtype bf16", "x is f16, but --dtype is bf16"},
      {"rmsnorm --input in -m 3", "excludes"},
      {"layernorm --dtype i8", "x is i8, but must be one of f16, bf16, f32"},
      {"layernorm --eps -1", "--eps"},
      {"softmax --out-dtype i8", "--out-dtype is i8"},
      {"softmax -m 1000000000 -n 1000000000", "GB of host memory"},
      {"softmax --output nowhere/y", "nowhere"},
      {"attention --input in", "needs the axes batch, heads, length, dim"},
      {"attention --dim 257", "the head size must be 1 to 256, not 257"},
      {"attention --heads 3 --kv-heads 2", "3 heads are not a multiple of k's 2"},
      {"moe --input in", "has no tensor named 'gate'"},
      {"moe --top-k 9", "--top-k is 9, not 1 to the 8 experts"}};
  for (const auto& [arguments, cause] : cases) {
    EXPECT_GT(run(arguments), 1) << arguments;
    EXPECT_PRED_FORMAT2(testing::IsSubstring, cause, read("err"));
    EXPECT_EQ(read("out"), "");
  }
  EXPECT_EQ(compiled_kernels(), 0);
}

}  // namespace
}  // namespace tile::profiler
