// The flags that tile-profiler and a user's own tuner share.
#pragma once

#include <string>
#include <vector>

#include "recipe.hpp"

namespace CLI {
class App;
}

namespace tile::profiler {

struct output_options {
  bool json = false;
  bool explain = false;
  std::string csv, report, tuning;
};

struct sweep_options {
  std::string device;
  problem_size size;
  std::string shapes;
  std::string shard;

  bool sweep = false;
  std::vector<std::string> spaces;
  std::string config;

  int iterations = 0;
  bool compare = false;
  bool estimate = false;
  f64 timeout_seconds = 60;

  int jobs = 0;
  std::string cache;
  std::vector<std::string> compiler_flags;

  output_options output;

  bool sweeps() const { return sweep || !spaces.empty(); }
};

inline constexpr i64 largest_size = i64{1} << 40;

void add_output_options(CLI::App& command, output_options& options);
void add_run_options(CLI::App& command, std::string& device, int& iterations, std::string& cache);
void add_sweep_options(CLI::App& command, sweep_options& options);

}  // namespace tile::profiler
