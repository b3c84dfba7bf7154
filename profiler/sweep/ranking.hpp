#pragma once

#include "result.hpp"

namespace tile::profiler {

// The rows of one problem on one kind of device: the verified ones, best first, and then the others.
using ranking = std::vector<result>;

// Only verified rows get a rank. One shares the rank before it if noise could explain its distance from that rank's
// best.
ranking ranked(std::vector<result> rows);

// Spearman's correlation of the estimates with the measured times, if at least three rows have both.
std::optional<f64> estimate_correlation(const ranking& rows);

}  // namespace tile::profiler
