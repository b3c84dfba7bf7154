// Where the matrix instructions keep their operands, by the formulas of AMD's ISA guides and never by the library's
// layouts: a wrong layout would otherwise agree with itself.
//
// A lane holds part of row `lane % size` of A, and of that column of B and D. k_of and row_of say which part is in its
// element e. `count` is the number of k that a lane covers, and `bits` the width of an element.
#pragma once

#include <arch/core/integers.hpp>

namespace tile::emu {

template <int Size, int K, int Lanes, int Blocks = 1> struct matrix_rule {
  static constexpr int size = Size, k = K, lanes = Lanes, blocks = Blocks;
  static constexpr bool is_scaled = false;
  static constexpr bool needs_copies = false;  // whether the lanes that are not read must repeat those that are

  // The lanes that are read of an operand with `total_bits` in all.
  static constexpr int lanes_read(int /*total_bits*/) { return Lanes; }
  static constexpr int input_block(int lane) { return lane / Size % Blocks; }
  static constexpr int output_block(int /*lane*/, int /*e*/) { return 0; }
};

template <int Size, int K, int Blocks = 1> struct mfma_rule : matrix_rule<Size, K, 64, Blocks> {
  // Only gfx950's fp8 has more than 128 bits in a lane. Its second 128 are in the second half of K.
  static constexpr int k_of(int lane, int e, int count, int bits) {
    const int run = lesser(count, 128 / bits);
    return e / run * (K / 2) + lane / (Size * Blocks) * run + e % run;
  }
  static constexpr int row_of(int lane, int e) {
    if (Size == 4) return e;
    return Size == 16 ? 4 * (lane / 16) + e % 4 : 8 * (e % 16 / 4) + 4 * (lane / 32) + e % 4;
  }
  static constexpr int output_block(int lane, int e) { return Size == 4 ? lane / 4 : e / (Size * Size / 64); }
};

template <int Size, int K> struct mfma_scale_rule : mfma_rule<Size, K> {
  static constexpr bool is_scaled = true;
};

template <int Size, int Blocks> struct mfma_f64_rule : mfma_rule<Size, 4, Blocks> {
  static constexpr int row_of(int lane, int e) { return 4 * e + lane / 16; }
  static constexpr int output_block(int lane, int /*e*/) { return lane / Size % Blocks; }
};

template <int K, int Lanes> struct wmma_gfx11_rule : matrix_rule<16, K, Lanes> {
  static constexpr bool needs_copies = true;
  static constexpr int lanes_read(int /*total_bits*/) { return 16; }
  static constexpr int k_of(int /*lane*/, int e, int /*count*/, int /*bits*/) { return e; }
  static constexpr int row_of(int lane, int e) { return Lanes / 16 * e + lane / 16; }
};

template <int K, int Lanes> struct wmma_gfx12_rule : matrix_rule<16, K, Lanes> {
  static constexpr int lanes_read(int total_bits) { return lesser(Lanes, total_bits / 32); }
  static constexpr int k_of(int lane, int e, int count, int bits) {
    const int quarter = K / 4;
    const int in_wave32 = e + lane / 32 * count;
    return bits == 16 ? in_wave32 / quarter * (K / 2) + lane / 16 % 2 * quarter + e % quarter
                      : lane / 16 % 2 * (K / 2) + in_wave32;
  }
  static constexpr int row_of(int lane, int e) { return e + 8 * (lane / 16 % 2) + 4 * (lane / 32); }
};

template <int K> struct wmma_gfx1250_rule : matrix_rule<16, K, 32> {
  static constexpr int k_of(int lane, int e, int /*count*/, int /*bits*/) {
    return 16 * (e / 8) + 8 * (lane / 16) + e % 8;
  }
  static constexpr int row_of(int lane, int e) { return e + 8 * (lane / 16); }
};

}  // namespace tile::emu
