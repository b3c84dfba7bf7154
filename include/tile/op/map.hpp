// Element-wise operations on register tiles.
#pragma once

#include <arch/core/widening.hpp>
#include <tile/op/convert.hpp>
#include <tile/op/in_flight.hpp>

namespace tile {

constexpr bool broadcasts_to(const distribution& from, const distribution& to) {
  return (from.rows() == 1 || from.rows() == to.rows()) && (from.cols() == 1 || from.cols() == to.cols());
}

// A vector repeated along the axis that it lacks. A whole tile is only put in To's order.
template <distribution To, class Target, class T, distribution From>
TILE_FN register_tile<Target, T, To> broadcast(const register_tile<Target, T, From>& tile) {
  constexpr bool fits = broadcasts_to(From, To);
  if constexpr (From == To) {
    return tile;
  } else if constexpr (!fits) {
    static_cast<void>(enforce<fits, rules::same_shapes.id>{});
    return {};
  } else {
    constexpr distribution repeated = map_steps(
        To, [](coord step) { return coord{From.rows() == 1 ? 0 : step.row, From.cols() == 1 ? 0 : step.col}; });
    return {convert<repeated>(tile).values};
  }
}

namespace detail {

template <class Operand> inline constexpr int element_count = 0;
template <any_tile Tile> inline constexpr int element_count<Tile> = Tile::layout.rows() * Tile::layout.cols();

template <class First, class... Rest> struct largest : std::type_identity<First> {};
template <class First, class Second, class... Rest>
struct largest<First, Second, Rest...>
    : largest<std::conditional_t<(element_count<Second> > element_count<First>), Second, First>, Rest...> {};

template <class Number> struct repeated {
  Number number;

  TILE_FN Number operator[](int /*index*/) const { return number; }
};

template <class Tile, class Operand> TILE_FN auto values_like(const Operand& operand) {
  if constexpr (any_tile<Operand>)
    return broadcast<Tile::layout>(operand).values;
  else
    return repeated<Operand>{operand};
}

template <class Tile, class Function, class... Values>
TILE_FN auto map_values(Function function, const Values&... values) {
  register_tile<typename Tile::target_type, decltype(function(values[0]...)), Tile::layout> result{};
  TILE_UNROLL
  for (int i = 0; i < result.size; ++i) TILE_INLINE_CALL
    result.values.set(i, function(values[i]...));
  return result;
}

}  // namespace detail

// Calls function(values...) for each element. Operands are tiles, vectors and numbers; the result is like the largest.
template <class Function, class... Operands>
  requires((any_tile<Operands> || ...) && !(in_flight<Operands> || ...))
TILE_FN auto map(Function function, const Operands&... operands) {
  using shape = typename detail::largest<Operands...>::type;
  return detail::map_values<shape>(function, detail::values_like<shape>(operands)...);
}

template <class Function, class... Operands>
  requires(in_flight<Operands> || ...)
TILE_FN auto map(Function function, const Operands&... operands) {
  return map(function, refuse_in_flight(operands)...);
}

// Calls function(value, coord), with each element's place in the tile.
template <class Function, any_tile Tile> TILE_FN auto map_at(Function function, const Tile& tile) {
  register_tile<typename Tile::target_type, decltype(function(tile.values[0], coord{})), Tile::layout> result{};
  const coord first = Tile::coord_of(0);
  TILE_UNROLL
  for (int i = 0; i < result.size; ++i) TILE_INLINE_CALL
    result.values.set(i, function(tile.values[i], first + coord_at<Tile::layout.registers>(i)));
  return result;
}

// A tile of the same distribution, with one value everywhere.
template <any_tile Tile, class T> TILE_FN auto filled(const Tile& like, T value) {
  return map([value](auto /*old*/) { return value; }, like);
}

// Replaces the columns from `count` on, as those beyond a matrix's edge must be before a reduction.
template <any_tile Tile> TILE_FN Tile keep_cols(const Tile& tile, i64 count, typename Tile::value_type fill) {
  constexpr int cols = Tile::layout.cols();
  if (count >= cols) return tile;
  const int kept = static_cast<int>(greater<i64>(count, 0));
  return map_at([&](auto value, coord at) { return at.col < kept ? value : fill; }, tile);
}

namespace detail {

// The lane's own part of the column goes into the count, which leaves one comparison with a constant for each element.
template <bool Keeps, class Tile, class Counts>
TILE_FN Tile cut_cols(Tile tile, const Counts& counts, typename Tile::value_type fill) {
  const auto each =
      broadcast<Tile::layout>(map([](i32 count) { return count - Tile::coord_of(0).col; }, counts)).values;
  TILE_UNROLL
  for (int i = 0; i < Tile::size; ++i)
    tile.values.set(i, (coord_at<Tile::layout.registers>(i).col < each[i]) == Keeps ? tile.values[i] : fill);
  return tile;
}

}  // namespace detail

// The same with a column vector of counts, as a causal mask needs. drop_cols replaces the columns before instead.
template <any_tile Tile, any_tile Counts>
TILE_FN Tile keep_cols(const Tile& tile, const Counts& counts, typename Tile::value_type fill) {
  return detail::cut_cols<true>(tile, counts, fill);
}

template <any_tile Tile, any_tile Counts>
TILE_FN Tile drop_cols(const Tile& tile, const Counts& counts, typename Tile::value_type fill) {
  return detail::cut_cols<false>(tile, counts, fill);
}

template <class To, class Target, class From, distribution Layout>
TILE_FN register_tile<Target, To, Layout> cast(const register_tile<Target, From, Layout>& tile) {
  constexpr bool to_half = std::is_same_v<To, f16> || std::is_same_v<To, bf16>;
  if constexpr (std::is_same_v<To, From>) {
    return tile;
  } else if constexpr (to_half && std::is_same_v<From, i4> && Layout.register_count() % 2 == 0) {
    register_tile<Target, To, Layout> result;
    TILE_UNROLL
    for (int i = 0; i < result.size / 2; ++i)
      result.values.words[i] = arch::widen_nibbles<To>(tile.values.words[i / 4], i % 4);
    return result;
  } else if constexpr (one_of<To, f16, bf16, f32> && arch::widens_through_f16<From> &&
                       Layout.register_count() % 2 == 0) {
    constexpr int in_word = 16 / bits_of<From>;
    register_tile<Target, To, Layout> result;
    TILE_UNROLL
    for (int i = 0; i < result.size / 2; ++i) {
      const u32 word = tile.values.words[i / in_word];
      if constexpr (std::is_same_v<To, f16>)
        result.values.words[i] = arch::widen_to_f16<From>(word, i % in_word);
      else if constexpr (const auto wide = arch::widen_floats<From>(word, i % in_word); to_half)
        result.values.words[i] = arch::high_halves(bit_cast<u32>(wide.low), bit_cast<u32>(wide.high));
      else
        result.values.set_run(i, vector<f32, 2>{{bit_cast<u32>(wide.low), bit_cast<u32>(wide.high)}});
    }
    return result;
  } else if constexpr (to_half && Layout.register_count() % 2 == 0) {
    register_tile<Target, To, Layout> result;
    TILE_UNROLL
    for (int i = 0; i < result.size / 2; ++i)
      result.values.words[i] =
          arch::narrow_pair<To>(static_cast<f32>(tile.values[2 * i]), static_cast<f32>(tile.values[2 * i + 1]));
    return result;
  } else {
    return map([](From x) { return number_cast<To>(x); }, tile);
  }
}

template <class To, in_flight Sum> TILE_FN auto cast(const Sum& sum) { return cast<To>(refuse_in_flight(sum)); }

}  // namespace tile
