// Which tile of D each block computes.
#pragma once

#include <arch/core/distribution.hpp>

namespace tile {

struct tile_grid {
  u32 rows = 0;
  u32 cols = 0;

  constexpr u32 count() const { return rows * cols; }
};

// Consecutive blocks run on different dies, each with its own L2. This renumbers them so that each die gets a run of
// up to Run tiles. The runs stay short, so that all dies work near each other in the cache that they share.
template <u32 Dies, u32 Run> constexpr u32 gather_by_die(u32 index, u32 count) {
  const u32 first = index / (Dies * Run) * (Dies * Run);
  const u32 size = lesser(Dies * Run, count - first);
  const u32 die = index % Dies;
  return first + die * (size / Dies) + lesser(die, size % Dies) + (index - first) / Dies;
}

// Walks down bands of a few rows of tiles, so that the blocks running together share their operands in L2.
template <u32 Band> struct banded_order {
  template <class Target> TILE_FN static coord tile_at(u32 index, tile_grid grid) {
    if constexpr (Target::dies > 1) index = gather_by_die<Target::dies, 32>(index, grid.count());
    const u32 band_tiles = lesser(Band, grid.rows) * grid.cols;
    const u32 first_row = index / band_tiles * Band;
    const u32 height = lesser(Band, grid.rows - first_row);
    const u32 within = index % band_tiles;
    return {static_cast<int>(first_row + within % height), static_cast<int>(within / height)};
  }
};

}  // namespace tile
