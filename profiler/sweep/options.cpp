#include "options.hpp"

#include <CLI/CLI.hpp>

namespace tile::profiler {

void add_output_options(CLI::App& command, output_options& options) {
  command.add_flag("--json", options.json, "Print one JSON object a line");
  command.add_flag("--explain", options.explain, "Also list the invalid configs, and why they are");
  command.add_option("--csv", options.csv, "Write the results to a CSV file");
  command.add_option("--report", options.report, "Write the results to an HTML page");
  command.add_option("--tuning", options.tuning,
                     "A tuning file: a sweep adds its rankings, and a single run follows it");
}

void add_run_options(CLI::App& command, std::string& device, int& iterations, std::string& cache) {
  command.add_option("--device", device,
                     "emu:ARCHITECTURE, hip[:N] or cuda[:N]; default: the first GPU, else emu:gfx942");
  command.add_option("--iterations", iterations, "How many launches to time; 1 means no warm-up")
      ->check(CLI::Range(1, 100'000'000));
  command.add_option("--cache", cache,
                     "The folder for compiled configs and unfinished sweeps; default: ~/.cache/wavetile");
}

void add_sweep_options(CLI::App& command, sweep_options& options) {
  add_run_options(command, options.device, options.iterations, options.cache);
  auto* shapes = command.add_option("--shapes", options.shapes, "A CSV file of problems, with columns m, n and k");
  for (const auto& [flag, size] : {std::pair{"-m", &options.size.m}, {"-n", &options.size.n}, {"-k", &options.size.k}})
    command.add_option(flag, *size, "A size of the problem: A is m x k and B is k x n")
        ->capture_default_str()
        ->check(CLI::Range(i64{0}, largest_size))
        ->excludes(shapes);
  command.add_option("--shard", options.shard, "I/N: do only one of N shares of the work");

  auto* sweep = command.add_flag("--sweep", options.sweep, "Try every built-in config, and list the best first");
  auto* space = command
                    .add_option("--space", options.spaces,
                                "Also compile and try these: 'common', or axes as in 'pipeline=ping_pong m=128,256'")
                    ->allow_extra_args(false);
  command.add_option("--config", options.config, "Force a config: large, small, or a name that a sweep prints")
      ->excludes(sweep, space);

  command.add_flag("--estimate", options.estimate,
                   "Also read the machine code and estimate the time, as an emulated sweep does");
  command.add_option("--timeout", options.timeout_seconds, "The seconds after which a sweep takes a config to hang")
      ->capture_default_str()
      ->check(CLI::Range(0.01, 1e6));

  command.add_option("--jobs", options.jobs, "How many compilers run at once; default: one for each core")
      ->check(CLI::Range(1, 1024));
  command
      .add_option("--compiler-flag", options.compiler_flags,
                  "One more flag for the configs that are compiled on demand")
      ->allow_extra_args(false);
  add_output_options(command, options.output);
}

}  // namespace tile::profiler
