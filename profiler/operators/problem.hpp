// One problem of an operator other than the GEMM: its tensors, its kernel, and how a result is judged.
#pragma once

#include <initializer_list>

#include "../safetensors.hpp"
#include "../sweep/subject.hpp"
#include "call.hpp"

namespace tile::profiler {

struct operator_options {
  std::string device, cache;
  std::string dtype, out_dtype;  // empty: the file's, else f16; and the input's
  std::string input_file, output_file;
  int iterations = 0;
  bool json = false;

  bool reads_file() const { return !input_file.empty(); }
};

struct operator_tensor {
  std::string name;
  const number_type* type;
  std::vector<i64> shape;
  enum class role { input, output, unused } use = role::input;
  f64 range = 1;  // of random values
};

struct operator_problem {
  std::string op, shape;
  std::string kernel;  // a function of kernels.hpp
  const void* sizes;
  std::vector<operator_tensor> tensors;
  f64 flop = 0;  // 0 where only the bytes count
  std::function<verdict(const host_operands&)> judge{};
};

const number_type& type_in_file(const operator_options& options, const std::string& tensor,
                                std::initializer_list<std::string_view> allowed);
// The same, or without a file that of --dtype.
const number_type& input_type(const operator_options& options, const std::string& tensor,
                              std::initializer_list<std::string_view> allowed);

// The shape of the file's tensor, which must have these axes.
std::vector<i64> shape_in_file(const operator_options& options, const std::string& tensor,
                               std::initializer_list<std::string_view> axes);

// Each returns whether the result was verified.
bool run_operator(const operator_options& options, const operator_problem& problem);
bool run_norm(const operator_options& options, row_sizes size, bool subtracts_mean);
bool run_softmax(const operator_options& options, row_sizes size);
bool run_attention(const operator_options& options, attention_sizes size);
bool run_moe(const operator_options& options, moe_sizes size);

}  // namespace tile::profiler
