// Reductions of each row or column to one value. Where a row spans waves they also take the block's scratch.
#pragma once

#include <tile/op/arithmetic.hpp>
#include <tile/op/exchange.hpp>

namespace tile {
namespace detail {

constexpr digits column_digits(const digits& index) {
  digits columns;
  for (const digit& d : index)
    if (d.step.col != 0) columns.push(d);
  return columns;
}

// The values that a lane has of one row come to lie side by side, from left to right.
constexpr distribution row_by_row(distribution layout) {
  digits ordered;
  for (digits columns = column_digits(layout.registers); columns.size > 0;) {
    int least = 0;
    for (int i = 1; i < columns.size; ++i) least = columns[i].step.col < columns[least].step.col ? i : least;
    ordered.push(columns.take(least));
  }
  ordered.append(one_per_row(layout).registers);
  layout.registers = ordered;
  return layout;
}

// Each wave's result for a row is a column of its own: in that wave, or in the registers of all.
constexpr distribution wave_results(const distribution& layout, bool in_registers) {
  distribution results = one_per_row(layout);
  int step = 1;
  for (int i = 0; i < layout.waves.size; ++i) {
    if (layout.waves[i].step.col == 0) continue;
    const digit column{layout.waves[i].radix, {0, step}};
    if (in_registers)
      results.registers.push(column);
    else
      results.waves[i] = column;
    step *= column.radix;
  }
  return results;
}

// The same for each thread's.
constexpr distribution thread_results(distribution layout) {
  layout.registers = one_per_row(layout).registers;
  int step = 1;
  for (digits* index : {&layout.lanes, &layout.waves})
    for (digit& d : *index)
      if (d.step.col != 0) d.step.col = std::exchange(step, step * d.radix);
  return layout;
}

// The value of the lane whose index differs in the bits of Mask.
template <class Target, u32 Mask, class T> TILE_FN T from_other_lane(T value) {
  vector<T, 1> other{};
  other.set(0, value);
  TILE_UNROLL
  for (u32& word : other.words) word = Target::template shuffle_xor<Mask>(word);
  return other[0];
}

template <class Target, distribution Layout, int Bit = 0, class T, class Combine>
TILE_FN T combine_across_lanes(T value, Combine combine) {
  if constexpr (Bit == Layout.lanes.size) {
    return value;
  } else {
    if constexpr (Layout.lanes[Bit].step.col != 0) TILE_INLINE_CALL
      value = combine(value, from_other_lane<Target, 1U << Bit>(value));
    return combine_across_lanes<Target, Layout, Bit + 1>(value, combine);
  }
}

template <class Combine> struct fold_with {
  Combine combine;

  // Four chains, so that one instruction need not wait for the one before.
  template <class T, int N> TILE_FN T operator()(const vector<T, N>& values) const {
    constexpr int chains = N >= 16 ? 4 : 1;
    T totals[chains];
    TILE_UNROLL
    for (int i = 0; i < N; ++i) TILE_INLINE_CALL
      totals[i % chains] = i < chains ? values[i] : combine(totals[i % chains], values[i]);
    TILE_UNROLL
    for (int i = 1; i < chains; ++i) TILE_INLINE_CALL
      totals[0] = combine(totals[0], totals[i]);
    return totals[0];
  }
};

// fold(values) reduces what one lane has of a row, and `combine` joins lanes and waves.
template <class Target, class T, distribution Layout, class Fold, class Combine, class... Scratch>
TILE_FN auto fold_rows(const register_tile<Target, T, Layout>& tile, Fold fold, Combine combine, Scratch... scratch) {
  constexpr int length = index_count(column_digits(Layout.registers));
  const auto rows = convert<row_by_row(Layout)>(tile).values;
  using total = decltype(fold(rows.template run<length>(0)));
  register_tile<Target, total, wave_results(Layout, false)> totals{};
  TILE_UNROLL
  for (int row = 0; row < totals.size; ++row) TILE_INLINE_CALL
    totals.values.set(row, combine_across_lanes<Target, Layout>(fold(rows.template run<length>(row)), combine));
  if constexpr (column_digits(Layout.waves).size == 0) {
    return totals;
  } else {
    static_assert(sizeof...(Scratch) == 1, "These rows span waves: pass block.scratch() too.");
    return fold_rows(convert<wave_results(Layout, true)>(totals, scratch...), fold_with<Combine>{combine}, combine);
  }
}

}  // namespace detail

// A column vector. `combine` must be associative and commutative.
template <any_tile Tile, class Combine, class... Scratch>
TILE_FN auto row_reduce(const Tile& tile, Combine combine, Scratch... scratch) {
  return detail::fold_rows(tile, detail::fold_with<Combine>{combine}, combine, scratch...);
}

// Only as much of that as needs no exchange between threads, which leaves a few columns. A loop can combine these, and
// reduce them once at its end.
template <any_tile Tile, class Combine> TILE_FN auto row_parts(const Tile& tile, Combine combine) {
  using own =
      register_tile<typename Tile::target_type, typename Tile::value_type, distribution{Tile::layout.registers}>;
  return register_tile<typename Tile::target_type, typename Tile::value_type, detail::thread_results(Tile::layout)>{
      row_reduce(own{tile.values}, combine).values};
}

template <any_tile Tile, class Combine, class... Scratch>
TILE_FN auto col_reduce(const Tile& tile, Combine combine, Scratch... scratch) {
  return transposed(row_reduce(transposed(tile), combine, scratch...));
}

template <any_tile Tile, class... Scratch> TILE_FN auto row_sum(const Tile& tile, Scratch... scratch) {
  return row_reduce(cast<sum_type<typename Tile::value_type>>(tile), add{}, scratch...);
}

template <any_tile Tile, class... Scratch> TILE_FN auto row_max(const Tile& tile, Scratch... scratch) {
  return row_reduce(cast<sum_type<typename Tile::value_type>>(tile), larger{}, scratch...);
}

template <any_tile Tile, class... Scratch> TILE_FN auto col_sum(const Tile& tile, Scratch... scratch) {
  return transposed(row_sum(transposed(tile), scratch...));
}

template <any_tile Tile, class... Scratch> TILE_FN auto col_max(const Tile& tile, Scratch... scratch) {
  return transposed(row_max(transposed(tile), scratch...));
}

// Whether test(values...) holds for an element that this wave has. A branch on it may shuffle, but not use scratch.
template <class Test, any_tile First, class... Rest>
TILE_FN bool any_in_wave(Test test, const First& first, const Rest&... rest) {
  const auto holds = map([&](auto... values) { return u32{test(values...)}; }, first, rest...).values;
  u32 any = 0;
  TILE_UNROLL
  for (int i = 0; i < holds.size; ++i) any |= holds[i];
  return First::target_type::in_any_lane(any != 0);
}

struct indexed {
  f32 value;
  i32 index;
};

// The larger value, and of equal ones the first.
struct first_largest {
  TILE_FN indexed operator()(indexed a, indexed b) const {
    return b.value > a.value || (b.value == a.value && b.index < a.index) ? b : a;
  }
};

// Each row's largest value and its first column, plus `first_index`. NaN counts as minus infinity.
template <any_tile Tile, class... Scratch>
TILE_FN auto row_argmax(const Tile& tile, i32 first_index, Scratch... scratch) {
  const auto scan = [first = first_index + Tile::coord_of(0).col](const auto& values) {
    indexed best{-infinity, 0};
    TILE_UNROLL
    for (int i = 0; i < values.size; ++i) {
      best.index = values[i] > best.value ? coord_at<detail::row_by_row(Tile::layout).registers>(i).col : best.index;
      best.value = arch::max(best.value, values[i]);
    }
    return indexed{best.value, first + best.index};
  };
  return detail::fold_rows(cast<f32>(tile), scan, first_largest{}, scratch...);
}

// Replaces each element with the combination of its whole row.
template <any_tile Tile, class Combine> TILE_FN Tile reduce_rows(const Tile& tile, Combine combine) {
  return broadcast<Tile::layout>(row_reduce(tile, combine));
}

template <any_tile Tile, class Combine> TILE_FN Tile reduce_cols(const Tile& tile, Combine combine) {
  return broadcast<Tile::layout>(col_reduce(tile, combine));
}

}  // namespace tile
