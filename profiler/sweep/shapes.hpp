#pragma once

#include "options.hpp"
#include "subject.hpp"

namespace tile::profiler {

// The problems of --shapes, or else the one of -m, -n and -k. `usual` gives what the file does not.
std::vector<problem> problems_of(const subject& kernel, const sweep_options& options, problem usual);

}  // namespace tile::profiler
