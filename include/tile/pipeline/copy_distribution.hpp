// How threads share the copy of a piece of an operand from global memory.
#pragma once

#include <arch/core/shared_layout.hpp>

namespace tile {

enum class copy_style {
  along_k,                  // k is contiguous, and lanes move runs of it
  along_rows,               // rows are contiguous, and stay so in LDS
  transposed_in_registers,  // rows are contiguous; a lane loads a few runs of them and writes runs of k
  transposed_by_load,       // rows are contiguous; the load instruction transposes among eight lanes
};

struct copy_request {
  copy_style style{};
  int element_bits = 0;
  int wave_size = 0;
  int run_bytes = 0;  // what each lane must move at a time; 0 leaves it open
};

// Deals the elements of rows x k to `waves` waves, so that neighbouring lanes read neighbouring memory.
constexpr distribution coalesced_copy(int rows, int k, int waves, copy_request request) {
  if (request.style == copy_style::along_rows) {
    request.style = copy_style::along_k;
    return transposed(coalesced_copy(k, rows, waves, request));  // NOLINT(readability-suspicious-call-argument)
  }
  const int widest = 8 * max_access_bytes / request.element_bits;
  const int word = greater(32 / request.element_bits, 1);
  const int share = binary_factor(rows * k) / (request.wave_size * binary_factor(waves));

  using pool = small_list<digit, 20>;
  pool down = stepping<pool>(rows, {1, 0});
  pool along = stepping<pool>(k, {0, 1});
  pool threads;
  const auto take = [](pool& from, int count, auto& into) {
    for (; count > 1 && from.size > 0 && from[0].radix == 2; count /= 2) into.push(from.take(0));
  };

  distribution layout;
  if (request.style == copy_style::along_k) {
    const int fixed_run = 8 * request.run_bytes / request.element_bits;
    take(along, fixed_run > 0 ? fixed_run : lesser(widest, greater(share, word)), layout.registers);
    take(along, k, threads);
  } else if (request.style == copy_style::transposed_by_load) {
    take(along, 8, layout.registers);
    take(down, request.wave_size, threads);
    take(along, widest / 8, threads);
  } else {
    const int row_run = greater(share >= greater(4, word) * widest ? widest : widest / 2, word);
    const int k_run = lesser(widest, greater(share / row_run, word));
    take(down, row_run, layout.registers);
    take(along, k_run, layout.registers);
    // Eight lanes read a cache line. The next ones fill up the 16 bytes of LDS that a swizzle keeps together.
    take(down, 8, threads);
    take(along, widest / k_run, threads);
  }
  take(down, rows, threads);
  take(along, k, threads);
  down.append(along);  // what is left of both is their odd factors

  // A piece with too few elements for all threads is copied more than once.
  const auto fill = [&](digits& index, int count) {
    for (const digit& d : stepping(count, {})) {
      pool& left = d.radix == 2 ? threads : down;
      index.push(left.size > 0 && left[0].radix == d.radix ? left.take(0) : d);
    }
  };
  fill(layout.lanes, request.wave_size);
  fill(layout.waves, waves);
  layout.registers.append(threads);
  layout.registers.append(down);
  return layout;
}

}  // namespace tile
