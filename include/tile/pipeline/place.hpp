#pragma once

#include <tile/op/broadcast.hpp>
#include <tile/op/global_access.hpp>
#include <tile/op/pieces.hpp>

namespace tile {

// Loads and stores tiles as they lie. Pipelines that have a faster way hide these members.
struct direct_access {
  static constexpr int pieces_ahead = 1;  // how early an epilogue's inputs are loaded

  template <class Target, distribution Layout, class Window> TILE_FN static auto load(const Window& from) {
    return tile::load<Target, Layout>(from);
  }
  template <class Window, class Tile> TILE_FN static void store(const Window& to, const Tile& values) {
    tile::store(to, values);
  }
};

// Trades lane bits for register bits until each lane holds 16 bytes in a row, if its registers allow.
constexpr distribution widened_for_stores(distribution layout, int element_bits) {
  for (int run = 1; run * element_bits < 8 * max_access_bytes; run *= 2) {
    if (layout.registers.find(col_bit(run)) >= 0) continue;
    const int lane = layout.lanes.find(col_bit(run));
    digit* given = nullptr;
    for (digit& d : layout.registers)
      if (d.radix == 2 && d.step.col * element_bits >= 8 * max_access_bytes && given == nullptr) given = &d;
    if (lane < 0 || given == nullptr) break;
    layout.lanes[lane] = *given;
    *given = col_bit(run);
  }
  return layout;
}

struct widening_access : direct_access {
  template <class Window, class Tile> TILE_FN static void store(const Window& to, const Tile& values) {
    constexpr bool along_rows = decltype(to.view)::storage == row_major;
    tile::store(
        to, convert<along_rows ? widened_for_stores(Tile::layout, bits_of<typename Tile::value_type>) : Tile::layout>(
                values));
  }
};

// Where a tile lies in a result. It loads and stores at that position, in that tile's distribution.
template <class Access, class Tile> struct tile_place {
  using target_type = typename Tile::target_type;

  static constexpr int rows = Tile::layout.rows(), cols = Tile::layout.cols();

  Access access;
  position origin;

  // `from` and `to` are matrices or views.
  template <class Source> TILE_FN auto load(const Source& from, call_site site = {}) const {
    TILE_TRACE(site);
    return access.template load<target_type, Tile::layout>(window(from, origin));
  }

  template <class Destination, class Values>
  TILE_FN void store(const Destination& to, const Values& values, call_site site = {}) const {
    TILE_TRACE(site);
    // Checked here too, where the compiler's notes start at the kernel's line.
    constexpr bool is_cast = std::is_same_v<typename Destination::value_type, typename Values::value_type>;
    if constexpr (in_flight<Values>)
      refuse_in_flight(values);
    else if constexpr (!is_cast)
      static_cast<void>(enforce<is_cast, rules::stores_own_type.id>{});
    else
      access.store(window(to, origin), values);
  }

  // A value for each row, from one column of `from`.
  template <class T, order Order>
  TILE_FN auto per_row(const matrix<T, Order>& from, i64 column = 0, call_site site = {}) const {
    TILE_TRACE(site);
    return load_broadcast<target_type, Tile::layout, coord{1, 0}>(from, {origin.row, column});
  }

  // A value for every Group columns, from one row of `from`.
  template <int Group = 1, class T, order Order>
  TILE_FN auto per_col(const matrix<T, Order>& from, i64 row = 0, call_site site = {}) const {
    TILE_TRACE(site);
    static_assert(Group == 1 || Tile::layout.cols() % Group == 0 || Group % Tile::layout.cols() == 0,
                  "The tile cuts the groups of columns unevenly: make n a power of two.");
    if constexpr (Group == 1 && Order == row_major)
      return load_row<target_type, Tile::layout>(from, {row, origin.col});
    else
      return load_broadcast<target_type, Tile::layout, coord{0, Group}>(from, {row, origin.col});
  }

  // For a loop that loads such values again and again: one for every Rows x Cols, where 0 means all.
  template <int Rows, int Cols, class T, order Order> TILE_FN auto reader(const matrix<T, Order>& from) const {
    return broadcast_reader<target_type, Tile::layout, coord{Rows, Cols}, T, Order>(
        from, {Rows == 0 ? 0 : origin.row, Cols == 0 ? 0 : origin.col});
  }

  // A column vector for these rows, with one value everywhere.
  template <class T> TILE_FN static auto each_row(T value) {
    register_tile<target_type, T, one_per_row(Tile::layout)> values{};
    TILE_UNROLL
    for (int i = 0; i < values.size; ++i) values.values.set(i, value);
    return values;
  }

  // A whole tile of that.
  template <class T> TILE_FN static auto filled(T value) { return broadcast<Tile::layout>(each_row(value)); }

  // Stores a column vector, such as a reduction's, into one column of `to`.
  template <class Destination, class Values>
  TILE_FN void store_per_row(const Destination& to, const Values& values, i64 column = 0, call_site site = {}) const {
    TILE_TRACE(site);
    static_assert(Values::layout.cols() == 1, "store_per_row takes one value for each row: reduce the tile first.");
    if (is_first_copy<Values::layout.lanes>(lane_index<target_type>()))
      tile::store(window(to, {origin.row, column}), values);
  }
};

// Calls visit(piece, place) for pieces of at most Limit values a lane.
template <int Limit, class Access, class Tile, class Visit>
TILE_FN void visit_pieces(const Access& access, const Tile& result, position first, Visit visit) {
  for_each_piece<Limit>(result, [&]<class Piece>(const Piece& piece, coord at) {
    TILE_INLINE_CALL visit(piece, tile_place<Access, Piece>{access, first + at});
  });
}

}  // namespace tile
