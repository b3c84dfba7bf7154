#include "target_offers.hpp"

namespace tile::profiler {

std::vector<target_offers> nvidia_offers() { return offers_of_each<TILE_ALL_TARGETS>(); }

}  // namespace tile::profiler
