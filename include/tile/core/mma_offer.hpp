// How the sizes of a wave's product are composed of an instruction's: M and N are multiples of its, or divide them, and
// any K is padded or unrolled.
#pragma once

#include <arch/core/integers.hpp>
#include <arch/core/small_list.hpp>
#include <string_view>

namespace tile {

enum class mma_support { none, composed, native };

struct mma_size {
  int m = 0, n = 0, k = 0;

  constexpr bool operator==(const mma_size&) const = default;
};

// What a target has for one input and accumulator type.
struct mma_offer {
  std::string_view input, accumulator;
  std::string_view instruction_input, instruction_accumulator;
  bool is_packed = false;  // two inputs share a byte
  small_list<mma_size, 8> instructions{};
  bool uses_matrix_cores = true;
  int distinct_lanes = 0;  // how many lanes share out an operand; the others hold copies

  // The instruction that a product is composed of, or zeros. Its M and N do not depend on K, as accumulators need.
  constexpr mma_size instruction_for(mma_size size) const {
    const auto tiles = [](int length, int step) { return length % step == 0 || step % length == 0; };
    const auto merit = [&](mma_size i) {
      const bool whole = size.m % i.m == 0 && size.n % i.n == 0;
      return 1024 * (64 + (whole ? i.m : -i.m)) + 512 + (size.k % i.k == 0 ? i.k : -i.k);
    };
    mma_size best;
    // A byte cannot be split between rows or columns, and each of up to four groups of lanes needs a whole one along K.
    const bool splits_bytes = is_packed && (size.m % 2 != 0 || size.n % 2 != 0 || size.k % 8 != 0);
    if (splits_bytes || !fits_registers(size)) return best;
    for (const mma_size& i : instructions)
      if (tiles(size.m, i.m) && tiles(size.n, i.n) && (best.m == 0 || merit(i) > merit(best))) best = i;
    return best;
  }

  constexpr mma_support support(mma_size size) const {
    const mma_size instruction = instruction_for(size);
    if (instruction.m == 0) return mma_support::none;
    return instruction == size && is_direct() ? mma_support::native : mma_support::composed;
  }

  constexpr bool is_direct() const {
    return uses_matrix_cores && input == instruction_input && accumulator == instruction_accumulator;
  }

 private:
  // A distribution can describe 1024 values in a lane.
  constexpr bool fits_registers(mma_size size) const {
    const i64 m = greater(size.m, 16);
    const i64 n = greater(size.n, 16);
    return size.m > 0 && size.n > 0 && size.k > 0 && greater(m * n, greater(m, n) * size.k) <= 1024 * distinct_lanes;
  }
};

using mma_offers = small_list<mma_offer, 16>;

}  // namespace tile
