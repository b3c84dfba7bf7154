// A distribution says which element of a tile each (register, lane, wave) holds.
//
// Write each of the three indices in digits, least significant first. Every digit has a step, and the element is the
// sum of digit times step. The accumulator of a 16x16 MFMA is
//
//   registers: row 1, row 2                                    register 3, lane 17 has the digits 1 1 and 1 0 0 0 1 0,
//   lanes:     col 1, col 2, col 4, col 8, row 4, row 8        so it holds row 1 + 2 + 4 = 7, column 1.
//
// Digits are bits, which makes the map linear over GF(2), except for an odd factor that is outermost on its axis.
// A step of zero is replication: both values of that digit hold the same element.
#pragma once

#include <arch/core/compiler.hpp>
#include <arch/core/integers.hpp>
#include <arch/core/small_list.hpp>

namespace tile {

struct coord {
  int row = 0;
  int col = 0;

  constexpr coord operator+(coord other) const { return {row + other.row, col + other.col}; }
  constexpr coord operator*(int factor) const { return {row * factor, col * factor}; }
  constexpr bool operator==(const coord&) const = default;
};

struct digit {
  int radix = 0;
  coord step{};

  constexpr bool operator==(const digit&) const = default;
};

using digits = small_list<digit, 10>;

constexpr digit row_bit(int step) { return {2, {step, 0}}; }
constexpr digit col_bit(int step) { return {2, {0, step}}; }
constexpr digit copy_bit() { return {2, {}}; }

// The digits of an index that takes `count` steps: bits first, then the odd factor.
template <class Digits = digits> constexpr Digits stepping(int count, coord step) {
  Digits result;
  for (; count % 2 == 0; count /= 2, step = step * 2) result.push({2, step});
  if (count > 1) result.push({count, step});
  return result;
}

constexpr int index_count(const digits& index) {
  int count = 1;
  for (const digit& d : index) count *= d.radix;
  return count;
}

constexpr coord coord_at(const digits& index, int value) {
  coord sum;
  for (int i = 0; value != 0 && i < index.size; value /= index[i++].radix)
    sum = sum + index[i].step * (value % index[i].radix);
  return sum;
}

struct distribution {
  digits registers{};
  digits lanes{};
  digits waves{};

  constexpr int register_count() const { return index_count(registers); }
  constexpr int rows() const { return last().row + 1; }
  constexpr int cols() const { return last().col + 1; }

  constexpr coord at(int reg, int lane, int wave = 0) const {
    return coord_at(registers, reg) + coord_at(lanes, lane) + coord_at(waves, wave);
  }

  constexpr bool operator==(const distribution&) const = default;

 private:
  constexpr coord last() const { return at(register_count() - 1, index_count(lanes) - 1, index_count(waves) - 1); }
};

template <class Function> constexpr distribution map_steps(distribution layout, Function function) {
  for (digit& d : layout.registers) d.step = function(d.step);
  for (digit& d : layout.lanes) d.step = function(d.step);
  for (digit& d : layout.waves) d.step = function(d.step);
  return layout;
}

constexpr distribution transposed(const distribution& layout) {
  return map_steps(layout, [](coord step) { return coord{step.col, step.row}; });
}

// A tile of 4-bit numbers travels as one of bytes, with half the columns.
constexpr distribution in_pairs(distribution layout) {
  layout.registers.take(0);
  return map_steps(layout, [](coord step) { return coord{step.row, step.col / 2}; });
}

// How many neighbouring columns each lane holds, up to `limit`.
constexpr int column_run(const distribution& layout, int limit) {
  int run = 1;
  while (run < limit && layout.registers.find(col_bit(run)) >= 0) run *= 2;
  return run;
}

// The same elements in each lane, ordered so that runs of `run` columns are in consecutive registers.
constexpr distribution columns_first(distribution layout, int run) {
  digits ordered;
  for (int step = 1; step < run; step *= 2) ordered.push(layout.registers.take(layout.registers.find(col_bit(step))));
  ordered.append(layout.registers);
  layout.registers = ordered;
  return layout;
}

namespace detail {

constexpr digits merge_neighbours(const digits& index) {
  digits merged;
  for (const digit& d : index) {
    if (merged.size > 0 && merged[merged.size - 1].step * merged[merged.size - 1].radix == d.step)
      merged[merged.size - 1].radix *= d.radix;
    else
      merged.push(d);
  }
  return merged;
}

template <digits Index, int First> TILE_FN coord sum_digits(u32 value) {
  if constexpr (First == Index.size) {
    return {};
  } else {
    constexpr digit d = Index[First];
    const auto multiple = static_cast<int>(value % d.radix);
    return coord{d.step.row * multiple, d.step.col * multiple} + sum_digits<Index, First + 1>(value / d.radix);
  }
}

}  // namespace detail

// coord_at for a value known only at run time, such as the lane: a few shifts and masks.
template <digits Index> TILE_FN coord coord_at(u32 value) {
  return detail::sum_digits<detail::merge_neighbours(Index), 0>(value);
}

}  // namespace tile
