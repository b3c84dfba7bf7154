// One problem of attention: a sequence's queries of one head, or of all heads that share its keys.
#pragma once

#include <tile/core/tensor.hpp>
#include <tile/kernel/running_softmax.hpp>

namespace tile {

// Which score a modifier is given. Tokens are counted within their sequence.
struct score_index {
  i32 sequence, head, query, key;
  i32 distance;  // from the query's own key to this one: negative in the past
};

struct unchanged_scores {};

struct sequence_span {
  i32 index;
  i32 first_query, queries;
  i32 first_key, keys;
};

// The tokens of one head. An axis of size 1 repeats.
template <class T> constexpr matrix<T> matrix_in(const tensor<T, 4>& from, i64 batch, i64 head) {
  const auto stride = [&](int axis) { return from.axes[axis].size == 1 ? 0 : from.axes[axis].step.offset; };
  return {from.data + batch * stride(0) + head * stride(1), from.axes[2].size, from.axes[3].size, stride(2)};
}

// Layout says how the rows and keys lie in the tensors. This one has a row for each query of one head.
struct one_head {
  TILE_FN static u32 token_of(u32 row) { return row; }
  TILE_FN static i64 rows_of_tokens(i64 tokens) { return tokens; }
  template <class T> TILE_FN static matrix<T> queries_in(matrix<T> first_head, i64 /*head_stride*/) {
    return first_head;
  }
  template <class T> TILE_FN static matrix<const T> keys_in(matrix<const T> tokens, const tensor<const T, 4>& /*all*/) {
    return tokens;
  }
  TILE_FN static interval share_of(interval keys) { return keys; }
  TILE_FN static bool is_paged() { return false; }
  template <class Head, class Block, class Out, class Lse>
  TILE_FN static void store(const Head& head, Block& block, const Out& out, const Lse& lse) {
    head.store_results(block, out, lse);
  }
};

template <class Attention, class Layout = one_head> struct attention_head {
  using T = typename Attention::value_type;

  const Attention& all;
  sequence_span span;
  i32 head;  // the first
  Layout layout{};

  // This problem's rows of a tensor that is laid out like Q.
  template <class Element> TILE_FN auto rows_in(const tensor<Element, 4>& from) const {
    matrix<Element> first = matrix_in(from, all.q_starts != nullptr ? 0 : span.index, head);
    first.data += span.first_query * first.stride;
    first.rows = span.queries;
    return layout.queries_in(first, from.axes[1].size == 1 ? 0 : from.axes[1].step.offset);
  }

  TILE_FN auto feed() const {
    const auto keys_in = [&](const tensor<const T, 4>& from) {
      matrix<const T> tokens = matrix_in(from, all.kv_starts != nullptr || layout.is_paged() ? 0 : span.index,
                                         static_cast<u32>(head) / static_cast<u32>(all.group()));
      tokens.data += span.first_key * tokens.stride;
      tokens.rows = span.keys;
      return layout.keys_in(tokens, from);
    };
    return Attention::products(rows_in(all.q), keys_in(all.k), keys_in(all.v));
  }

  // Other tiles are skipped.
  TILE_FN interval columns(interval rows) const {
    const i32 first = token_of(rows.first);
    const i32 last = token_of(rows.end - 1);
    interval keys{greater(first_key_of(first), 0), last_key_of(last) + 1};
    if constexpr (requires { all.modify.keys(score_index{}, keys); }) {
      const interval wanted =
          all.modify.keys(score_index{span.index, head, first, own_key(first), 0}, {first, last + 1});
      keys = {greater(keys.first, wanted.first), lesser(keys.end, wanted.end)};
    }
    return layout.share_of(keys);
  }

  TILE_FN void run(auto& block) const {
    running_softmax<T, decltype(block.scores())> softmax(Attention::is_plain ? all.scale : 1);
    // The keys that every row sees.
    const i32 first = first_key_of(token_of(block.origin.row + block.rows - 1));
    const i32 last = last_key_of(token_of(block.origin.row));
    const auto sums = block.accumulate(
        [&](const auto& scores, auto place) { return softmax.add(masked(scores, place, first, last)); });
    const auto total = softmax.total();
    const auto inverses = where(equal(total, 0), total, math::reciprocal(total));
    layout.store(*this, block, sums * inverses, softmax.log_of(total));
  }

  template <class Block, class Out, class Lse>
  TILE_FN void store_results(Block& block, const Out& out, const Lse& lse) const {
    block.store(rows_in(all.o), cast<T>(out));
    if (all.lse.data != nullptr)
      block.store_per_row(
          rows_in(tensor<f32, 4>{all.lse.data, {all.lse.axes[0], all.lse.axes[1], all.lse.axes[2], {1, {1}}}}), lse);
  }

 private:
  // Rows beyond the last count as the last, so that a modifier sees only real tokens.
  TILE_FN i32 token_of(i64 row) const { return lesser<i32>(layout.token_of(static_cast<u32>(row)), span.queries - 1); }
  TILE_FN i32 own_key(i32 token) const { return token + span.keys - span.queries; }
  TILE_FN static i32 reach(i64 keys) { return static_cast<i32>(lesser<u64>(keys, 2 * Attention::longest)); }
  TILE_FN i32 first_key_of(i32 token) const { return own_key(token) - reach(all.keys_before); }
  TILE_FN i32 last_key_of(i32 token) const {
    return lesser(own_key(token) + (all.causal ? 0 : reach(all.keys_after)), span.keys - 1);
  }

  template <class Scores, class Place>
  TILE_FN Scores masked(Scores scores, const Place& place, i32 first, i32 last) const {
    const auto left = static_cast<i32>(place.origin.col);
    if constexpr (!Attention::is_plain) scores = scores * all.scale;
    if constexpr (Attention::has_bias) scores = scores + cast<f32>(place.load(rows_in(all.bias)));
    if constexpr (Attention::modifies) {
      // Only the last tile pays for keeping the keys real.
      if (left + place.cols <= span.keys)
        scores = modified(scores, place.origin, 0x7fffffff);
      else
        scores = modified(scores, place.origin, span.keys - 1 - left);
    }
    const auto of_rows = [&](auto key_of) {
      return map_at([&](i32 /*zero*/, coord at) { return key_of(token_of(place.origin.row + at.row)) - left; },
                    place.each_row(0));
    };
    if (left + place.cols - 1 > last)
      scores = keep_cols(scores, of_rows([&](i32 token) { return last_key_of(token) + 1; }), -infinity);
    if (left < first) scores = drop_cols(scores, of_rows([&](i32 token) { return first_key_of(token); }), -infinity);
    return scores;
  }

  template <class Scores> TILE_FN Scores modified(const Scores& scores, position origin, i32 last_col) const {
    const auto one = [&](f32 score, coord at) {
      const u32 row = static_cast<u32>(origin.row) + at.row;
      const i32 token = token_of(row);
      const i32 key = static_cast<i32>(origin.col) + lesser(at.col, last_col);
      const auto in_group = static_cast<i32>(row - layout.rows_of_tokens(layout.token_of(row)));
      return all.modify(score, score_index{span.index, head + in_group, token, key, key - own_key(token)});
    };
    return map_at(one, scores);
  }
};

}  // namespace tile
