// Sorts a mixture of experts' choices by expert. The sort is stable and uses no atomics, so every run gives the same.
#pragma once

#include <tile/core/tensor.hpp>
#include <tile/op/scan.hpp>
#include <tile/op/scatter.hpp>
#include <tile/pipeline/plain_tiles.hpp>

namespace tile {
namespace detail {

// A matrix's rows, end to end in one.
template <class T> struct flattened {
  using value_type = std::remove_const_t<T>;
  static constexpr order storage = row_major;
  static constexpr i64 rows = 1;

  matrix<T> source;
  divisor by_width;
  i64 cols = source.rows * source.cols;

  TILE_FN static int row_part(i64 /*row*/) { return 0; }
  TILE_FN i64 col_part(i64 col) const {
    return col + by_width.divide(static_cast<u32>(col)) * (source.stride - source.cols);
  }
  TILE_FN T* address(int /*row*/, i64 offset) const { return source.data + offset; }
  TILE_FN bool has_runs(int length) const {
    return source.stride == source.cols && is_aligned(matrix<T>{source.data}, length * sizeof(T));
  }
};

}  // namespace detail

// An id outside 0 to experts - 1 is dropped: its position is -1, and so are as many of the last sorted tokens.
struct expert_sort {
  static constexpr i64 most_choices = i64{1} << 30;
  static constexpr i64 most_experts = i64{1} << 20;

  matrix<const i32> ids;  // tokens x k
  i64 experts = 0;
  i32* counts = nullptr;         // for each expert, how often it was chosen
  i32* sorted_tokens = nullptr;  // tokens * k: those of the first expert, then those of the second...
  i32* positions = nullptr;      // tokens * k: where each choice is in sorted_tokens

  divisor by_k{static_cast<u32>(greater<i64>(ids.cols, 1))};

  // A block for each expert, and one for the dropped choices.
  constexpr auto feed() const { return tiles<1, 4096, 512, 64>{experts + 1, 1}; }

  TILE_FN void run(auto& block) const {
    const detail::flattened<const i32> choices{ids, by_k};
    const auto mine = static_cast<u32>(block.origin.row);
    const auto dropped = static_cast<u32>(experts);
    const auto experts_from = [&](i64 first) {
      const auto chosen = map([&](i32 id) { return lesser<u32>(id, dropped); }, block.at({0, first}).load(choices));
      return keep_cols(chosen, choices.cols - first, dropped + 1);
    };

    auto earlier = block.filled(0);
    for (i64 first = 0; first < choices.cols; first += block.cols)
      earlier = earlier + cast<i32>(experts_from(first) < mine);
    const auto start = row_sum(earlier, block.scratch());

    auto end = start;
    const auto is_kept = block.each_row(mine != dropped);
    for (i64 first = 0; first < choices.cols; first += block.cols) {
      const auto is_mine = equal(experts_from(first), mine);
      const auto places = where(is_mine, row_prefix_sum(cast<i32>(is_mine), end, block.scratch()), -1);
      const auto slots = map_at([&](i32 /*place*/, coord at) { return static_cast<i32>(first) + at.col; }, places);
      const auto tokens = map([&](i32 slot) { return static_cast<i32>(by_k.divide(slot)); }, slots);
      scatter(sorted_tokens, choices.cols, places, where(is_kept, tokens, -1));
      scatter(positions, choices.cols, where(is_mine, slots, -1), where(is_kept, places, -1));
    }
    block.store_per_row(matrix<i32>{counts, experts, 1}, end - start);
  }

  void check() const {
    check_matrix("ids", ids);
    check_counts(ids.rows, ids.cols, experts);
    check_matrix("counts", matrix<i32>{counts, 1, experts});
    check_matrix("sorted_tokens", matrix<i32>{sorted_tokens, 1, ids.rows * ids.cols});
    check_matrix("positions", matrix<i32>{positions, ids.rows, ids.cols});
  }

  static void check_counts(i64 tokens, i64 k, i64 experts) {
    if (experts < 0 || experts > most_experts) throw error("there are ", experts, " experts, not 0 to 2^20");
    if (k < 0 || k > most_choices / greater<i64>(tokens, 1))
      throw error("there are ", tokens, " x ", k, " choices of experts, not 0 to 2^30");
  }
};

}  // namespace tile
