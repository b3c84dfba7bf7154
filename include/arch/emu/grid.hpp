#pragma once

#include <arch/emu/workgroup.hpp>
#include <atomic>
#include <future>
#include <thread>

namespace tile::emu {

inline u32 host_threads() { return greater(std::thread::hardware_concurrency(), 1U); }

// Runs the workgroups on all cores, and rethrows the first fault.
inline void run_grid(workgroup_shape shape, u32 blocks, workgroup::entry body, const void* program) {
  std::atomic<u64> next = 0;
  const auto work = [&] {
    workgroup group(shape, body, program);
    try {
      for (u64 index = next++; index < blocks; index = next++) group.run(static_cast<u32>(index));
    } catch (...) {
      next = blocks;
      throw;
    }
  };
  // Each stack takes two of the 65,530 memory mappings that Linux grants a process by default.
  const u32 workers = lesser(lesser(host_threads(), blocks), 24576U / shape.threads);
  std::vector<std::future<void>> helpers;
  for (u32 i = 1; i < workers; ++i) helpers.push_back(std::async(std::launch::async, work));
  work();
  for (std::future<void>& helper : helpers) helper.get();
}

}  // namespace tile::emu
