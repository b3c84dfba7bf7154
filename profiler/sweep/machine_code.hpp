// What a kernel's listing tells: clang's assembly for AMD, or cuobjdump's for NVIDIA.
#pragma once

#include <arch/core/numbers.hpp>
#include <string>

namespace tile::profiler {

// What one wave issues in one trip.
struct instruction_mix {
  int matrix = 0, vector = 0, scalar = 0, lds = 0, global = 0, scratch = 0, sync = 0;
  f64 flop = 0;                         // of the matrix instructions
  int lds_bytes = 0, global_bytes = 0;  // of one lane

  int total() const { return matrix + vector + scalar + lds + global + scratch + sync; }
};

struct machine_code {
  int registers = 0;  // vector and accumulator
  int scratch_bytes = 0;
  int waves_per_simd = 0;  // as the registers allow
  instruction_mix loop{};
};

// The main loop is the innermost one with the most arithmetic in a trip, and the kernel is the one that has it.
// In a kernel with no matrix instruction, the multiply-adds count as such.
machine_code read_listing(const std::string& listing, int wave_size);

}  // namespace tile::profiler
