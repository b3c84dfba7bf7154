#pragma once

#include <string>

namespace tile::profiler {

struct layout_options {
  int m = 0, n = 0, k = 0;  // 0 leaves a size open
  std::string dtype = "f16";
  std::string svg;
};

// Draws A, B and D of one instruction on both sides of each stage that moves them, and A's banks in LDS.
void draw_layouts(const std::string& processor, const layout_options& options);

}  // namespace tile::profiler
