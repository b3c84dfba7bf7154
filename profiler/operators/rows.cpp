// The operators rmsnorm, layernorm and softmax.
#include <fmt/format.h>

#include "judging.hpp"
#include "problem.hpp"

namespace tile::profiler {
namespace {

using role = operator_tensor::role;

const std::initializer_list<std::string_view> floats{"f16", "bf16", "f32"};

// A file's x may have any number of axes, of which the last runs along a row.
std::vector<i64> shape_of_x(const operator_options& options, row_sizes& size) {
  if (!options.reads_file()) return {size.rows, size.cols};
  std::vector<i64> shape = tensor_in(options.input_file, "x").shape;
  size.rows = as_matrix(shape).row;
  size.cols = as_matrix(shape).col;
  return shape;
}

const number_type& output_type(const operator_options& options, const number_type& input, bool quantizes) {
  const number_type& type = options.out_dtype.empty() ? input : number_type_named(options.out_dtype);
  if (std::ranges::count(floats, type.name) == 0 && (!quantizes || type.bytes != 1))
    throw error("--out-dtype is ", type.name, ", but must be f16, bf16", quantizes ? ", f32, i8 or fp8" : " or f32");
  return type;
}

f64 largest_of(const number_type& type) {
  host_matrix saturated{&type, 1, 1};
  saturated.set(0, 0, type.is_integer() ? 127 : 1e30);
  return saturated.at(0, 0);
}

struct norm_reference {
  const host_matrix &x, &gamma, &beta, &residual, &y, &sums, &scales;
  row_sizes size;
  bool subtracts_mean;

  // What follows the addition is judged by the sums as they were stored.
  void operator()(i64 row, error_sums& found) const {
    for (i64 col = 0; size.has_residual && col < size.cols; ++col) {
      const f64 sum = x.at(row, col) + residual.at(row, col);
      also_expect_near(found, sums, {row, col}, sum, 0x1p-24 * std::abs(sum));
    }
    const std::vector<uncertain_sum> exact = normalized(size.has_residual ? sums : x, row);
    f64 scale = 1;
    if (y.type->bytes == 1) {
      uncertain_sum largest;
      for (const uncertain_sum& each : exact)
        largest = {greater(largest.value, std::abs(each.value)), greater(largest.worst, each.worst)};
      const f64 range = largest_of(*y.type);
      also_expect_near(found, scales, {row, 0}, largest.value / range, largest.worst / range + 0x1p-126);
      scale = scales.at(row, 0);
    }
    for (i64 col = 0; col < size.cols; ++col)
      expect_near(found, y, {row, col}, exact[col].value / scale, exact[col].worst / scale);
  }

  std::vector<uncertain_sum> normalized(const host_matrix& from, i64 row) const {
    const auto average = [&](auto term) {
      f64 sum = 0;
      for (i64 col = 0; col < size.cols; ++col) sum += term(from.at(row, col));
      return sum / static_cast<f64>(size.cols);
    };
    const f64 mean = subtracts_mean ? average([](f64 value) { return value; }) : 0;
    const f64 magnitude = subtracts_mean ? average([](f64 value) { return std::abs(value); }) : 0;
    const f64 factor = 1 / std::sqrt(average([&](f64 value) { return (value - mean) * (value - mean); }) + size.eps);
    std::vector<uncertain_sum> result(size.cols);
    for (i64 col = 0; col < size.cols; ++col) {
      const f64 weight = factor * gamma.at(0, col);
      const f64 centered = from.at(row, col) - mean;
      result[col].add(centered * weight, 0x1p-19 * (std::abs(centered) + magnitude) * weight);
      if (size.has_beta) result[col].add(beta.at(0, col), 0x1p-21 * beta.at(0, col));
    }
    return result;
  }
};

void check_softmax(const host_matrix& x, const host_matrix& y, i64 row, error_sums& found) {
  f64 top = std::numeric_limits<f64>::lowest();
  for (i64 col = 0; col < x.cols; ++col) top = greater(top, x.at(row, col));
  f64 sum = 0;
  for (i64 col = 0; col < x.cols; ++col) sum += std::exp(x.at(row, col) - top);
  for (i64 col = 0; col < x.cols; ++col) {
    const f64 exponent = greater(x.at(row, col) - top, -1e3);
    const f64 expected = sum == 0 ? 0 : std::exp(exponent) / sum;
    expect_near(found, y, {row, col}, expected, 0x1p-22 * (16 - exponent) * expected + 0x1p-126);
  }
}

}  // namespace

bool run_norm(const operator_options& options, row_sizes size, bool subtracts_mean) {
  const number_type& in = input_type(options, "x", floats);
  const number_type& out = output_type(options, in, true);
  const number_type& weight = options.reads_file() ? type_in_file(options, "gamma", floats) : in;
  const std::vector<i64> shape = shape_of_x(options, size);
  size.has_beta = options.reads_file() ? has_tensor(options.input_file, "beta") : subtracts_mean;
  if (options.reads_file()) size.has_residual = has_tensor(options.input_file, "residual");
  const auto only_if = [](bool is_used, role use) { return is_used ? use : role::unused; };
  return run_operator(
      options, {.op = subtracts_mean ? "layernorm" : "rmsnorm",
                .shape = fmt::format("{}x{}", size.rows, size.cols),
                .kernel = fmt::format("norm_kernel<{}, {}, {}, {}>", subtracts_mean, in.name, out.name, weight.name),
                .sizes = &size,
                .tensors = {{"x", &in, shape},
                            {"gamma", &weight, {size.cols}},
                            {"beta", &weight, {size.cols}, only_if(size.has_beta, role::input)},
                            {"residual", &in, shape, only_if(size.has_residual, role::input)},
                            {"y", &out, shape, role::output},
                            {"residual_out", &in, shape, only_if(size.has_residual, role::output)},
                            {"scales", &number_type_of<f32>(), {size.rows, 1}, only_if(out.bytes == 1, role::output)}},
                .judge = [&](const host_operands& all) {
                  return judge_rows(
                      all[4], 0,
                      norm_reference{all[0], all[1], all[2], all[3], all[4], all[5], all[6], size, subtracts_mean});
                }});
}

bool run_softmax(const operator_options& options, row_sizes size) {
  const number_type& in = input_type(options, "x", floats);
  const number_type& out = output_type(options, in, false);
  const std::vector<i64> shape = shape_of_x(options, size);
  return run_operator(options, {.op = "softmax",
                                .shape = fmt::format("{}x{}", size.rows, size.cols),
                                .kernel = fmt::format("softmax_kernel<{}, {}>", in.name, out.name),
                                .sizes = &size,
                                .tensors = {{"x", &in, shape, role::input, 4}, {"y", &out, shape, role::output}},
                                .judge = [](const host_operands& all) {
                                  return judge_rows(all[1], 0, [&](i64 row, error_sums& found) {
                                    check_softmax(all[0], all[1], row, found);
                                  });
                                }});
}

}  // namespace tile::profiler
