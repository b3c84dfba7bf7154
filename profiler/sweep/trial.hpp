// Verifies and times the configs of one problem.
#pragma once

#include "job.hpp"
#include "options.hpp"

namespace tile::profiler {

// Both take a candidate's index.
struct trial_observer {
  std::function<void(std::optional<std::size_t>)> running;  // nothing: the profiler's own code is
  std::function<void(std::size_t)> changed;
};

// Rows that are no longer pending keep their verdict, so a trial can go on where another ended. All times are new.
void run_trial(const executor& device, const subject& kernel, const sweep_options& options, job& work,
               const trial_observer& observer);

}  // namespace tile::profiler
