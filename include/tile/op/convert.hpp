// Moves a tile from one distribution to another within each wave: by nothing, by register moves or by lane shuffles.
#pragma once

#include <arch/core/byte_permute.hpp>
#include <arch/core/rules.hpp>
#include <tile/core/register_tile.hpp>

namespace tile {
namespace detail {

// For each register digit of `to`, how far it moves the index of the same element in `from`. The result is in step.row.
constexpr digits source_digits(const digits& from, const digits& to) {
  digits sources;
  for (const digit& d : to) {
    const int place = d.step == coord{} ? -1 : from.find(d);
    int distance = place < 0 ? 0 : 1;
    for (int i = 0; i < place; ++i) distance *= from[i].radix;
    sources.push({d.radix, {distance, 0}});
  }
  return sources;
}

constexpr bool holds_all(const digits& from, const digits& to) {
  for (const digit& d : to)
    if (d.step != coord{} && from.find(d) < 0) return false;
  return true;
}

constexpr bool keeps_words(const digits& sources, int values_per_word) {
  for (int i = 0; (1 << i) < values_per_word; ++i)
    if (sources[i] != row_bit(1 << i)) return false;
  return true;
}

template <distribution To, class Target, class T, distribution From>
TILE_FN register_tile<Target, T, To> move_registers(const register_tile<Target, T, From>& tile) {
  constexpr digits sources = source_digits(From.registers, To.registers);
  constexpr int per_word = 32 / bits_of<T>;
  register_tile<Target, T, To> result{};
  if constexpr (per_word > 1 && keeps_words(sources, per_word)) {
    TILE_UNROLL
    for (int w = 0; w < result.values.word_count; ++w)
      result.values.words[w] = tile.values.words[coord_at<sources>(w * per_word).row / per_word];
  } else if constexpr ((per_word == 2 || per_word == 4) && To.register_count() % greater(per_word, 1) == 0) {
    TILE_UNROLL
    for (int w = 0; w < result.values.word_count; ++w) {
      // A word of the 16-bit halves that hold two values. With 8-bit values, a transpose needs each such word twice.
      const auto source = [w](int value) {
        return static_cast<u32>(coord_at<source_digits(From.registers, To.registers)>(w * per_word + value).row);
      };
      const auto halves = [&](u32 a, u32 b) {
        const u32 a_at = (a * bits_of<T> & 16U) / 8;
        const u32 b_at = (b * bits_of<T> & 16U) / 8 + 4;
        return arch::permute_bytes(tile.values.words[a / per_word], tile.values.words[b / per_word], a_at, a_at + 1,
                                   b_at, b_at + 1);
      };
      result.values.words[w] = halves(source(0), source(1));
      if constexpr (per_word == 4)
        result.values.words[w] =
            arch::permute_bytes(result.values.words[w], halves(source(2), source(3)), source(0) % 2, 2 + source(1) % 2,
                                4 + source(2) % 2, 6 + source(3) % 2);
    }
  } else if constexpr (per_word > 1) {
    TILE_UNROLL
    for (int i = 0; i < result.size; ++i) result.values.set_field(i, tile.values.field(coord_at<sources>(i).row));
  } else {
    TILE_UNROLL
    for (int i = 0; i < result.size; ++i) result.values.set(i, tile.values[coord_at<sources>(i).row]);
  }
  return result;
}

// Moves a register digit to the end. A copy bit is added there, and so is a digit that the registers lack.
constexpr distribution register_last(distribution layout, digit d) {
  const int place = d == copy_bit() ? -1 : layout.registers.find(d);
  layout.registers.push(place < 0 ? copy_bit() : layout.registers.take(place));
  return layout;
}

constexpr distribution lane_swapped_with_last_register(distribution layout, int lane_bit) {
  const digit d = layout.lanes[lane_bit];
  layout.lanes[lane_bit] = layout.registers[layout.registers.size - 1];
  layout.registers[layout.registers.size - 1] = d;
  return layout;
}

// Partner lanes trade halves: the lower one's second half for the upper one's first.
template <int LaneBit, class Target, class T, distribution From>
TILE_FN auto trade_halves(const register_tile<Target, T, From>& tile) {
  constexpr int half = From.register_count() / 2;
  constexpr int words = vector<T, half>::word_count;
  const bool upper = ((lane_index<Target>() >> LaneBit) & 1U) != 0;
  const auto trade = [upper](u32& first, u32& second) {
    // Where the lanes hold the same data already, each only picks its half.
    u32 received = upper ? second : first;
    if constexpr (From.lanes[LaneBit] != copy_bit())
      received = Target::template shuffle_xor<1U << LaneBit>(upper ? first : second);
    first = upper ? received : first;
    second = upper ? second : received;
  };
  register_tile<Target, T, lane_swapped_with_last_register(From, LaneBit)> result{tile.values};
  if constexpr (half * bits_of<T> % 32 == 0) {
    TILE_UNROLL
    for (int w = 0; w < words; ++w) trade(result.values.words[w], result.values.words[words + w]);
  } else {
    TILE_UNROLL
    for (int i = 0; i < half; ++i) {
      u32 first = tile.values.field(i);
      u32 second = tile.values.field(half + i);
      trade(first, second);
      result.values.set_field(i, first);
      result.values.set_field(half + i, second);
    }
  }
  return result;
}

struct lane_step {
  int lane_bit = -1;
  digit incoming{};
};

// A lane bit that can take its final digit now. If all wait for each other, one gives its digit to the registers.
constexpr lane_step next_lane_step(const distribution& from, const distribution& to) {
  lane_step step;
  for (int bit = 0; bit < from.lanes.size; ++bit) {
    if (from.lanes[bit] == to.lanes[bit]) continue;
    if (to.lanes[bit] == copy_bit() || from.registers.find(to.lanes[bit]) >= 0) return {bit, to.lanes[bit]};
    if (from.lanes[bit] != copy_bit()) step = {bit, copy_bit()};
  }
  return step;
}

// Follows convert's steps, so that a failure is found before the first of them is compiled.
constexpr rule why_not_convertible(distribution from, const distribution& to) {
  if (from.waves != to.waves) return rules::same_waves;
  while (from.lanes != to.lanes) {
    const lane_step step = next_lane_step(from, to);
    if (step.lane_bit < 0) return rules::same_tile;
    from = lane_swapped_with_last_register(register_last(from, step.incoming), step.lane_bit);
  }
  return holds_all(from.registers, to.registers) ? rule{} : rules::same_tile;
}

}  // namespace detail

template <distribution To, class Target, class T, distribution From>
TILE_FN register_tile<Target, T, To> convert(const register_tile<Target, T, From>& tile) {
  if constexpr (From == To) {
    return tile;
  } else if constexpr (constexpr int broken = detail::why_not_convertible(From, To).id; broken != 0) {
    static_cast<void>(broken_rule<broken, void>{});
    return {};
  } else if constexpr (From.lanes == To.lanes) {
    return detail::move_registers<To>(tile);
  } else {
    constexpr detail::lane_step step = detail::next_lane_step(From, To);
    return convert<To>(detail::trade_halves<step.lane_bit>(convert<detail::register_last(From, step.incoming)>(tile)));
  }
}

}  // namespace tile
