// Both operands of a block, in the terms that schedules are written in.
#pragma once

#include <tile/pipeline/staged/operand_stream.hpp>

namespace tile {

// Where the number of waves that share a piece is known only at run time, they take turns at fetching it.
struct turn {
  u32 wait = 0;
  u32 period = 1;

  TILE_FN bool next() {
    const bool mine = wait == 0;
    wait = (mine ? period : wait) - 1;
    return mine;
  }
};

// The LDS side. A step is in one of the numbered buffers, and is multiplied in slices.
template <class Mma, class Left, class Right> struct staged_buffers {
  using target_type = typename Mma::result::target_type;
  static constexpr int slices = Mma::slices;

  struct slice {
    typename Left::slice_type a;
    typename Right::slice_type b;
  };

  // A step on its way through registers.
  struct fetched_step {
    typename Left::step a;
    typename Right::step b;
    bool a_is_mine = true;
    bool b_is_mine = true;

    TILE_FN void wait() const {
      target_type::wait_for(b.values.words[b.values.word_count - 1]);
      target_type::keep_order();
    }
  };

  struct read_step {
    slice parts[slices];

    template <class Multiply> TILE_FN void multiply_with(Multiply& multiply) const {
      TILE_UNROLL
      for (const slice& part : parts) TILE_INLINE_CALL
        multiply(part.a, part.b);
    }
  };

  u32 a_address;
  u32 b_address;

  TILE_FN u32 a_in(int buffer) const { return a_address + buffer * Left::buffer_bytes; }
  TILE_FN u32 b_in(int buffer) const { return b_address + buffer * Right::buffer_bytes; }

  TILE_FN void write(int buffer, const fetched_step& fetched, call_site site = {}) const {
    TILE_TRACE(site);
    if (fetched.a_is_mine) Left::write(a_in(buffer), fetched.a);
    if (fetched.b_is_mine) Right::write(b_in(buffer), fetched.b);
  }

  TILE_FN slice read(int buffer, int part, call_site site = {}) const {
    TILE_TRACE(site);
    return {Left::read(a_in(buffer), part), Right::read(b_in(buffer), part)};
  }

  TILE_FN read_step read_all(int buffer, call_site site = {}) const {
    TILE_TRACE(site);
    read_step all;
    TILE_UNROLL
    for (int part = 0; part < slices; ++part) all.parts[part] = read(buffer, part);
    return all;
  }

  // Reads each slice one ahead of its multiply, given the first.
  template <class Multiply> TILE_FN void multiply_from(int buffer, slice current, Multiply& multiply) const {
    TILE_UNROLL
    for (int part = 1; part <= slices; ++part) {
      const slice next = part < slices ? read(buffer, part) : current;
      TILE_INLINE_CALL multiply(current.a, current.b);
      current = next;
      if constexpr (slices > 1 && !has_room_for_two_slices) read_as_registers_free_up(part);
    }
  }

  // For pipelines that have no LDS.
  TILE_FN static read_step slices_of(const fetched_step& fetched) {
    read_step all;
    TILE_UNROLL
    for (int part = 0; part < slices; ++part)
      all.parts[part] = {Left::slice_of(fetched.a, part), Right::slice_of(fetched.b, part)};
    return all;
  }

 private:
  static constexpr bool has_room_for_two_slices = sizeof(slice) < 256;

  // Left alone, the compiler reads the next slice first and spills.
  TILE_FN static void read_as_registers_free_up(int next_part) {
    using enum instruction_kind;
    constexpr int reads = Left::reads + Right::reads;
    constexpr int half = Mma::repeats_m * Mma::repeats_n * Mma::repeats_k / 2;
    if (next_part == 1) target_type::template place_next<lds_read, reads>();
    if (next_part == slices) return;
    target_type::template place_next<matrix, half>();
    TILE_UNROLL
    for (int i = 0; i < half; ++i) {
      target_type::template place_next<matrix, 1>();
      target_type::template place_next<lds_read, ceil_div(reads, greater(half, 1))>();
    }
  }
};

// Adds the global side, which hands out one step after another.
template <class Mma, class Left, class Right> struct staged_operands : staged_buffers<Mma, Left, Right> {
  using left_stream = Left;
  using right_stream = Right;
  static constexpr int loads = Left::loads + Right::loads;
  static constexpr int matrix_instructions = Mma::repeats_m * Mma::repeats_n * Mma::repeats_k * Mma::slices;

  typename Left::reader a;
  typename Right::reader b;
  turn a_turn;
  turn b_turn;
  int waves;

  TILE_FN typename staged_operands::fetched_step fetch(bool live, call_site site = {}) {
    TILE_TRACE(site);
    const bool a_is_mine = a_turn.next();
    const bool b_is_mine = b_turn.next();
    return {Left::fetch(a, live && a_is_mine), Right::fetch(b, live && b_is_mine), a_is_mine, b_is_mine};
  }

  // Waits count copies, so every wave makes all of them, whoever's turn it is.
  TILE_FN void start_copy(int buffer, bool live, call_site site = {}) {
    TILE_TRACE(site);
    Left::start_copy(a, this->a_in(buffer), live);
    Right::start_copy(b, this->b_in(buffer), live);
    staged_operands::target_type::commit_copies();
  }

  template <int InFlight> TILE_FN static void wait_for_copies(call_site site = {}) {
    TILE_TRACE(site);
    staged_operands::target_type::template wait_for_copies<InFlight, loads>();
  }
};

}  // namespace tile
