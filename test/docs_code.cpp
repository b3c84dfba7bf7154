// Compiles the code of the README and the docs, each block among the names that it takes for granted.
#include <fstream>
#include <iostream>
#include <sweep/expectations.hpp>
#include <tile/debug.hpp>
#include <tile/op/capability.hpp>
#include <tile/op/sparse.hpp>
#include <tile/tile.hpp>
#include <tile/tuning.hpp>
#include <tile/wmma.hpp>

// clang-format off
// NOLINTBEGIN
#include <docs/README_1.inc>
#include <docs/attention_2.inc>
#include <docs/debugging_1.inc>
#include <docs/distributions_1.inc>
#include <docs/distributions_2.inc>
#include <docs/distributions_3.inc>
#include <docs/fragments_1.inc>
#include <docs/pipelines_2.inc>
#include <docs/rows_3.inc>
#include <docs/tutorial_5.inc>
#include <docs/tuning_3.inc>

extern const device gpu;
extern f16 *a, *b;
extern f32* d;
extern bf16 *q, *keys, *values, *out;
extern int m, n, k, batch, heads, tokens;
extern gemm<f16> kernel, problem;
extern matrix<f16> a_matrix, b_matrix;
extern std::ofstream file;

// Lambdas are type-checked and their templates instantiated, but no code is made for them.
void compile_only() {
  [] {
#include <docs/attention_1.inc>
  };
  [] {
#include <docs/debugging_2.inc>
#include <docs/debugging_3.inc>
  };
  [](shared_layout layout_in_lds, distribution distribution_read) {
#include <docs/distributions_4.inc>
  };
  [] {
#include <docs/fragments_2.inc>
  };
  [](bf16* a, bf16* b, bf16* d) {
#include <docs/gemm_1.inc>
#include <docs/gemm_2.inc>
  };
  [] {
#include <docs/instructions_1.inc>
#include <docs/instructions_2.inc>
  };
  [](register_tile<gfx942, f16, gfx942::mma<f16, f16, f32, 16, 16, 32, arch::sparse_flags>::b_layout> b, vector<f32, 4> c) {
#include <docs/instructions_3.inc>
  };
  [](bf16* x, bf16* gate, bf16* up, bf16* down, bf16* y, f32* logits, int width, int hidden, int experts) {
#include <docs/moe_1.inc>
  };
  [] {
#include <docs/numbers_1.inc>
  };
  [] {
#include <docs/pipelines_1.inc>
#include <docs/pipelines_3.inc>
    using pipeline = one_wave;
#include <docs/pipelines_4.inc>
  };
  [](bf16* x, bf16* gamma, bf16* y) {
#include <docs/rows_1.inc>
  };
  [](matrix<bf16> x, bf16* gamma, matrix<e4m3> y, matrix<bf16> r, f32* scales) {
#include <docs/rows_2.inc>
  };
  [] {
#include <docs/tiles_1.inc>
  };
  [] {
#include <docs/tuning_1.inc>
#include <docs/tuning_2.inc>
  };
}
// NOLINTEND
// clang-format on
