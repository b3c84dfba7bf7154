// Flash attention, causal or not. The library's `attention` adds windows, biases, variable lengths and paged caches.
#pragma once

#include <tile/tile.hpp>

namespace example {
using namespace tile;

// One head: Q and O are queries x size, and K and V keys x size. The last query is at the last key.
template <class T, int Width> struct attention_of_head {
  matrix<const T> q, k, v;
  matrix<T> o;
  bool causal;

  constexpr auto feed() const { return back_to_back<Width>(q, k, v); }

  TILE_FN i64 last_key(i64 query) const { return causal ? query + k.rows - q.rows : k.rows - 1; }

  // The keys that some of these queries see. Other tiles are never loaded.
  TILE_FN interval columns(interval queries) const { return {0, last_key(queries.end - 1) + 1}; }

  TILE_FN void run(auto& block) const {
    const f32 scale = math::rsqrt(static_cast<f32>(q.cols)) * std::numbers::log2e_v<f32>;  // in base 2
    auto top = block.each_row(-1e30F);
    auto total = block.each_row(0.0F);

    // Each tile of Q K^T becomes weights for the same rows of V. When a row's top rises, its sums so far shrink.
    const auto sums = block.accumulate([&](auto scores, auto place) {
      const auto mask = [&](f32 score, coord at) {
        return place.origin.col + at.col <= last_key(place.origin.row + at.row) ? score : -infinity;
      };
      if (place.origin.col + place.cols - 1 > last_key(place.origin.row)) scores = map_at(mask, scores);

      const auto new_top = maximum(top, row_max(scores) * scale);
      const auto weights = math::exp2(scores * scale - new_top);
      const auto shrink = math::exp2(top - new_top);
      total = total * shrink + row_sum(weights);
      top = new_top;
      return rescaled{weights, shrink};
    });

    // A query that sees no key has sums and a total of zero.
    block.store(o, cast<T>(sums * math::reciprocal(maximum(total, 1e-30F))));
  }
};

// `heads` of them, one after the other in memory.
template <class T, int Width> struct flash_attention {
  static constexpr sweep_work work = sweep_work::heavy;

  attention_of_head<T, Width> first;
  i64 heads;

  constexpr auto feed() const { return first.feed(); }
  constexpr i64 problems() const { return heads; }

  TILE_FN auto problem(i64 head) const {
    const auto of_head = [head](auto tokens) {
      tokens.data += head * tokens.rows * tokens.stride;
      return tokens;
    };
    return attention_of_head<T, Width>{of_head(first.q), of_head(first.k), of_head(first.v), of_head(first.o),
                                       first.causal};
  }

  void check() const { check_size("o", first.o, first.q.rows, first.v.cols); }
};

}  // namespace example
