#pragma once

#include <arch/core/integers.hpp>
#include <future>
#include <thread>
#include <vector>

namespace tile::profiler {

// Calls body(i) for each i below count, on all cores.
template <class Body> void parallel_for(i64 count, Body body) {
  const i64 workers = lesser<i64>(greater(std::thread::hardware_concurrency(), 1U), count);
  std::vector<std::future<void>> running;
  running.reserve(workers);
  for (i64 w = 0; w < workers; ++w)
    running.push_back(std::async(std::launch::async, [=, &body] {
      for (i64 i = count * w / workers; i < count * (w + 1) / workers; ++i) body(i);
    }));
  for (std::future<void>& worker : running) worker.get();
}

}  // namespace tile::profiler
