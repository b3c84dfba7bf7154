// What the profiler passes to an operator's kernel, which is compiled on demand.
#pragma once

#include <any>
#include <arch/core/numbers.hpp>
#include <span>

namespace tile::profiler {

struct row_sizes {
  i64 rows = 256, cols = 4096;
  f32 eps = 1e-5F;
  bool has_beta = false;
  bool has_residual = false;
};

struct attention_sizes {
  i64 batch = 1, heads = 2, queries = 256, dim = 64;
  i64 kv_heads = -1, keys = -1, value_dim = -1;  // by default those of the queries
  i64 window = -1;
  bool causal = false;
  f32 scale = 0;  // by default 1 / sqrt(dim)
};

struct moe_sizes {
  i64 tokens = 64, experts = 8, top_k = 2, width = 256, hidden = 512;
};

struct operator_call {
  std::any runtime;
  const void* sizes;  // the operator's own struct
  std::span<void* const> memory{};
  void* workspace = nullptr;
  std::size_t workspace_bytes = 0;
  bool only_measures = true;  // sets workspace_bytes, and launches nothing
};

}  // namespace tile::profiler
