// Distribution policies: how instruction tiles are placed in a wave's tile, and waves in the block's.
#pragma once

#include <arch/core/distribution.hpp>

namespace tile {

// One axis of a block tile. Rows, columns and k can each be renumbered freely, if all operands agree.
struct axis_placement {
  int instruction_bits[8]{};  // where each bit of an instruction's own coordinate goes
  digits repeats{};           // the instructions of one wave; steps are in `col`
  digits waves{};

  constexpr int place(int coordinate) const {
    int placed = 0;
    for (int bit = 0; (coordinate >> bit) != 0; ++bit) placed += ((coordinate >> bit) & 1) * instruction_bits[bit];
    return placed;
  }
};

// Lays out `repeats` instructions in each of `waves` waves along the columns of `fragment`. Each lane gets up to `run`
// neighbouring columns, from its own registers and then from the next instructions, or the other way round.
constexpr axis_placement place_along_columns(const distribution& fragment, int repeats, int waves, int run,
                                             bool repeats_first = false) {
  axis_placement axis;
  int step = 1;
  const auto next = [&step](int radix) {
    step *= radix;
    return digit{radix, {0, step / radix}};
  };
  const int bits = stepping(fragment.cols(), {}).size;
  for (int bit = 0; bit < bits && step < run && !repeats_first; ++bit)
    if (fragment.registers.find(col_bit(1 << bit)) >= 0) axis.instruction_bits[bit] = next(2).step.col;
  for (; step < run && repeats % 2 == 0; repeats /= 2) axis.repeats.push(next(2));
  for (int bit = 0; bit < bits; ++bit)
    if (axis.instruction_bits[bit] == 0) axis.instruction_bits[bit] = next(2).step.col;
  // Odd factors go outermost, where a swizzle never sees them.
  for (; repeats % 2 == 0; repeats /= 2) axis.repeats.push(next(2));
  for (; waves % 2 == 0; waves /= 2) axis.waves.push(next(2));
  if (repeats > 1) axis.repeats.push(next(repeats));
  if (waves > 1) axis.waves.push(next(waves));
  return axis;
}

// Instruction tiles lie side by side.
struct blocked_waves {
  static constexpr axis_placement place_m(const distribution& result, int repeats, int waves) {
    return place_along_columns(transposed(result), repeats, waves, 1);
  }
  static constexpr axis_placement place_n(const distribution& result, int repeats, int waves) {
    return place_along_columns(result, repeats, waves, 1);
  }
};

// Neighbouring instructions take turns at the columns, so that a lane holds eight in a row and stores 128 bits at a
// time with no shuffle. It only changes which rows of B each instruction reads.
struct interleaved_columns : blocked_waves {
  static constexpr axis_placement place_n(const distribution& result, int repeats, int waves) {
    return place_along_columns(result, repeats, waves, 8);
  }
};

// Neighbouring instructions take turns at both rows and columns. A lane then holds neighbouring rows of A and columns
// of B, which widens its loads where K is the strided axis and there is no LDS to transpose in, and its stores of D
// in either order.
struct interleaved_waves {
  static constexpr axis_placement place_m(const distribution& result, int repeats, int waves) {
    return place_n(transposed(result), repeats, waves);
  }
  static constexpr axis_placement place_n(const distribution& result, int repeats, int waves) {
    return place_along_columns(result, repeats, waves, 8, true);
  }
};

}  // namespace tile
