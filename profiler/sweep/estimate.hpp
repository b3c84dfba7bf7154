// A time from what the compiler and the emulator know. It is meant for ranking, and is never a measurement.
#pragma once

#include "job.hpp"

namespace tile::profiler {

// Fills in the row's resources, instruction mix, counts and estimate.
void add_estimate(candidate& config, const model_inputs& traits, const launch_facts& seen);

}  // namespace tile::profiler
