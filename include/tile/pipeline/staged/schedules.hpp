// Main loops. Each is handed its first step in registers, fetches the rest, and states what it needs:
//   path           how operands travel
//   buffers        in LDS
//   fetched_steps  held in registers on their way from global memory
//   read_steps     held in registers after LDS; 0 means a slice at a time
//   may_add_a_step if it is there, a fetch past the last step must give zeros
// The loops are unrolled over their buffers, so that LDS addresses are immediates.
#pragma once

#include <arch/core/target.hpp>
#include <tile/pipeline/pipeline_config.hpp>

namespace tile {

// No LDS and no barrier: each wave loads what it multiplies, Depth steps ahead.
template <int Depth> struct unbuffered_schedule : stock_schedule<pipeline_kind::no_lds, 0, Depth> {
  template <class Operands, class Multiply>
  TILE_FN static void run(Operands operands, const typename Operands::fetched_step& first, int steps,
                          Multiply& multiply) {
    typename Operands::fetched_step fetched[Depth + 1]{first};
    TILE_UNROLL
    for (int i = 1; i < Depth; ++i) fetched[i] = operands.fetch(steps > i);
    for (;;) {
      TILE_UNROLL
      for (int i = 0; i <= Depth; ++i) {
        fetched[(i + Depth) % (Depth + 1)] = operands.fetch(steps > Depth);
        Operands::target_type::keep_order();
        Operands::slices_of(fetched[i]).multiply_with(multiply);
        if (--steps == 0) return;
      }
    }
  }
};

// Depth steps are on their way through registers. With two buffers, one is written while the other is multiplied, which
// saves the second barrier of each step.
template <int Buffers, int Depth>
struct prefetch_schedule : stock_schedule<pipeline_kind::register_staged, Buffers, Depth> {
  template <class Operands, class Multiply>
  TILE_FN static void run(Operands operands, const typename Operands::fetched_step& first, int steps,
                          Multiply& multiply) {
    using target = typename Operands::target_type;
    constexpr int written_ahead = Buffers - 1;
    typename Operands::fetched_step fetched[Depth]{first};
    TILE_UNROLL
    for (int i = 1 - written_ahead; i < Depth; ++i) fetched[i] = operands.fetch(steps > written_ahead + i);
    if constexpr (written_ahead == 1) operands.write(0, first);

    for (;;) {
      TILE_UNROLL
      for (int i = 0; i < (Depth % Buffers == 0 ? Depth : Depth * Buffers); ++i) {
        target::sync_block();
        fetched[i % Depth].wait();
        operands.write((i + written_ahead) % Buffers, fetched[i % Depth]);
        fetched[i % Depth] = operands.fetch(steps > written_ahead + Depth);
        target::keep_order();  // or the compiler sinks the loads to save registers
        if constexpr (Buffers == 1) target::sync_block();
        operands.multiply_from(i % Buffers, operands.read(i % Buffers, 0), multiply);
        target::keep_order();
        if (--steps == 0) return;
      }
    }
  }
};

// For one wave on each SIMD, which has to hide its own latencies: while a step is multiplied, the next is read from
// LDS, the one after is written there and a fourth is fetched, all spread evenly among the matrix instructions.
struct interleaved_schedule : stock_schedule<pipeline_kind::interleaved> {
  static constexpr bool may_add_a_step = true;

  template <class Operands, class Multiply>
  TILE_FN static void run(Operands operands, const typename Operands::fetched_step& first, int steps,
                          Multiply& multiply) {
    using target = typename Operands::target_type;
    const auto second = operands.fetch(steps > 1);
    operands.write(0, first);
    auto fetched = operands.fetch(steps > 2);
    operands.write(1, second);
    target::sync_block();
    auto current = operands.read_all(0);

    // An odd count ends with a step of zeros: given a way out between the two, clang moves the accumulators about.
    do {
      TILE_UNROLL
      for (int buffer = 0; buffer < buffers; ++buffer) {
        target::sync_block();
        const auto next = operands.read_all(1 - buffer);
        operands.write(buffer, fetched);
        fetched = operands.fetch(steps > 3 + buffer);
        current.multiply_with(multiply);
        current = next;
        spread<Operands>();
        target::keep_order();
      }
      steps -= buffers;
    } while (steps > 0);
  }

 private:
  template <class Operands> TILE_FN static void spread() {
    using target = typename Operands::target_type;
    using enum instruction_kind;
    constexpr int reads = Operands::slices * (Operands::left_stream::reads + Operands::right_stream::reads);
    constexpr int writes = Operands::left_stream::writes + Operands::right_stream::writes;
    // The spare slots leave the last write time to finish before the barrier.
    constexpr int gap = Operands::matrix_instructions / (reads + 2 * Operands::loads + 4);
    TILE_UNROLL
    for (int i = 0; i < reads; ++i) {
      target::template place_next<lds_read, 1>();
      target::template place_next<matrix, gap>();
    }
    TILE_UNROLL
    for (int i = 0; i < Operands::loads; ++i) {
      target::template place_next<lds_write, ceil_div(writes, Operands::loads)>();
      target::template place_next<matrix, gap>();
      target::template place_next<global_load, 1>();
      target::template place_next<matrix, gap>();
    }
  }
};

// Copies go straight to LDS, Stages - 1 steps ahead.
template <int Stages> struct async_schedule : stock_schedule<pipeline_kind::async_copy, Stages> {
  template <class Operands, class Multiply>
  TILE_FN static void run(Operands operands, const typename Operands::fetched_step& first, int steps,
                          Multiply& multiply) {
    using target = typename Operands::target_type;
    TILE_UNROLL
    for (int buffer = 1; buffer < Stages - 1; ++buffer) operands.start_copy(buffer, steps > buffer);
    operands.write(0, first);
    for (;;) {
      TILE_UNROLL
      for (int buffer = 0; buffer < Stages; ++buffer) {
        Operands::template wait_for_copies<Stages - 2>();
        target::meet_block();
        const auto slice = operands.read(buffer, 0);
        operands.start_copy((buffer + Stages - 1) % Stages, steps > Stages - 1);
        target::keep_order();
        operands.multiply_from(buffer, slice, multiply);
        target::keep_order();
        if (--steps == 0) return Operands::template wait_for_copies<0>();
      }
    }
  }
};

// For two waves on each SIMD. Half of the waves take one extra barrier first, so that from then on one wave of each
// SIMD multiplies while the other moves data. The schedule is HipKittens', and the fastest they measured on CDNA.
template <operand_path Path, int Buffers>
struct ping_pong_schedule
    : stock_schedule<Path == operand_path::straight_to_lds ? pipeline_kind::async_ping_pong : pipeline_kind::ping_pong,
                     Buffers> {
  static constexpr bool is_async = Path == operand_path::straight_to_lds;
  static_assert(is_async || Buffers == 2, "Ping-pong takes two buffers through registers.");

  template <class Operands, class Multiply>
  TILE_FN static void run(Operands operands, const typename Operands::fetched_step& first, int steps,
                          Multiply& multiply) {
    using target = typename Operands::target_type;
    // Waves go to the four SIMDs in turn, so the halves pair up.
    const bool is_late = target::uniform(wave_index<target>()) >= static_cast<u32>(operands.waves) / 2;
    [[maybe_unused]] typename Operands::fetched_step fetched;
    if constexpr (is_async) {
      TILE_UNROLL
      for (int buffer = 1; buffer < Buffers - 1; ++buffer) operands.start_copy(buffer, steps > buffer);
    } else {
      fetched = operands.fetch(steps > 1);
    }
    operands.write(0, first);
    publish<Operands>();
    if (is_late) target::meet_block();

    do {
      TILE_UNROLL
      for (int buffer = 0; buffer < Buffers; ++buffer) {
        const auto current = operands.read_all(buffer);
        if constexpr (is_async) {
          operands.start_copy((buffer + Buffers - 1) % Buffers, steps > Buffers - 1);
        } else {
          target::keep_order();
          fetched.wait();
          operands.write(1 - buffer, fetched);
          fetched = operands.fetch(steps > 2);
        }
        publish<Operands>();

        target::template set_priority<1>();
        current.multiply_with(multiply);
        target::template set_priority<0>();
        target::keep_order();
        target::meet_block();
        target::keep_order();
        if (--steps == 0) break;
      }
    } while (steps > 0);
    if (!is_late) target::meet_block();
    if constexpr (is_async) Operands::template wait_for_copies<0>();
  }

 private:
  // Ends a turn at moving data: this wave's part of the next step is in LDS, and its reads are done.
  template <class Operands> TILE_FN static void publish() {
    using target = typename Operands::target_type;
    target::keep_order();
    if constexpr (is_async) {
      Operands::template wait_for_copies<Buffers - 2>();
      target::meet_block();
    } else {
      target::sync_block();
    }
    target::keep_order();
  }
};

}  // namespace tile
