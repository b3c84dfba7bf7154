// Attention's forward pass: softmax(scale * Q K^T + bias) V. Tensors are batch x heads x tokens x head size, with any
// strides but the last.
#pragma once

#include <tile/core/tensor.hpp>
#include <tile/kernel/attention_head.hpp>
#include <tile/pipeline/default_sweep.hpp>

namespace tile {

// Width is the largest head size that the kernel takes, a multiple of 32. A Modifier is called as modify(score, at),
// and masks a score by returning minus infinity. With a Bias type, `bias` is added to the scores first.
template <class T, int Width, class Modifier = unchanged_scores, class Bias = void> struct attention {
  using value_type = T;
  static constexpr int width = Width;
  static constexpr bool has_bias = !std::is_void_v<Bias>;
  static constexpr bool modifies = !std::is_same_v<Modifier, unchanged_scores>;
  static constexpr bool is_plain = !has_bias && !modifies;
  static constexpr sweep_work work = is_plain ? sweep_work::softmax : sweep_work::heavy;
  static constexpr i64 longest = i64{1} << 29;  // so that sums of positions fit 32 bits

  tensor<const T, 4> q, k, v;  // K and V may have fewer heads, each shared by neighbouring heads of Q
  tensor<T, 4> o;
  tensor<f32, 3> lse{};  // optional: the logarithm of each row's sum of exponentials
  f32 scale = math::rsqrt(static_cast<f32>(greater<i64>(q.axes[3].size, 1)));

  // The last query is at the last key. A query sees this many keys before and after its own; negative means all.
  bool causal = false;
  i64 keys_before = -1;
  i64 keys_after = -1;

  // Optional, and in device memory. With starts, the tensor has a batch of one, and holds the sequences end to end.
  const i32* q_starts = nullptr;    // sequences + 1 of them, rising
  const i32* kv_starts = nullptr;   //
  const i32* kv_lengths = nullptr;  // how much of each sequence's cache is in use
  i64 sequences = q.axes[0].size;

  tensor<const std::conditional_t<has_bias, Bias, T>, 4> bias{};  // batch x heads x queries x keys; sizes of 1 repeat
  Modifier modify{};

  constexpr i64 heads() const { return q.axes[1].size; }
  constexpr i64 group() const { return heads() / greater<i64>(k.axes[1].size, 1); }

  // Scores that depend on position, as ALiBi's do, peak at the latest keys. Starting there, the softmax keeps its top.
  template <class Q, class K> static constexpr auto products(const Q& queries, const K& keys, const K& values) {
    if constexpr (is_plain)
      return back_to_back<Width>(queries, keys, values);
    else
      return backwards{back_to_back<Width>(queries, keys, values)};
  }

  // The form and the most rows of every head's operands. Odd ones get no rows: check() knows which are wrong.
  constexpr auto feed() const {
    const i64 size = lesser<i64>(greater<i64>(q.axes[3].size, 0), Width);
    const i64 value_size = lesser<i64>(greater<i64>(v.axes[3].size, 0), Width);
    const auto is_usual = [](const tensor<const T, 4>& of, i64 cols) {
      return of.data != nullptr && of.axes[2].size >= 0 && of.axes[2].size <= longest &&
             of.axes[2].step.offset >= cols && of.axes[2].step.offset < 1 << 26;
    };
    const bool has_rows = is_usual(q, size) && is_usual(k, size) && is_usual(v, value_size);
    const auto form = [&](const tensor<const T, 4>& of, i64 rows, i64 cols) {
      return matrix<const T>{of.data, has_rows ? rows : 0, cols, of.axes[2].step.offset};
    };
    return products(form(q, q.axes[2].size, size), form(k, k.axes[2].size, size), form(v, k.axes[2].size, value_size));
  }

  constexpr i64 stripes(int rows) const { return heads() * stripes_of_head(rows, 1); }

  TILE_FN auto stripe_at(u32 index, int rows) const {
    const sequence_stripe found = find_stripe(index, heads(), rows, 1);
    return located{attention_head<attention>{*this, span_of(found.sequence), found.head}, found.row};
  }

  // With starts, each sequence gets a stripe more than its share, so that none has to be counted on the host.
  constexpr i64 stripes_of_head(int rows, i64 rows_in_token) const {
    const i64 all = q.axes[2].size * rows_in_token;
    return q_starts != nullptr && sequences > 0 ? all / rows + sequences : ceil_div<i64>(all, rows) * sequences;
  }

  struct sequence_stripe {
    i32 sequence, head;
    i64 row;
  };

  // The last rows come first: under a causal mask they take longest.
  TILE_FN sequence_stripe find_stripe(u32 index, u32 head_count, u32 rows, u32 rows_in_token) const {
    const auto first_of = [&](u32 sequence) {
      return static_cast<u32>(static_cast<u64>(start(q_starts, sequence, q)) * rows_in_token / rows + sequence);
    };
    u32 sequence = 0;
    auto count = static_cast<u32>(ceil_div<u64>(q.axes[2].size * rows_in_token, rows));
    if (q_starts == nullptr) {
      sequence = index / (count * head_count);
      index %= count * head_count;
    } else {
      for (auto end = static_cast<u32>(sequences); end - sequence > 1;) {
        const u32 middle = (sequence + end) / 2;
        (first_of(middle) * head_count <= index ? sequence : end) = middle;
      }
      count = greater(first_of(sequence + 1), first_of(sequence) + 1) - first_of(sequence);
      index -= first_of(sequence) * head_count;
      if (index >= count * head_count) return {0, 0, i64{1} << 62};
    }
    return {static_cast<i32>(sequence), static_cast<i32>(index / count), i64{count - 1 - index % count} * rows};
  }

  // Whatever device memory says, the tokens lie inside the tensors.
  TILE_FN sequence_span span_of(i32 sequence, i64 cache_tokens = -1) const {
    sequence_span span{sequence, 0, static_cast<i32>(q.axes[2].size), 0,
                       static_cast<i32>(cache_tokens < 0 ? k.axes[2].size : cache_tokens)};
    if (q_starts != nullptr) {
      span.first_query = start(q_starts, sequence, q);
      span.queries = greater(start(q_starts, sequence + 1, q) - span.first_query, 0);
    }
    if (kv_starts != nullptr) {
      span.first_key = start(kv_starts, sequence, k);
      span.keys = greater(start(kv_starts, sequence + 1, k) - span.first_key, 0);
    }
    if (kv_lengths != nullptr) span.keys = lesser(greater(kv_lengths[sequence], 0), span.keys);
    return span;
  }

  void check() const { check(kv_starts != nullptr ? 1 : sequences, k.axes[2].size); }

  void check(i64 kv_batch, i64 most_keys) const {
    const i64 q_batch = q_starts != nullptr ? 1 : sequences;
    const i64 queries = q.axes[2].size;
    const i64 kv_heads = k.axes[1].size;
    if (sequences < 0 || greater(sequences, greater(queries * greater<i64>(group(), 1), most_keys)) > longest)
      throw error("attention takes 0 to 2^29 sequences, keys, and queries of a group of heads");
    check_tensor("q", q, {q_batch, heads(), queries, q.axes[3].size});
    check_tensor("k", k, {kv_batch, kv_heads, k.axes[2].size, q.axes[3].size});
    check_tensor("v", v, {kv_batch, kv_heads, k.axes[2].size, v.axes[3].size});
    check_tensor("o", o, {q_batch, heads(), queries, v.axes[3].size});
    if (lse.data != nullptr) check_tensor("lse", lse.template split<2>(1), {q_batch, heads(), queries, 1});
    if (const i64 size = greater(q.axes[3].size, v.axes[3].size); size > Width || q.axes[3].size == 0)
      throw error("the head size must be 1 to the kernel's width of ", Width, ", not ", size > Width ? size : 0);
    if (group() * kv_heads != heads()) throw error("q's ", heads(), " heads are not a multiple of k's ", kv_heads);
    if (!(scale > 0 && scale < infinity)) throw error("the scale must be positive and finite");
    if constexpr (has_bias) {
      const auto or_one = [&](int axis, i64 size) { return bias.axes[axis].size == 1 ? 1 : size; };
      check_tensor("bias", bias, {or_one(0, q_batch), or_one(1, heads()), or_one(2, queries), bias.axes[3].size});
      if (kv_starts == nullptr && bias.axes[3].size < most_keys)
        throw error("bias has ", bias.axes[3].size, " columns, but there are ", most_keys, " keys");
    }
  }

 private:
  template <class Tensor> TILE_FN static i32 start(const i32* starts, u32 index, const Tensor& of) {
    return lesser(greater(starts[index], 0), static_cast<i32>(of.axes[2].size));
  }
};

}  // namespace tile
