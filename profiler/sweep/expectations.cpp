#include "expectations.hpp"

#include <algorithm>
#include <cmath>

#include "../parallel.hpp"

namespace tile::profiler {

matrix<const f64> expectations::product(const host_matrix& a, const host_matrix& b) {
  if (a.cols != b.rows) throw error("the reference multiplies ", a.cols, " columns by ", b.rows, " rows");
  return {products_.emplace_back(exact_product(device_, a, b)).data(), a.rows, b.cols};
}

void expectations::expect_at(const void* memory, const std::function<f64(i64, i64)>& value, f64 tolerance) {
  if (memory == nullptr) return;  // it has no elements
  const auto output =
      std::ranges::find(data_, memory, [](const host_matrix& each) -> const void* { return each.bytes.data(); });
  if (output == data_.end()) throw error("the reference expects a matrix that is not one of the recipe's outputs");
  std::vector<f64> values(output->rows * output->cols);
  parallel_for(output->rows, [&](i64 row) {
    for (i64 col = 0; col < output->cols; ++col) values[row * output->cols + col] = value(row, col);
  });
  f64 squares = 0;
  for (const f64 each : values) squares += std::isfinite(each) ? each * each : 0;
  if (tolerance == 0 && !output->type->is_integer()) tolerance = std::max(output->type->epsilon, 0x1p-14);
  const f64 allowance = tolerance * std::sqrt(squares / static_cast<f64>(values.size()));
  outputs_.push_back({static_cast<std::size_t>(output - data_.begin()), std::move(values), allowance});
}

judge_function expectations::judge(const std::vector<operand>& roles) && {
  if (std::ranges::none_of(roles, &operand::is_output))
    throw error("the recipe asks for no output, so nothing can be verified");
  for (std::size_t i = 0; i < roles.size(); ++i)
    if (roles[i].is_output && !data_[i].bytes.empty() && std::ranges::count(outputs_, i, &expected_output::index) == 0)
      throw error("the recipe's reference() does not expect() its operand number ", i + 1, ", which is an output");
  return [outputs = std::move(outputs_)](const host_operands& data) { return judge(outputs, data); };
}

verdict expectations::judge(const std::vector<expected_output>& outputs, const host_operands& data) {
  std::vector<error_sums> by_row;
  for (const expected_output& wanted : outputs) {
    const host_matrix& result = data[wanted.index];
    const std::size_t first = by_row.size();
    by_row.resize(first + result.rows);
    parallel_for(result.rows, [&](i64 row) {
      error_sums sums;
      for (i64 col = 0; col < result.cols; ++col) {
        const f64 expected = wanted.values[row * result.cols + col];
        sums.add(*result.type, result.at(row, col), expected,
                 2 * result.type->epsilon * (std::abs(expected) + result.type->smallest) + wanted.allowance);
      }
      by_row[first + row] = sums;
    });
  }
  return verdict_of(by_row);
}

}  // namespace tile::profiler
