#include "ranking.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace tile::profiler {
namespace {

// Repeated sweeps differ by more than steady rounds do, so no time counts as surer than this.
constexpr f64 least_noise = 0.0025;

f64 noise_us(const result& row) {
  return std::max(row.spread_us.value_or(0), least_noise * row.ranked_us().value_or(0));
}

// Equal values get the mean of their places, and places are counted from the middle.
std::vector<f64> centred_places(const std::vector<f64>& values) {
  std::vector<f64> places;
  for (const f64 value : values) {
    f64& place = places.emplace_back();
    for (const f64 other : values) place += other < value ? 0.5 : other > value ? -0.5 : 0;
  }
  return places;
}

}  // namespace

ranking ranked(std::vector<result> rows) {
  std::ranges::sort(rows, {}, [](const result& row) {
    return std::tuple(row.state, row.ranked_us().value_or(INFINITY), row.config);
  });
  const result* leader = nullptr;
  int place = 0;
  for (result& row : rows) {
    row.rank.reset();
    if (row.state != status::verified) continue;
    ++place;
    const bool ties = leader != nullptr && row.ranked_us().value_or(INFINITY) - noise_us(row) <=
                                               leader->ranked_us().value_or(INFINITY) + noise_us(*leader);
    row.rank = ties ? leader->rank : place;
    if (!ties) leader = &row;
  }
  return rows;
}

std::optional<f64> estimate_correlation(const ranking& rows) {
  std::vector<f64> times;
  std::vector<f64> estimates;
  for (const result& row : rows) {
    if (!row.time_us || !row.estimate_us) continue;
    times.push_back(*row.time_us);
    estimates.push_back(*row.estimate_us);
  }
  const auto dot = [](const auto& a, const auto& b) { return std::inner_product(a.begin(), a.end(), b.begin(), 0.0); };
  const std::vector<f64> x = centred_places(times);
  const std::vector<f64> y = centred_places(estimates);
  const f64 scale = std::sqrt(dot(x, x) * dot(y, y));
  if (times.size() < 3 || scale == 0) return std::nullopt;
  return dot(x, y) / scale;
}

}  // namespace tile::profiler
