// Notices lanes that read one address again and again. They must let the others run, and may be waiting for ever.
#pragma once

#include <arch/emu/workgroup.hpp>
#include <atomic>

namespace tile::emu {

class spin_watch {
 public:
  // `advancing` counts the launch's host threads whose workgroups still get somewhere. This one starts among them.
  spin_watch(workgroup& group, std::atomic<u32>& advancing)
      : group_(group), advancing_(advancing), last_read_(group.shape().threads) {}
  spin_watch(const spin_watch&) = delete;
  spin_watch& operator=(const spin_watch&) = delete;
  ~spin_watch() {
    if (polls_ < stall_polls) --advancing_;
  }

  void advance() {
    if (polls_ >= stall_polls) ++advancing_;
    polls_ = 0;
  }

  // `address` is as the current operation's tile counts it.
  void read(u64 address) {
    if (std::exchange(last_read_[group_.thread()], address) == address)
      poll(address);
    else
      advance();
  }

 private:
  static constexpr u64 turn_polls = 256, stall_polls = 1U << 22;

  // Once all have stalled, polling goes on for a while, to see what the last of them wrote.
  [[gnu::noinline]] void poll(u64 address) {
    if (++polls_ == stall_polls) --advancing_;
    if (polls_ % turn_polls != 0) return;
    if (polls_ > stall_polls && advancing_ > 0) polls_ = stall_polls;
    if (polls_ > 2 * stall_polls)
      workgroup::fail(fault_kind::deadlock,
                      "keeps reading an address that no lane will write: the others have finished, wait at a barrier, "
                      "do the same, or belong to a workgroup that has not started",
                      element_at(address));
    group_.let_others_run();
  }

  workgroup& group_;
  std::atomic<u32>& advancing_;
  std::vector<u64> last_read_;
  u64 polls_ = 0;  // by all lanes, since any of them did something else
};

}  // namespace tile::emu
