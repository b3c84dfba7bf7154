// The product that stands for each target in estimates and rooflines, with its maker's peak figures.
#pragma once

#include <arch/core/numbers.hpp>
#include <string_view>

namespace tile::profiler {

// A unit has four SIMDs: a CU on CDNA, a WGP on RDNA, an SM on NVIDIA.
struct machine {
  std::string_view target, model;
  int units;
  f64 gigahertz;
  f64 terabytes_per_second;
  struct {
    double f16, bf16, i8, fp8, f32, f64;
  } teraflops;
  int wave_size;
  int cycles_per_issue;  // of one wave's vector instruction
  int lds_bytes, lds_bytes_per_cycle;

  f64 flop_per_unit_us(std::string_view dtype) const;
};

const machine& machine_of(std::string_view target);

}  // namespace tile::profiler
