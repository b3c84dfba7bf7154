// The operators' kernels, on packed tensors in the order in which each operator lists them.
#pragma once

#include <tile/tile.hpp>

#include "call.hpp"

namespace tile::profiler {

template <class T> T* operand_at(const operator_call& call, int index) { return static_cast<T*>(call.memory[index]); }

template <bool SubtractsMean, class T, class Out, class Weight> auto norm_kernel(const operator_call& call) {
  const auto& [rows, cols, eps, has_beta, has_residual] = *static_cast<const row_sizes*>(call.sizes);
  row_norm<SubtractsMean, T, Out, Weight> norm{.x = {operand_at<T>(call, 0), rows, cols},
                                               .gamma = operand_at<Weight>(call, 1),
                                               .y = {operand_at<Out>(call, 4), rows, cols},
                                               .eps = eps};
  if (has_beta) norm.beta = operand_at<Weight>(call, 2);
  if (has_residual) {
    norm.residual = {operand_at<T>(call, 3), rows, cols};
    norm.residual_out = {operand_at<T>(call, 5), rows, cols};
  }
  if (quantized_type<Out>) norm.row_scales = operand_at<f32>(call, 6);
  return norm;
}

template <class T, class Out> softmax<T, Out> softmax_kernel(const operator_call& call) {
  const auto& size = *static_cast<const row_sizes*>(call.sizes);
  return {{operand_at<T>(call, 0), size.rows, size.cols}, {operand_at<Out>(call, 1), size.rows, size.cols}};
}

template <class T, int Width> attention<T, Width> attention_kernel(const operator_call& call) {
  const auto& size = *static_cast<const attention_sizes*>(call.sizes);
  return {.q = tensor_of(operand_at<const T>(call, 0), {size.batch, size.heads, size.queries, size.dim}),
          .k = tensor_of(operand_at<const T>(call, 1), {size.batch, size.kv_heads, size.keys, size.dim}),
          .v = tensor_of(operand_at<const T>(call, 2), {size.batch, size.kv_heads, size.keys, size.value_dim}),
          .o = tensor_of(operand_at<T>(call, 3), {size.batch, size.heads, size.queries, size.value_dim}),
          .lse = tensor_of(operand_at<f32>(call, 4), {size.batch, size.heads, size.queries}),
          .scale = size.scale,
          .causal = size.causal,
          .keys_before = size.window};
}

template <class T, class Logit> moe<T, Logit> moe_kernel(const operator_call& call) {
  const auto& [tokens, experts, top_k, width, hidden] = *static_cast<const moe_sizes*>(call.sizes);
  return {.x = {operand_at<T>(call, 0), tokens, width},
          .gate = tensor_of(operand_at<const T>(call, 2), {experts, hidden, width}),
          .up = tensor_of(operand_at<const T>(call, 3), {experts, hidden, width}),
          .down = tensor_of(operand_at<const T>(call, 4), {experts, width, hidden}),
          .y = {operand_at<T>(call, 5), tokens, width},
          .logits = {operand_at<Logit>(call, 1), tokens, experts},
          .top_k = top_k};
}

template <class Kernel> void answer(operator_call& call, const Kernel& kernel) {
  const device gpu(std::any_cast<const device::runtime_type&>(call.runtime));
  if (call.only_measures)
    call.workspace_bytes = workspace_size(gpu, kernel);
  else
    launch(gpu, kernel, default_pipeline{}, {call.workspace, call.workspace_bytes});
}

}  // namespace tile::profiler
