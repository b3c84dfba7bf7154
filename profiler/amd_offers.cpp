#include "target_offers.hpp"

namespace tile::profiler {

// The wave64 variants offer the same as their wave32 twins.
std::vector<target_offers> amd_offers() {
  return offers_of_each<gfx908, gfx90a, gfx942, gfx950, gfx1030, gfx1100, gfx1201, gfx1250>();
}

}  // namespace tile::profiler
