#include "target_offers.hpp"

namespace tile::profiler {

std::vector<std::vector<target_offers>> offers_by_vendor() {
#ifdef TILE_PROFILER_HAS_NVIDIA
  return {amd_offers(), nvidia_offers()};
#else
  return {amd_offers()};
#endif
}

target_offers offers_for(const std::string& processor) {
  for (const std::vector<target_offers>& targets : offers_by_vendor())
    for (const target_offers& target : targets)
      if (target.runs_on(processor)) return target;
  throw error("no product is supported on '", processor, "': instructions --table lists the targets");
}

std::string text(mma_size size) { return detail::formatted("%dx%dx%d", size.m, size.n, size.k); }

}  // namespace tile::profiler
