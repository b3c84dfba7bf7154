#pragma once

#include "result.hpp"
#include "subject.hpp"

namespace tile::profiler {

struct candidate {
  launch_config config;
  result row;
  kernel_opener open{};  // empty until it is compiled
  std::optional<machine_code> code{};
};

// A problem and the configs to try on it.
struct job {
  problem task;
  problem checked;  // the same, or a smaller one that the emulator can run in a moment
  std::vector<candidate> candidates{};
  bool is_done = false;
};

}  // namespace tile::profiler
