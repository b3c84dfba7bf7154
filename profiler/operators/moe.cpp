#include <fmt/format.h>

#include <numeric>

#include "judging.hpp"
#include "problem.hpp"

namespace tile::profiler {
namespace {

using role = operator_tensor::role;

struct moe_reference {
  const host_matrix &x, &logits, &gate, &up, &down, &y;
  moe_sizes size;
  bool is_random;

  void operator()(i64 token, error_sums& found) const {
    const std::vector<f64> scores = row_of(logits, token);
    std::vector<i64> chosen(size.experts);
    std::iota(chosen.begin(), chosen.end(), 0);
    std::ranges::sort(chosen, {}, [&](i64 expert) {
      return std::pair(std::isnan(scores[expert]) ? HUGE_VAL : -scores[expert], expert);
    });
    chosen.resize(size.top_k);
    const auto weight_of = [&](i64 expert) { return std::exp(scores[expert] - scores[chosen[0]]); };
    f64 total = 0;
    for (const i64 expert : chosen) total += weight_of(expert);

    std::vector<uncertain_sum> sums(size.width);
    for (const i64 expert : chosen) add_expert(sums, token, expert, weight_of(expert) / total);
    for (i64 col = 0; col < size.width; ++col) expect_near(found, y, {token, col}, sums[col].value, sums[col].worst);
  }

  void add_expert(std::vector<uncertain_sum>& sums, i64 token, i64 expert, f64 weight) const {
    const std::vector<f64> input = row_of(x, token);
    std::vector<f64> hidden;
    std::vector<f64> errors;
    for (i64 row = expert * size.hidden; row < (expert + 1) * size.hidden; ++row) {
      const uncertain_sum g = dot(input, gate, row);
      const uncertain_sum u = dot(input, up, row);
      const f64 value = hidden.emplace_back(g.value / (1 + std::exp(-g.value)) * u.value);
      errors.push_back(operand_error(*x.type, value) + 2 * (g.worst * std::abs(u.value) + u.worst * std::abs(g.value)));
    }
    for (i64 col = 0; col < size.width; ++col) {
      uncertain_sum result;
      for (i64 h = 0; h < size.hidden; ++h) {
        const f64 factor = down.at(expert * size.width + col, h);
        result.add(hidden[h] * factor, errors[h] * factor);
      }
      const f64 rounding = (x.type->epsilon + 0x1p-13) * (std::abs(result.value) + x.type->smallest);
      sums[col].add(weight * result.value, weight * (result.error(is_random) + rounding));
    }
  }
};

}  // namespace

bool run_moe(const operator_options& options, moe_sizes size) {
  const number_type& type = input_type(options, "x", {"f16", "bf16"});
  const number_type* logit = &number_type_of<f32>();
  if (options.reads_file()) {
    const std::vector<i64> gate = shape_in_file(options, "gate", {"experts", "hidden", "width"});
    size = {shape_in_file(options, "x", {"tokens", "width"})[0], gate[0], size.top_k, gate[2], gate[1]};
    logit = &type_in_file(options, "logits", {"f16", "bf16", "f32"});
  }
  const auto& [tokens, experts, top_k, width, hidden] = size;
  if (top_k < 1 || top_k > experts) throw error("--top-k is ", top_k, ", not 1 to the ", experts, " experts");
  const auto unit_variance = [](i64 inputs) { return 3 / std::sqrt(static_cast<f64>(inputs)); };
  const f64 work_in_token = 3 * element_count({top_k, width, hidden});
  return run_operator(
      options, {.op = "moe",
                .shape = fmt::format("{}x{}x{},{}/{}", tokens, width, hidden, top_k, experts),
                .kernel = fmt::format("moe_kernel<{}, {}>", type.name, logit->name),
                .sizes = &size,
                .tensors = {{"x", &type, {tokens, width}},
                            {"logits", logit, {tokens, experts}, role::input, 2},
                            {"gate", &type, {experts, hidden, width}, role::input, unit_variance(width)},
                            {"up", &type, {experts, hidden, width}, role::input, unit_variance(width)},
                            {"down", &type, {experts, width, hidden}, role::input, unit_variance(hidden)},
                            {"y", &type, {tokens, width}, role::output}},
                .flop = 2 * static_cast<f64>(tokens) * work_in_token,
                .judge = [&](const host_operands& all) {
                  return judge_rows(
                      all[5], work_in_token,
                      moe_reference{all[0], all[1], all[2], all[3], all[4], all[5], size, !options.reads_file()});
                }});
}

}  // namespace tile::profiler
