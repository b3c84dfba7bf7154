// The library's capabilities as plain data, because only nvcc can compile NVIDIA's targets.
#pragma once

#include "target_layouts.hpp"

namespace tile::profiler {

struct target_offers {
  std::string_view name;
  bool (*runs_on)(std::string_view processor);
  mma_offers offers;
  std::vector<instruction_layouts> (*layouts)();
};

std::vector<target_offers> amd_offers();
std::vector<target_offers> nvidia_offers();

// A list for each vendor whose targets the profiler was built with.
std::vector<std::vector<target_offers>> offers_by_vendor();
// Throws if no target runs on the processor.
target_offers offers_for(const std::string& processor);

// As in 16x16x32.
std::string text(mma_size size);

template <class... Targets> std::vector<target_offers> offers_of_each() {
  return {{Targets::name, &Targets::runs_on, offers_of(Targets{}), &layouts_of<Targets>}...};
}

}  // namespace tile::profiler
