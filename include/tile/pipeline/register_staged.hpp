#pragma once

#include <tile/pipeline/staged_pipeline.hpp>

namespace tile {

// While one LDS buffer is multiplied, the next step goes from registers into the other, and the step after that is
// fetched. That takes one barrier a step.
struct double_buffered {
  static constexpr int buffers = 2;

  template <class Operands, class Multiply> TILE_FN static void run(Operands operands, int steps, Multiply& multiply) {
    Operands::write(0, operands.fetch(true));
    auto fetched = operands.fetch(steps > 1);
    // Unrolled over the buffers, so that their addresses are immediates.
    for (;;) {
      TILE_UNROLL
      for (int buffer = 0; buffer < buffers; ++buffer) {
        Operands::target_type::sync_block();
        Operands::write(1 - buffer, fetched);
        fetched = operands.fetch(steps > 2);
        Operands::multiply_step(buffer, multiply);
        if (--steps == 0) return;
      }
    }
  }
};

template <tile_shape Shape, class Policies = default_policies>
using register_staged = staged_pipeline<shape_constant<Shape>, double_buffered, Policies>;

}  // namespace tile
