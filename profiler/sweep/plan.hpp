// From the command line to jobs.
#pragma once

#include "job.hpp"
#include "options.hpp"

namespace tile::profiler {

// Throws for all that is wrong with the request, before anything is compiled or run.
std::vector<job> plan_jobs(const subject& kernel, const sweep_options& options, const device_facts& device,
                           const std::vector<problem>& problems);

}  // namespace tile::profiler
