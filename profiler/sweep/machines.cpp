#include "machines.hpp"

#include <tile/core/error.hpp>

namespace tile::profiler {
namespace {

constexpr int kib = 1024;

constexpr machine machines[] = {
    {"gfx908", "MI100", 120, 1.5, 1.23, {184.6, 92.3, 184.6, 92.3, 46.1, 11.5}, 64, 4, 64 * kib, 128},
    {"gfx90a", "half of an MI250X", 110, 1.7, 1.6, {191.5, 191.5, 191.5, 191.5, 47.9, 47.9}, 64, 4, 64 * kib, 128},
    {"gfx942", "MI300X", 304, 2.1, 5.3, {1307, 1307, 2615, 2615, 163.4, 163.4}, 64, 4, 64 * kib, 128},
    {"gfx950", "MI355X", 256, 2.4, 8, {2500, 2500, 5000, 5000, 157.3, 78.6}, 64, 4, 160 * kib, 256},
    {"gfx1030", "RX 6900 XT", 40, 2.25, 0.512, {46, 23, 92, 23, 23, 1.44}, 32, 1, 128 * kib, 256},
    {"gfx1100", "RX 7900 XTX", 48, 2.5, 0.96, {123, 123, 123, 123, 61, 1}, 32, 1, 128 * kib, 256},
    {"gfx1201", "RX 9070 XT", 32, 2.97, 0.64, {195, 195, 389, 389, 48.7, 0.8}, 32, 1, 128 * kib, 256},
    {"gfx1250",
     "MI355X, for want of this target's figures",
     256,
     2.4,
     8,
     {2500, 2500, 5000, 5000, 157.3, 78.6},
     32,
     1,
     320 * kib,
     256},
    {"sm_80", "A100", 108, 1.41, 2.04, {312, 312, 624, 312, 19.5, 19.5}, 32, 1, 164 * kib, 128},
    {"sm_90a", "H100 SXM", 132, 1.83, 3.35, {989, 989, 1979, 1979, 67, 67}, 32, 1, 228 * kib, 128}};

}  // namespace

f64 machine::flop_per_unit_us(std::string_view dtype) const {
  // gfx942 has only the FNUZ flavour of fp8, and the others only OCP's. The other flavour is widened to bf16.
  const bool is_widened = dtype.starts_with('e') && dtype.ends_with("fnuz") != (target == "gfx942");
  const f64 peak = dtype == "bf16" || is_widened ? teraflops.bf16
                   : dtype == "f16"              ? teraflops.f16
                   : dtype == "i8"               ? teraflops.i8
                   : dtype == "f32"              ? teraflops.f32
                   : dtype == "f64"              ? teraflops.f64
                                                 : teraflops.fp8;
  return peak * 1e6 / units;
}

const machine& machine_of(std::string_view target) {
  for (const machine& known : machines)
    if (known.target == target.substr(0, target.find("_w64"))) return known;
  throw error("the profiler has no figures for ", target);
}

}  // namespace tile::profiler
