// Composable Kernel's way to write a distribution: factor each axis, then hand the factors to waves, lanes and
// registers. All lists run from the outermost factor to the innermost.
#pragma once

#include <arch/core/distribution.hpp>

namespace tile {

struct factor {
  enum class of { copies, rows, cols } list{};
  int index = 0;

  constexpr bool operator==(const factor&) const = default;
};

constexpr factor copy_factor(int index) { return {factor::of::copies, index}; }
constexpr factor row_factor(int index) { return {factor::of::rows, index}; }
constexpr factor col_factor(int index) { return {factor::of::cols, index}; }

struct encoding {
  using lengths = small_list<int, 6>;
  using factors = small_list<factor, 6>;

  lengths copies{};     // CK's replicate dimensions
  lengths rows{};       // CK's hierarchy dimensions
  lengths cols{};       //
  factors waves{};      // CK's partition dimensions
  factors lanes{};      //
  factors registers{};  // CK's yield dimensions

  constexpr digits digits_of(const factors& index) const {
    digits result;
    for (int i = index.size - 1; i >= 0; --i) {
      const factor::of kind = index[i].list;
      const lengths& list = kind == factor::of::rows ? rows : kind == factor::of::cols ? cols : copies;
      coord step{kind == factor::of::rows ? 1 : 0, kind == factor::of::cols ? 1 : 0};
      for (int inner = index[i].index + 1; inner < list.size; ++inner) step = step * list[inner];
      result.append(stepping(list[index[i].index], step));
    }
    return result;
  }
};

constexpr distribution distribute(const encoding& e) {
  return {e.digits_of(e.registers), e.digits_of(e.lanes), e.digits_of(e.waves)};
}

}  // namespace tile
