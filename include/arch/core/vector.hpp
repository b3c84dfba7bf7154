#pragma once

#include <arch/core/numbers.hpp>

namespace tile {

// N values in one lane's registers. Narrow values are packed and unpacked with 32-bit operations:
// 16-bit ones cost extra moves, and clang 22 can lose one half of a pair on gfx11.
template <class T, int N> struct vector {
  using value_type = T;
  static constexpr int size = N;
  static constexpr int bytes = ceil_div(N * bits_of<T>, 8);
  static constexpr int word_count = ceil_div(bytes, 4);

  u32 words[word_count];

  // From and to values that lie side by side in memory, with any alignment.
  TILE_FN static vector read(const void* from) {
    vector values{};
    __builtin_memcpy(values.words, from, bytes);
    return values;
  }
  TILE_FN void write(void* to) const { __builtin_memcpy(to, words, bytes); }

  TILE_FN T operator[](int i) const {
    if constexpr (bits_of<T> == 64)
      return bit_cast<T>(words[2 * i] | (u64{words[2 * i + 1]} << 32));
    else
      return bit_cast<T>(static_cast<raw>(field(i)));
  }

  TILE_FN void set(int i, T value) {
    if constexpr (bits_of<T> == 64) {
      words[2 * i] = static_cast<u32>(bit_cast<u64>(value));
      words[2 * i + 1] = static_cast<u32>(bit_cast<u64>(value) >> 32);
    } else {
      set_field(i, bit_cast<raw>(value));
    }
  }

  // The bits of value i, for types of at most 32 bits.
  TILE_FN u32 field(int i) const { return (words[word_of(i)] >> shift_of(i)) & mask; }
  TILE_FN void set_field(int i, u32 bits) {
    u32& word = words[word_of(i)];
    word = (word & ~(mask << shift_of(i))) | (bits << shift_of(i));
  }

  // The i-th run of Length values.
  template <int Length> TILE_FN vector<T, Length> run(int i) const {
    vector<T, Length> part{};
    if constexpr (Length * bits_of<T> % 32 == 0) {
      TILE_UNROLL
      for (int w = 0; w < part.word_count; ++w) part.words[w] = words[i * part.word_count + w];
    } else {
      TILE_UNROLL
      for (int e = 0; e < Length; ++e) part.set_field(e, field(i * Length + e));
    }
    return part;
  }

  template <int Length> TILE_FN void set_run(int i, const vector<T, Length>& part) {
    if constexpr (Length * bits_of<T> % 32 == 0) {
      TILE_UNROLL
      for (int w = 0; w < part.word_count; ++w) words[i * part.word_count + w] = part.words[w];
    } else {
      TILE_UNROLL
      for (int e = 0; e < Length; ++e) set_field(i * Length + e, part.field(e));
    }
  }

  constexpr bool operator==(const vector&) const = default;

 private:
  using raw = std::conditional_t<sizeof(T) == 1, u8, std::conditional_t<sizeof(T) == 2, u16, u32>>;
  static constexpr u32 mask = ~0U >> (32 - lesser(bits_of<T>, 32));
  static constexpr u32 word_of(u32 i) { return i * bits_of<T> / 32; }
  static constexpr u32 shift_of(u32 i) { return i * bits_of<T> % 32; }
};

}  // namespace tile
