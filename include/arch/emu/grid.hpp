#pragma once

#include <arch/emu/checked_memory.hpp>
#include <arch/emu/settings.hpp>
#include <atomic>
#include <future>
#include <utility>

namespace tile::emu {

// Called once, when the workgroup that set it has ended or faulted.
inline constinit thread_local std::add_pointer_t<void()> after_workgroup = nullptr;

// One launch, whose workgroups run on all cores.
class grid {
 public:
  grid(workgroup_shape shape, u32 blocks, workgroup::entry body, const void* program, const allocation_list& buffers)
      : shape_(shape), blocks_(blocks), body_(body), program_(program) {
    // A kernel in a shared library may have a list of its own, beside that of the program which launches it.
    buffers.add_to(buffers_);
    allocation_list::instance().add_to(buffers_);
  }

  // Adds to `counted` unless it is null, and rethrows the fault of the first workgroup that has one.
  [[gnu::noinline]] void run(counters* counted) {
    counts_ = counted != nullptr || prints_counters();
    // Each stack takes two of the 65,530 memory mappings that Linux grants a process by default.
    const u32 workers = greater(lesser(lesser(host_threads(), blocks_), 24576U / shape_.threads), 1U);
    advancing_ = workers;
    std::vector<std::future<void>> helpers;
    for (u32 i = 1; i < workers; ++i) helpers.push_back(std::async(std::launch::async, [this] { work(); }));
    work();
    for (std::future<void>& helper : helpers) helper.get();
    if (error_) std::rethrow_exception(error_);
    if (counted != nullptr) *counted += counted_;
    if (prints_counters()) std::fputs(counted_.table().c_str(), stderr);
  }

 private:
  [[gnu::noinline]] void work() {
    tally counting(shape_);
    workgroup group(shape_, body_, program_, counts_ ? &counting : nullptr, reverses_waves_);
    checked_memory memory(group, buffers_, advancing_, checks_);
    for (u64 index = next_++; index < blocks_; index = next_++) {
      try {
        memory.start_workgroup();
        group.run(static_cast<u32>(index));
      } catch (const fault& found) {
        // A workgroup that stops can leave others waiting, so a deadlock is reported only if nothing else is.
        stop(found.kind == fault_kind::deadlock ? index + blocks_ : index);
      } catch (...) {
        stop(index);
      }
      if (after_workgroup != nullptr) std::exchange(after_workgroup, nullptr)();
    }
    const std::scoped_lock lock(mutex_);
    counted_ += counting.counted();
  }

  void stop(u64 rank) {
    next_ = blocks_;
    const std::scoped_lock lock(mutex_);
    if (rank >= error_rank_) return;
    error_rank_ = rank;
    error_ = std::current_exception();
  }

  workgroup_shape shape_;
  u32 blocks_;
  workgroup::entry body_;
  const void* program_;
  buffer_sizes buffers_;
  bool checks_ = checks_memory();
  bool reverses_waves_ = reverses_waves();
  bool counts_ = false;
  std::atomic<u64> next_ = 0;
  std::atomic<u32> advancing_ = 0;
  std::mutex mutex_;
  counters counted_;
  std::exception_ptr error_;
  u64 error_rank_ = UINT64_MAX;
};

}  // namespace tile::emu
