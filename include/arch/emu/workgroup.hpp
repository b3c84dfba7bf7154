// One emulated workgroup: a fiber for each lane, switched only where lanes must meet.
#pragma once

#include <arch/emu/fault.hpp>
#include <arch/emu/fibers.hpp>
#include <arch/emu/tally.hpp>
#include <arch/emu/timeline.hpp>
#include <exception>
#include <span>

namespace tile::emu {

class workgroup {
 public:
  using entry = void (*)(const void* program);
  // Computes every lane's result from every lane's operands.
  using wave_operation = void (*)(std::span<void* const> operands);

  // The fibers and their stacks serve all the workgroups that one host thread runs. `counting` may be null.
  workgroup(const workgroup_shape& shape, entry body, const void* program, tally* counting, bool last_wave_first)
      : shape_(shape),
        body_(body),
        program_(program),
        tally_(counting),
        first_wave_(last_wave_first ? shape.waves() - 1 : 0),
        wave_step_(last_wave_first ? shape.waves() - 1 : 1),
        time_(shape),
        operands_(shape.threads),
        waves_(shape.waves()),
        fibers_(shape.threads, [](void* self) { static_cast<workgroup*>(self)->run_lanes(); }, this) {}

  void run(u32 index) {
    here.workgroup = index;
    running_waves_ = shape_.waves();
    waves_at_barrier_ = 0;
    for (wave& w : waves_) w = {};
    for (int t = 0; t < shape_.threads; ++t) wave_of(t).ready = wave_of(t).present |= bit_of(t);
    time_.start();
    active_ = this;
    switch_to(first_wave_ * shape_.wave_size);
    active_ = nullptr;
    if (error_) std::rethrow_exception(error_);
  }

  static workgroup& active() { return *active_; }
  const workgroup_shape& shape() const { return shape_; }
  static u32 index() { return here.workgroup; }
  u32 thread() const { return fibers_.current(); }
  timeline& time() { return time_; }
  tally* counting() const { return tally_; }

  // Waves that have finished count as having arrived, as they do on a GPU.
  [[gnu::noinline]] void barrier() {
    if (!arrive({nullptr, "barrier"}) || ++waves_at_barrier_ < running_waves_) {
      wait();
      return;
    }
    release_all();
    go_to(first_ready(first_wave_));
  }

  // Waits for the whole wave. The last lane to arrive runs the operation, if there is one.
  [[gnu::noinline]] void meet(const char* name, wave_operation operation = nullptr, void* operands = nullptr) {
    operands_[thread()] = operands;
    if (!arrive({operation, name})) {
      wait();
      return;
    }
    wave& w = waves_[here.wave];
    if (operation != nullptr) {
      if (std::popcount(w.present) < shape_.wave_size)
        fail(fault_kind::divergence, formatted("reaches a %s in a wave of only %d lanes: give the block whole waves",
                                               name, std::popcount(w.present)));
      operation(std::span(operands_).subspan(here.wave * shape_.wave_size, shape_.wave_size));
    }
    w.ready = w.present;
    time_.meet(here.wave);
    go_to(first_ready(here.wave));
  }

  // Returns when no other lane can go further.
  void let_others_run() {
    waves_[here.wave].yielded |= bit_of(thread());
    wait();
  }

  void expect_target(arch::family family, int wave_size, std::string_view name) const {
    if (family != shape_.family || wave_size != shape_.wave_size)
      fail(fault_kind::unsupported, formatted("uses fragments of %.*s on another target: set TILE_WMMA_TARGET to the "
                                              "emulated one",
                                              static_cast<int>(name.size()), name.data()));
  }

  [[noreturn, gnu::cold]] static void fail(fault_kind kind, const std::string& deed, std::optional<coord> element = {},
                                           int lane = here.lane) {
    throw fault(kind, current_trace.site, {here.workgroup, here.wave, lane}, element, deed);
  }

 private:
  struct unwinding {};

  struct meeting {
    wave_operation operation = nullptr;
    const char* name = nullptr;  // none stands for the end of the kernel
    call_site site = current_trace.site;
    int lane = here.lane;
  };

  struct wave {
    u64 present = 0, ready = 0, yielded = 0, arrived = 0;
    meeting first;
  };

  wave& wave_of(int thread) { return waves_[shape_.wave_of(thread)]; }
  u64 bit_of(int thread) const { return u64{1} << shape_.lane_of(thread); }

  // Whether this lane is the last of its wave. All must come to the same place, the kernel's end included.
  bool arrive(const meeting& mine) {
    wave& w = waves_[here.wave];
    if (w.arrived == 0)
      w.first = mine;
    else if (w.first.operation != mine.operation || w.first.site != mine.site || !same(w.first.name, mine.name))
      report_divergence(w.first, mine);
    w.arrived |= bit_of(thread());
    if (w.arrived != w.present) return false;
    w.arrived = 0;
    if (tally_ != nullptr) tally_->settle(here.wave);
    return true;
  }

  static bool same(const char* a, const char* b) {
    return a == b || (a != nullptr && b != nullptr && std::string_view(a) == b);
  }

  // The lanes that went past a place are the later in the source, so the earlier place is the one that they missed.
  [[noreturn, gnu::cold]] static void report_divergence(meeting missed, meeting other) {
    if (missed.name == nullptr ||
        (other.name != nullptr && same(missed.site.file, other.site.file) && other.site.line < missed.site.line))
      std::swap(missed, other);
    const std::string elsewhere =
        other.name == nullptr ? "leaves the kernel"
                              : formatted("goes to the %s at %s:%d", other.name, other.site.file, other.site.line);
    throw fault(fault_kind::divergence, missed.site, {here.workgroup, here.wave, missed.lane}, {},
                formatted("waits for ever at a %s that only some lanes reach: lane %d %s", missed.name, other.lane,
                          elsewhere.c_str()));
  }

  void release_all() {
    waves_at_barrier_ = 0;
    for (int w = 0; w < shape_.waves(); ++w) waves_[w].ready = waves_[w].present;
    time_.pass_barrier();
  }

  void finish_lane() {
    time_.wait_for_lds(static_cast<int>(thread()));
    if (!arrive({})) return;
    waves_[here.wave].present = 0;
    if (--running_waves_ == waves_at_barrier_) release_all();
  }

  // One lane of each workgroup in turn.
  void run_lanes() {
    do {
      try {
        body_(program_);
        finish_lane();
      } catch (const unwinding&) {
        return;
      } catch (...) {
        error_ = std::current_exception();
      }
    } while (switch_to(error_ ? fibers_.host() : next_lane()));
  }

  void wait() { go_to(next_lane()); }

  void go_to(int next) {
    if (next != fibers_.current() && !switch_to(next)) throw unwinding{};
  }

  // Stops the current lane. Stays with its wave while that can run, which keeps its stacks in the cache.
  int next_lane() {
    waves_[here.wave].ready &= ~bit_of(thread());
    const int next = first_ready(here.wave);
    if (next != fibers_.host()) return next;
    for (wave& w : waves_) w.ready = std::exchange(w.yielded, 0);
    return first_ready(first_wave_);
  }

  int first_ready(int from_wave) const {
    const int count = static_cast<int>(waves_.size());
    for (int tried = 0, w = from_wave; tried < count; ++tried, w = (w + wave_step_) % count)
      if (waves_[w].ready != 0) return w * shape_.wave_size + std::countr_zero(waves_[w].ready);
    return fibers_.host();
  }

  bool switch_to(int next) {
    here.wave = shape_.wave_of(next);
    here.lane = shape_.lane_of(next);
    return fibers_.switch_to(next);
  }

  static inline constinit thread_local workgroup* active_ = nullptr;

  workgroup_shape shape_;
  entry body_;
  const void* program_;
  tally* tally_;
  int first_wave_, wave_step_;
  timeline time_;
  std::vector<void*> operands_;
  std::vector<wave> waves_;
  std::exception_ptr error_;
  int running_waves_ = 0;
  int waves_at_barrier_ = 0;
  fibers fibers_;  // last, so that the lanes unwind while the rest is still there
};

}  // namespace tile::emu
