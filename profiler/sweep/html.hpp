#pragma once

#include "ranking.hpp"

namespace tile::profiler {

// One page, with no script and nothing to fetch.
std::string html_report(const std::vector<ranking>& rankings);

std::string escaped(const std::string& text);

}  // namespace tile::profiler
