// The report's figures, as inline SVG. Each is empty if there is nothing to draw.
#pragma once

#include "ranking.hpp"

namespace tile::profiler {

std::string ranking_chart(const ranking& rows);
std::string peer_chart(const std::vector<ranking>& rankings);
// One for each device and input type.
std::string roofline_charts(const std::vector<ranking>& rankings);

}  // namespace tile::profiler
