// The library's capabilities as plain data, because only nvcc can compile NVIDIA's targets.
#pragma once

#include <tile/core/mma_offer.hpp>
#include <vector>

namespace tile::profiler {

struct target_offers {
  std::string_view name;
  bool (*runs_on)(std::string_view processor);
  mma_offers offers;
};

std::vector<target_offers> amd_offers();
std::vector<target_offers> nvidia_offers();

// Needs <tile/op/capability.hpp> where it is called.
template <class... Targets> std::vector<target_offers> offers_of_each() {
  return {{Targets::name, &Targets::runs_on, offers_of(Targets{})}...};
}

}  // namespace tile::profiler
