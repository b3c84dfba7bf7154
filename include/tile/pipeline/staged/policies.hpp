#pragma once

#include <tile/op/stages.hpp>
#include <tile/pipeline/staged/global_mapping.hpp>
#include <tile/pipeline/staged/wave_distribution.hpp>
#include <tile/pipeline/tile_order.hpp>

namespace tile {

// To replace a policy, derive from this and name yours.
struct default_policies {
  using pre = duplicate_from_lds;
  using mma = issue_by_rows;
  using post = shuffle_into_runs;
  using waves = interleaved_columns;
  using mapping = workgroup_level;
  using tile_order = banded_order<8>;
};

}  // namespace tile
