// A mixture of experts: each token's y is the weighted sum, over its experts, of down(silu(gate x) * (up x)).
#pragma once

#include <tile/kernel/expert_sort.hpp>
#include <tile/kernel/several_gemms.hpp>
#include <tile/kernel/topk_softmax.hpp>
#include <tile/pipeline/steps.hpp>

namespace tile {
namespace detail {

// The hidden values of all choices, sorted by expert. The product gathers the tokens itself.
template <class T> struct expert_swiglu {
  static constexpr sizes problem_sizes = sizes::rows_on_device;

  mapped_rows<const T, listed_row<i32>> tokens;
  matrix<const T, col_major> gate, up;
  matrix<T> hidden;
  const i32* counts;
  batch_layout experts;

  constexpr auto feed() const { return two_products(tokens, gate, up); }
  constexpr batch_layout batch() const { return experts; }

  TILE_FN expert_swiglu problem(i64 index, i64 first_row) const {
    expert_swiglu one = *this;
    one.tokens.rows = one.hidden.rows = counts[index];
    one.tokens.row_of.indices += first_row;
    one.hidden.data += first_row * hidden.stride;
    one.gate.data += index * experts.b_stride;
    one.up.data += index * experts.b_stride;
    return one;
  }

  TILE_FN void run(auto& block) const {
    auto sums = block.multiply();
    block.finish(sums,
                 [&](const auto& g, const auto& u, auto place) { place.store(hidden, cast<T>(fast::silu(g) * u)); });
  }
};

struct position_of_choice {
  matrix<const i32> positions;
  i64 choice;

  TILE_FN i64 operator()(i64 token) const { return positions(token, choice); }
};

// Each token gathers its experts' results in the order of its choices, so the sum has the same bits on every run.
template <class T> struct expert_combine {
  static constexpr int at_once = 4;  // results whose loads overlap

  matrix<const T> results;
  matrix<const i32> positions;
  matrix<const f32> weights;
  matrix<T> y;

  constexpr auto feed() const { return tiles<1, 1024, 128, 0>{y.rows, y.cols}; }

  TILE_FN void run(auto& block) const {
    auto sum = block.filled(0.0F);
    for (i64 first = 0; first < positions.cols; first += at_once) {
      decltype(block.load(y)) parts[at_once];
      TILE_UNROLL
      for (int i = 0; i < at_once; ++i)
        if (first + i < positions.cols)
          parts[i] = block.load(mapped_rows<const T, position_of_choice>{results, {positions, first + i}, y.rows});
      TILE_UNROLL
      for (int i = 0; i < at_once; ++i)
        if (first + i < positions.cols)
          sum = sum + parts[i] * where(block.per_row(positions, first + i) >= 0, block.per_row(weights, first + i), 0);
    }
    block.store(y, cast<T>(sum));
  }
};

}  // namespace detail

// Weights are experts x outputs x inputs, as PyTorch's linear layers keep them. y may be x.
template <class T, class Logit = f32, class UpPipeline = default_pipeline, class DownPipeline = UpPipeline> struct moe {
  static_assert(one_of<T, f16, bf16>, "A mixture of experts takes f16 or bf16.");

  matrix<const T> x;            // tokens x width
  tensor<const T, 3> gate, up;  // experts x hidden x width
  tensor<const T, 3> down;      // experts x y's width x hidden
  matrix<T> y;

  // Either the router's logits, of tokens x experts...
  matrix<const Logit> logits{};
  i64 top_k = 0;
  bool renormalize = true;

  // ...or the choices themselves, of tokens x k. One whose id names no expert is dropped, whatever its weight.
  matrix<const i32> ids{};
  matrix<const f32> weights{};

  constexpr steps feed() const { return {}; }

  void check() const {
    check_matrix("x", x);
    check_size("y", y, x.rows, y.cols);
    check_weights("gate", gate, hidden_width(), x.cols);
    check_weights("up", up, hidden_width(), x.cols);
    check_weights("down", down, y.cols, hidden_width());
    if (expert_stride(gate) != expert_stride(up)) throw error("gate and up must have the same stride between experts");
    if (routes()) {
      if (ids.cols != 0 || weights.cols != 0) throw error("give either logits and top_k, or ids and weights");
      check_size("logits", logits, x.rows, experts());
      if (top_k < 1 || top_k > experts()) throw error("top_k is ", top_k, ", not 1 to the ", experts(), " experts");
    } else {
      check_size("ids", ids, x.rows, ids.cols);
      check_size("weights", weights, x.rows, ids.cols);
    }
    expert_sort::check_counts(x.rows, routes() ? top_k : ids.cols, experts());
  }

  template <class Queue> void queue(Queue& queue) const {
    if (y.rows == 0 || y.cols == 0) return;
    if (!routes()) return queue_experts(queue, ids, weights);
    const topk_softmax<Logit> router{logits,
                                     {queue.template scratch<i32>(x.rows * top_k), x.rows, top_k},
                                     {queue.template scratch<f32>(x.rows * top_k), x.rows, top_k},
                                     renormalize};
    queue.launch(router);
    queue_experts(queue, router.ids, router.weights);
  }

 private:
  constexpr i64 experts() const { return gate.axes[0].size; }
  constexpr i64 hidden_width() const { return gate.axes[1].size; }
  constexpr bool routes() const { return top_k != 0 || logits.data != nullptr; }

  static constexpr i64 expert_stride(const tensor<const T, 3>& all) {
    return all.axes[0].size > 1 ? all.axes[0].step.offset : 0;
  }

  static constexpr matrix<const T, col_major> first_expert(const tensor<const T, 3>& all) {
    const i64 inputs = all.axes[2].size;
    return {all.data, inputs, all.axes[1].size, all.axes[1].size > 1 ? all.axes[1].step.offset : inputs};
  }

  void check_weights(std::string_view name, const tensor<const T, 3>& all, i64 outputs, i64 inputs) const {
    check_tensor(name, all, {experts(), outputs, inputs});
    if (experts() > 0) check_matrix(name, first_expert(all));
  }

  template <class Queue>
  void queue_experts(Queue& queue, matrix<const i32> chosen, matrix<const f32> chosen_weights) const {
    const i64 choices = chosen.rows * chosen.cols;
    const auto for_each_choice = [&](i64 cols) {
      const i64 stride = round_up<i64>(cols, cols < 64 ? 8 : 64);  // rows start at cache lines
      return matrix<T>{queue.template scratch<T>(choices * stride), choices, cols, stride};
    };
    const expert_sort sort{chosen, experts(), queue.template scratch<i32>(experts()),
                           queue.template scratch<i32>(choices), queue.template scratch<i32>(choices)};
    const matrix<T> hidden = for_each_choice(hidden_width());
    const matrix<T> results = for_each_choice(y.cols);

    queue.launch(sort);
    if (experts() > 0) {
      queue.template launch<UpPipeline>(detail::expert_swiglu<T>{rows_at(x, sort.sorted_tokens, choices),
                                                                 first_expert(gate),
                                                                 first_expert(up),
                                                                 hidden,
                                                                 sort.counts,
                                                                 {experts(), 0, expert_stride(gate)}});
      queue.template launch<DownPipeline>(
          grouped_gemm<T>{{hidden, first_expert(down), results}, sort.counts, experts(), expert_stride(down)});
    }
    queue.launch(detail::expert_combine<T>{results, {sort.positions, chosen.rows, chosen.cols}, chosen_weights, y});
  }
};

}  // namespace tile
