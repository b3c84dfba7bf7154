// When the lanes of a workgroup last synchronized. An access is ordered before another only by what lies between them
// here, never by the order in which the fibers happened to run.
#pragma once

#include <arch/emu/shape.hpp>
#include <vector>

namespace tile::emu {

// The clock runs on from one workgroup to the next, so that nothing has to be cleared between them.
struct timeline {
  u64 now = 1;
  u64 started = 0;
  u64 barrier = 0;
  std::vector<u64> met;        // by wave: when its lanes were last together
  std::vector<u64> waited;     // by thread: its LDS writes before this are done
  std::vector<u64> published;  // by thread: the same, as of the last barrier

  explicit timeline(const workgroup_shape& shape) : met(shape.waves()), waited(shape.threads), published(waited) {}

  void start() {
    pass_barrier();
    started = now;
  }

  void meet(int wave) { met[wave] = ++now; }
  void wait_for_lds(int thread) { waited[thread] = ++now; }

  void pass_barrier() {
    barrier = ++now;
    for (u64& time : met) time = now;
    published = waited;
  }
};

}  // namespace tile::emu
