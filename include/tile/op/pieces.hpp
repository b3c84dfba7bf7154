#pragma once

#include <tile/core/register_tile.hpp>

namespace tile {

// Drops the last register digits until a lane holds at most `limit` values.
constexpr distribution first_piece(distribution layout, int limit) {
  while (layout.register_count() > limit) layout.registers.take(layout.registers.size - 1);
  return layout;
}

// Calls visit(piece, origin) for pieces of at most Limit values a lane, so that temporaries need few registers.
template <int Limit, class Target, class T, distribution Layout, class Visit>
TILE_FN void for_each_piece(const register_tile<Target, T, Layout>& tile, Visit visit) {
  using piece = register_tile<Target, T, first_piece(Layout, Limit)>;
  TILE_UNROLL
  for (int i = 0; i < tile.size / piece::size; ++i) TILE_INLINE_CALL
    visit(piece{tile.values.template run<piece::size>(i)}, coord_at<Layout.registers>(i * piece::size));
}

}  // namespace tile
