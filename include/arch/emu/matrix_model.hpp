// Computes one matrix instruction for a whole wave, from the registers of its lanes.
#pragma once

#include <arch/core/vector.hpp>
#include <arch/emu/checked_memory.hpp>
#include <arch/emu/matrix_rules.hpp>
#include <cmath>
#include <cstring>

namespace tile::emu {

// A lane's registers of A or B, and how the instruction reads them. Sum is the type that it adds up in.
template <class Sum> struct matrix_input {
  const u32* words;
  void (*decode)(const u32* words, Sum* values);
  Sum scale = 1;
};

// gfx90a flushes the subnormal inputs and results of its 16-bit instructions.
inline bool flushes_halves() { return workgroup::active().shape().family == arch::family::cdna2; }
inline f32 flushed(f32 value, f32 smallest) { return std::abs(value) < smallest ? 0 : value; }

// The most values of A or B that any instruction takes from a lane.
inline constexpr int max_inputs = 32;

template <class T, int Words, class Sum> void decode(const u32* words, Sum* values) {
  constexpr int count = lesser(32 * Words / bits_of<T>, max_inputs);
  const auto registers = vector<T, count>::read(words);
  for (int e = 0; e < count; ++e) values[e] = number_cast<Sum>(registers[e]);
  if constexpr (one_of<T, f16, bf16>) {
    if (!flushes_halves()) return;
    for (int e = 0; e < count; ++e) values[e] = flushed(values[e], one_of<T, f16> ? 0x1p-14F : 0x1p-126F);
  }
}

// gfx11's lanes hold k in order, for row `lane % 16` of A or that column of B.
[[noreturn, gnu::cold]] inline void report_difference(const u32* words, const u32* original, int bits, int lane,
                                                      bool is_a) {
  int word = 0;
  while (words[word] == original[word]) ++word;
  const int k = (32 * word + std::countr_zero(words[word] ^ original[word])) / bits;
  workgroup::fail(fault_kind::not_duplicated,
                  formatted("holds another %s than lane %d: gfx11's WMMA wants the same in each group of 16 lanes",
                            is_a ? "A" : "B", lane % 16),
                  is_a ? coord{lane % 16, k} : coord{k, lane % 16}, lane);
}

// ABits and BBits are the widths of an element.
template <class Rule, class Sum, int ABits, int BBits = ABits, bool Sparse = false> class matrix_model {
  static constexpr int size = Rule::size, depth = Rule::k, blocks = Rule::blocks;

 public:
  static constexpr int outputs = blocks * size * size / Rule::lanes;

  struct operands {
    matrix_input<Sum> a, b;
    u32 positions;  // of a sparse A's values within their groups of four
    Sum c[outputs];
  };

  // Replaces c with the result.
  static void issue(operands& mine) {
    if (workgroup::active().shape().wave_size != Rule::lanes)
      workgroup::fail(fault_kind::unsupported, "issues a matrix instruction of another wave size");
    workgroup::active().meet("matrix instruction", &multiply, &mine);
  }

 private:
  using wave = std::span<void* const>;
  static operands& lane(wave lanes, int l) { return *static_cast<operands*>(lanes[l]); }

  // Calls put(block, line, k, value) for each value of one operand.
  template <matrix_input<Sum> operands::* Input, int Bits, bool Compressed, class Put>
  static void gather(wave lanes, Put put) {
    constexpr int stored = blocks * size * depth / (Compressed ? 2 : 1);
    constexpr int read = Rule::lanes_read(stored * Bits);
    constexpr int count = stored / read;
    for (int l = 0; l < read; ++l) {
      const matrix_input<Sum>& input = lane(lanes, l).*Input;
      Sum values[max_inputs];
      input.decode(input.words, values);
      for (int e = 0; e < count; ++e) {
        const int covered = Compressed ? 4 * (e / 2) + ((lane(lanes, l).positions >> (2 * e)) & 3) : e;
        const int k = Rule::k_of(l, covered, Compressed ? 2 * count : count, Bits);
        // The scale of each 32 k is in the next group of lanes.
        if constexpr (Rule::is_scaled) values[e] *= (lane(lanes, l % size + k / 32 * size).*Input).scale;
        put(Rule::input_block(l), l % size, k, values[e]);
      }
    }
    for (int l = read; Rule::needs_copies && l < Rule::lanes; ++l)
      if (std::memcmp((lane(lanes, l).*Input).words, (lane(lanes, l % read).*Input).words, count * Bits / 8) != 0)
        report_difference((lane(lanes, l).*Input).words, (lane(lanes, l % read).*Input).words, Bits, l,
                          Input == &operands::a);
  }

  static void multiply(wave lanes) {
    if (tally* const counting = workgroup::active().counting()) counting->add_matrix_instruction();
    checked_memory::active().note_progress();
    Sum a[blocks][size][depth];
    Sum b[blocks][depth][size];
    Sum d[blocks][size][size];
    if constexpr (Sparse) std::memset(a, 0, sizeof a);
    const auto result = [&](int l, int e) -> Sum& { return d[Rule::output_block(l, e)][Rule::row_of(l, e)][l % size]; };
    gather<&operands::a, ABits, Sparse>(lanes, [&](int block, int m, int k, Sum value) { a[block][m][k] = value; });
    gather<&operands::b, BBits, false>(lanes, [&](int block, int n, int k, Sum value) { b[block][k][n] = value; });
    for (int l = 0; l < Rule::lanes; ++l)
      for (int e = 0; e < outputs; ++e) result(l, e) = lane(lanes, l).c[e];

    for (int block = 0; block < blocks; ++block)
      for (int m = 0; m < size; ++m)
        for (int k = 0; k < depth; ++k)
          for (int n = 0; n < size; ++n) d[block][m][n] += a[block][m][k] * b[block][k][n];

    for (int l = 0; l < Rule::lanes; ++l)
      for (int e = 0; e < outputs; ++e) lane(lanes, l).c[e] = result(l, e);
  }
};

// How an instruction keeps C and D: as values of T, every Spacing-th from `first` on.
template <class T, int Spacing = 1> struct accumulator_format {
  int first = 0;
  bool clamp = false;
  bool flush = false;

  template <class Model, class Registers>
  Registers accumulate(typename Model::operands&& mine, const Registers& c) const {
    auto values = bit_cast<vector<T, Model::outputs * Spacing>>(c);
    using sum = std::remove_extent_t<decltype(mine.c)>;
    for (int e = 0; e < Model::outputs; ++e) mine.c[e] = number_cast<sum>(values[Spacing * e + first]);
    Model::issue(mine);
    for (int e = 0; e < Model::outputs; ++e) values.set(Spacing * e + first, number_cast<T>(limited(mine.c[e])));
    return bit_cast<Registers>(values);
  }

 private:
  i64 limited(i64 sum) const { return clamp ? greater<i64>(lesser<i64>(sum, INT32_MAX), INT32_MIN) : sum; }
  f32 limited(f32 sum) const { return flush ? flushed(sum, 0x1p-126F) : sum; }
  static f64 limited(f64 sum) { return sum; }
};

}  // namespace tile::emu
