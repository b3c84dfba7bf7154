#include <fmt/format.h>

#include "judging.hpp"
#include "problem.hpp"

namespace tile::profiler {
namespace {

using role = operator_tensor::role;

constexpr i64 widest_head = 256;

// The keys from `first` to before `end`.
struct key_range {
  i64 first, end;
};

key_range seen_by(const attention_sizes& size, i64 query) {
  const i64 own = query + size.keys - size.queries;
  const i64 first = size.window < 0 ? 0 : greater<i64>(own - size.window, 0);
  return {first, greater(size.causal ? own + 1 : size.keys, first)};
}

struct attention_reference {
  const host_matrix &q, &k, &v, &o, &lse;
  attention_sizes size;
  bool is_random;

  void operator()(i64 row, error_sums& found) const {
    const i64 head = row / size.queries;  // counted through all batches
    const auto [first, end] = seen_by(size, row % size.queries);
    const i64 first_key = head / (size.heads / size.kv_heads) * size.keys + first;

    const std::vector<f64> query = row_of(q, row);
    std::vector<f64> scores;
    f64 top = -std::numeric_limits<f64>::infinity();
    f64 score_error = 0;
    for (i64 key = first_key; key < first_key + end - first; ++key) {
      const uncertain_sum score = dot(query, k, key);
      top = greater(top, scores.emplace_back(score.value * size.scale));
      score_error = greater(score_error, score.worst * size.scale);
    }
    f64 total = 0;
    std::vector<uncertain_sum> sums(size.value_dim);
    for (i64 key = first_key; const f64 score : scores) {
      const f64 weight = std::exp(score - top);
      const f64 error = operand_error(*v.type, weight) + (2 * score_error + 0x1p-20) * weight;
      total += weight;
      for (i64 col = 0; col < size.value_dim; ++col) sums[col].add(weight * v.at(key, col), error * v.at(key, col));
      ++key;
    }

    const f64 inverse = scores.empty() ? 0 : 1 / total;
    for (i64 col = 0; col < size.value_dim; ++col) {
      const f64 expected = sums[col].value * inverse;
      expect_near(found, o, {row, col}, expected, sums[col].error(is_random) * inverse + 0x1p-12 * std::abs(expected));
    }
    also_expect_near(found, lse, {head, row % size.queries}, top + std::log(total), score_error + 0x1p-12);
  }
};

attention_sizes completed(const operator_options& options, attention_sizes size) {
  if (options.reads_file()) {
    const auto shape = [&](const char* name) {
      return shape_in_file(options, name, {"batch", "heads", "length", "dim"});
    };
    const std::vector<i64> q = shape("q");
    const std::vector<i64> v = shape("v");
    size = {q[0], q[1], q[2], q[3], v[1], v[2], v[3], size.window, size.causal, size.scale};
  }
  if (size.kv_heads < 0) size.kv_heads = size.heads;
  if (size.keys < 0) size.keys = size.queries;
  if (size.value_dim < 0) size.value_dim = size.dim;
  if (size.dim < 1 || greater(size.dim, size.value_dim) > widest_head)
    throw error("the head size must be 1 to ", widest_head, ", not ",
                size.dim < 1 ? 0 : greater(size.dim, size.value_dim));
  if (size.heads != 0 && (size.kv_heads == 0 || size.heads % size.kv_heads != 0))
    throw error("q's ", size.heads, " heads are not a multiple of k's ", size.kv_heads);
  if (size.scale == 0) size.scale = 1 / std::sqrt(static_cast<f32>(size.dim));
  return size;
}

}  // namespace

bool run_attention(const operator_options& options, attention_sizes size) {
  const number_type& type = input_type(options, "q", {"f16", "bf16"});
  size = completed(options, size);
  // Of one pair of a query and a key, and the mean number of keys, from evenly spaced queries.
  const auto pair_work = static_cast<f64>(size.dim + size.value_dim);
  const i64 samples = lesser<i64>(size.queries, 4096);
  f64 keys = 0;
  for (i64 i = 0; i < samples; ++i) {
    const key_range seen = seen_by(size, (2 * i + 1) * size.queries / (2 * samples));
    keys += static_cast<f64>(seen.end - seen.first) / static_cast<f64>(samples);
  }
  const std::vector<i64> rows{size.batch, size.heads, size.queries};
  return run_operator(
      options,
      {.op = "attention",
       .shape = fmt::format("{}x{}{}", fmt::join(rows, "x"),
                            size.keys == size.queries ? "" : fmt::format("{}x", size.keys), size.dim),
       .kernel =
           fmt::format("attention_kernel<{}, {}>", type.name, round_up<i64>(greater(size.dim, size.value_dim), 32)),
       .sizes = &size,
       .tensors = {{"q", &type, {size.batch, size.heads, size.queries, size.dim}, role::input, 4},
                   {"k", &type, {size.batch, size.kv_heads, size.keys, size.dim}},
                   {"v", &type, {size.batch, size.kv_heads, size.keys, size.value_dim}},
                   {"o", &type, {size.batch, size.heads, size.queries, size.value_dim}, role::output},
                   {"lse", &number_type_of<f32>(), rows, role::output}},
       .flop = 2 * element_count(rows) * keys * pair_work,
       .judge = [&](const host_operands& all) {
         return judge_rows(all[3], keys * pair_work,
                           attention_reference{all[0], all[1], all[2], all[3], all[4], size, !options.reads_file()});
       }});
}

}  // namespace tile::profiler
