// A stream whose operand is a view. Each lane works out the row's part of its addresses once, and the column's each
// step.
#pragma once

#include <tile/op/global_access.hpp>

namespace tile {

template <class Stream, class View> struct view_stream : Stream {
  using step = typename Stream::step;
  using run = vector<typename View::value_type, step::size / Stream::loads>;

  struct reader {
    View view;
    i64 k;
    decltype(view.row_part(0)) rows[Stream::loads];
  };

  // Rows beyond the view reach no element of D, so they repeat the last.
  TILE_FN static reader open(const view_window<View>& from) {
    reader opened{from.view, from.origin.col + step::coord_of(0).col, {}};
    TILE_UNROLL
    for (int i = 0; i < Stream::loads; ++i)
      opened.rows[i] =
          from.view.row_part(lesser(from.origin.row + step::coord_of(i * run::size).row, from.view.rows - 1));
    return opened;
  }

  TILE_FN static step fetch(reader& from, bool live) {
    step tile{};
    TILE_UNROLL
    for (int i = 0; i < Stream::loads; ++i) {
      const auto col = from.view.col_part(from.k + coord_at<step::layout.registers>(i * run::size).col);
      const auto* const data = from.view.address(from.rows[i], col);
      if (live && data != nullptr) tile.values.set_run(i, step::target_type::template global_load<run>(data));
    }
    constexpr int step_k = step::layout.cols();
    from.k += step_k;
    return tile;
  }
};

}  // namespace tile
