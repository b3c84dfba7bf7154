// How the threads of a block share the copy of an operand's tile from global memory to LDS.
#pragma once

#include <arch/core/shared_layout.hpp>
#include <tile/core/matrix.hpp>

namespace tile {

// The tile is rows x k, and LDS holds it with k contiguous. If global memory does too, each lane moves runs of k.
// If not, it loads a few runs of rows, and transposes that patch in its registers.
struct coalesced_copy {
  using pool = small_list<digit, 20>;

  static constexpr distribution distribute(int rows, int k, order storage, int element_bits, int wave_size, int waves) {
    const int widest = 8 * max_access_bytes / element_bits;
    const int word = greater(32 / element_bits, 1);
    const int share = binary_factor(rows * k) / (wave_size * binary_factor(waves));
    pool down;
    pool along;
    pool threads;
    down.append(stepping(rows, {1, 0}));
    along.append(stepping(k, {0, 1}));
    const auto take = [](pool& from, int count, auto& into) {
      for (; count > 1 && from.size > 0 && from[0].radix == 2; count /= 2) into.push(from.take(0));
    };

    distribution layout;
    if (storage == row_major) {
      take(along, lesser(widest, greater(share, word)), layout.registers);
      take(along, k, threads);
    } else {
      const int row_run = greater(share >= 2 * word * widest ? widest : widest / 2, word);
      const int k_run = lesser(widest, greater(share / row_run, word));
      take(down, row_run, layout.registers);
      take(along, k_run, layout.registers);
      // Eight lanes read a cache line. The next ones fill up the 16 bytes of LDS that a swizzle keeps together.
      take(down, 8, threads);
      take(along, widest / k_run, threads);
    }
    take(down, rows, threads);
    take(along, k, threads);

    // A tile with too few elements for all threads is copied more than once.
    const auto fill = [&](digits& index, int count) {
      for (const digit& d : stepping(count, {})) {
        pool& left = d.radix == 2 ? threads : down;
        index.push(left.size > 0 && left[0].radix == d.radix ? left.take(0) : d);
      }
    };
    fill(layout.lanes, wave_size);
    fill(layout.waves, waves);
    layout.registers.append(threads);
    layout.registers.append(down);
    return layout;
  }
};

}  // namespace tile
