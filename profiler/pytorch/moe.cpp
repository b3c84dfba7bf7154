#include "queue.hpp"

using namespace tile;

// Each expert's gate is followed by its up.
extern "C" int tile_moe(const bf16* x, const f32* logits, const bf16* gate_up, const bf16* down, i64 k, bf16* y,
                        i64 tokens, i64 experts, i64 width, i64 hidden, void* stream, void* scratch,
                        std::size_t scratch_bytes) {
  const auto half = [&](i64 index) {
    return tensor_of(gate_up + index * hidden * width, {experts, hidden, width}, {2 * hidden * width, width, 1});
  };
  const moe<bf16> layer{.x = {x, tokens, width},
                        .gate = half(0),
                        .up = half(1),
                        .down = tensor_of(down, {experts, width, hidden}),
                        .y = {y, tokens, width},
                        .logits = {logits, tokens, experts},
                        .top_k = k};
  return queue(layer, stream, scratch, scratch_bytes);
}
