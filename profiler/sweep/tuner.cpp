#include "tuner.hpp"

#include <CLI/CLI.hpp>

#include "merge.hpp"
#include "shapes.hpp"
#include "sweep.hpp"

namespace tile::profiler {

int run_tuner(const subject& kernel, int argc, char** argv) try {
  CLI::App app("Verifies and ranks configs of " + kernel.op);
  sweep_options options;
  merge_options merging;
  add_sweep_options(app, options);
  const CLI::App* const merge = add_merge(app, merging);
  CLI11_PARSE(app, argc, argv);
  if (merge->parsed()) return run_merge(merging) ? 0 : 1;
  // No config is built in, so there is no default to run.
  if (options.config.empty() && options.output.tuning.empty()) options.sweep = true;
  return profile(kernel, options, problems_of(kernel, options, {})) ? 0 : 1;
} catch (const std::exception& failure) {
  std::fprintf(stderr, "%s: %s\n", kernel.op.c_str(), failure.what());
  return 2;
}

}  // namespace tile::profiler
