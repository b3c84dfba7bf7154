#include "estimate.hpp"

#include <numeric>

#include "machines.hpp"

namespace tile::profiler {
namespace {

constexpr int simds = 4;
constexpr f64 cache_bytes_per_cycle = 64;  // between a unit and its caches

// The share of the peak that the main loop can reach. The matrix cores, the issue of instructions, LDS and the cache
// work at once, and the more waves a SIMD has, the better the slowest of them hides the others.
f64 loop_efficiency(const machine& gpu, f64 flop_per_cycle, const instruction_mix& loop, f64 conflicts,
                    f64 waves_per_simd) {
  const f64 lanes = simds * gpu.wave_size;
  const f64 multiplying = simds * loop.flop / flop_per_cycle;
  const f64 cycles[] = {multiplying, static_cast<f64>(loop.total()) * gpu.cycles_per_issue,
                        lanes * loop.lds_bytes / gpu.lds_bytes_per_cycle / (1 - conflicts),
                        lanes * (loop.global_bytes + 16 * loop.scratch) / cache_bytes_per_cycle};
  const f64 slowest = std::ranges::max(cycles);
  const f64 others = std::accumulate(std::begin(cycles), std::end(cycles), 0.0) - slowest;
  return multiplying / (slowest + others / (1 + waves_per_simd));
}

f64 scheduled_us(const cost_model& model, const launch_config& config, bool may_split) {
  if (config.scheduler == "split_k") return model.microseconds(split_k{config.split});
  if (config.scheduler == "stream_k") return model.microseconds(stream_k{static_cast<u32>(config.split)});
  return model.microseconds(stream_k{model.best(may_split && config.scheduler == "auto").workers});
}

}  // namespace

void add_estimate(candidate& config, const model_inputs& traits, const launch_facts& seen) {
  if (seen.waves == 0) return;
  result& row = config.row;
  const machine& gpu = machine_of(row.target);
  row.lds_bytes = seen.lds_bytes;
  if (seen.counts) {
    row.bank_conflicts = static_cast<f64>(seen.counts->lds_conflict_cycles) / greater<u64>(seen.counts->lds_cycles, 1);
    row.bytes_moved = seen.counts->global_bytes;
  }

  pipeline_traits pipeline = traits.pipeline;
  pipeline.flop_per_us = gpu.flop_per_unit_us(row.dtype);
  if (config.code && config.code->loop.flop > 0) {
    const auto& [registers, scratch_bytes, waves_per_simd, loop] = *config.code;
    const int fit = greater(lesser(simds * waves_per_simd / seen.waves, gpu.lds_bytes / greater(seen.lds_bytes, 1)), 1);
    // A scheduler that loops starts only as many blocks as the pipeline expects to fit.
    const bool is_block_per_tile =
        config.config.scheduler == "tile_per_block" ||
        (config.config.kind != pipeline_kind::tma &&
         (config.config.scheduler.empty() || (config.config.scheduler == "auto" && !traits.may_split)));
    pipeline.blocks_per_unit = is_block_per_tile ? fit : lesser(fit, pipeline.blocks_per_unit);
    row.registers = registers;
    row.scratch_bytes = scratch_bytes;
    row.waves_per_simd = static_cast<f64>(pipeline.blocks_per_unit) * seen.waves / simds;
    row.loop = loop;
    pipeline.flop_per_us *= loop_efficiency(gpu, pipeline.flop_per_us / (1e3 * gpu.gigahertz), loop,
                                            row.bank_conflicts.value_or(0), *row.waves_per_simd);
  }

  // L2 cannot serve all units at their full rate. A power limit would only make the best configs tie.
  const machine_traits speeds{.unit_bytes_per_us = static_cast<f32>(cache_bytes_per_cycle / 2 * 1e3 * gpu.gigahertz),
                              .memory_bytes_per_us = static_cast<f32>(1e6 * gpu.terabytes_per_second),
                              .sustained_share = 1};
  const cost_model model(pipeline, traits.problem, row.compute_units, speeds);
  row.estimate_us = greater(scheduled_us(model, config.config, traits.may_split), row.roofline_us());
}

}  // namespace tile::profiler
