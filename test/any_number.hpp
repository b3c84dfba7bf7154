// Number types chosen at run time, so that a test compiles one check for all of its kernels.
#pragma once

#include <arch/core/number_names.hpp>
#include <arch/core/vector.hpp>
#include <random>
#include <vector>

namespace tile::test {

struct any_number {
  std::string_view name;
  int bits;
  bool is_integer;
  f64 (*read)(const u32* words, i64 index);
  void (*write)(u32* words, i64 index, f64 value);  // integers wrap

  std::vector<u32> words_for(i64 count) const { return std::vector<u32>(ceil_div<i64>(count * bits, 32)); }

  f64 rounded(f64 value) const {
    u32 words[2]{};
    write(words, 0, value);
    return read(words, 0);
  }

  // Any value of an integer type, or a float so small and whole that sums of products are exact even in bf16.
  f64 draw(std::mt19937& random) const {
    return rounded(is_integer ? static_cast<f64>(random()) : static_cast<f64>(random() % 5) - 2);
  }
};

template <class T> constexpr any_number describe_number() {
  constexpr int per_unit = greater(32 / bits_of<T>, 1);
  using unit = vector<T, per_unit>;
  return {number_name<T>, bits_of<T>, is_integer<T>,
          [](const u32* words, i64 i) {
            return number_cast<f64>(unit::read(words + i / per_unit * unit::word_count)[i % per_unit]);
          },
          [](u32* words, i64 i, f64 value) {
            u32* const place = words + i / per_unit * unit::word_count;
            unit values = unit::read(place);
            values.set(i % per_unit, number_cast<T>(static_cast<std::conditional_t<is_integer<T>, i64, f64>>(value)));
            values.write(place);
          }};
}

}  // namespace tile::test
