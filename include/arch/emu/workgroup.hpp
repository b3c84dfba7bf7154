// One emulated workgroup: a fiber for each lane, switched only where lanes must meet.
#pragma once

#include <arch/amdgcn/families.hpp>
#include <arch/core/integers.hpp>
#include <bit>
#include <boost/context/fiber.hpp>
#include <boost/context/protected_fixedsize_stack.hpp>
#include <exception>
#include <span>
#include <stdexcept>
#include <string>
#include <vector>

namespace tile::emu {

// Something that would hang, crash or give garbage on a GPU.
struct fault : std::runtime_error {
  using std::runtime_error::runtime_error;
};

struct workgroup_shape {
  arch::family family;
  int wave_size;
  int threads;
  int lds_bytes;
};

class workgroup {
 public:
  using entry = void (*)(const void* program);
  // Computes every lane's result from every lane's operands.
  using wave_operation = void (*)(std::span<void* const> operands);

  // The fibers and their stacks serve all the workgroups that one host thread runs.
  workgroup(workgroup_shape shape, entry body, const void* program)
      : shape_(shape),
        fibers_(shape.threads + 1),
        operands_(shape.threads),
        waves_(ceil_div(shape.threads, shape.wave_size)),
        lds_(shape.lds_bytes) {
    for (int thread = 0; thread < shape.threads; ++thread)
      fibers_[thread] = fiber(std::allocator_arg, boost::context::protected_fixedsize_stack(stack_bytes),
                              [this, body, program](fiber&& caller) -> fiber {
                                fibers_[previous_] = std::move(caller);
                                for (;;) run_lane(body, program);
                              });
  }

  void run(u32 index) {
    index_ = index;
    live_ = shape_.threads;
    at_barrier_ = 0;
    lds_.assign(lds_.size(), poison);
    for (wave& w : waves_) w = {};
    for (int thread = 0; thread < shape_.threads; ++thread) wave_of(thread).live |= bit_of(thread);
    release_all();
    active_ = this;
    current_ = host();
    switch_to(0);
    active_ = nullptr;
    if (error_) std::rethrow_exception(error_);
  }

  static workgroup& active() { return *active_; }
  const workgroup_shape& shape() const { return shape_; }
  u32 index() const { return index_; }
  u32 thread() const { return current_; }

  std::span<u8> lds(u32 address, u32 bytes) {
    if (u64{address} + bytes > lds_.size())
      fail("accesses LDS at byte " + std::to_string(address) + " of " + std::to_string(lds_.size()));
    return {lds_.data() + address, bytes};
  }

  void barrier() {
    if (++at_barrier_ == live_)
      release_all();
    else
      block();
  }

  // Waits for the whole wave. The last lane to arrive runs the operation.
  void meet(wave_operation operation, void* operands) {
    wave& w = wave_of(current_);
    operands_[current_] = operands;
    if (w.arrived++ == 0) w.operation = operation;
    if (w.operation != operation) fail("reaches another cross-lane instruction than the rest of its wave");
    if (w.arrived < shape_.wave_size) {
      block();
      return;
    }
    w.arrived = 0;
    w.ready = w.live;
    operation(std::span(operands_).subspan(current_ & -shape_.wave_size, shape_.wave_size));
  }

  void expect_target(arch::family family, int wave_size, std::string_view name) const {
    if (family != shape_.family || wave_size != shape_.wave_size)
      fail("uses fragments of " + std::string(name) + " on another target: set TILE_WMMA_TARGET to the emulated one");
  }

  [[noreturn]] void fail(const std::string& what) const {
    throw fault("workgroup " + std::to_string(index_) + ", wave " + std::to_string(current_ / shape_.wave_size) +
                ", lane " + std::to_string(current_ % shape_.wave_size) + " " + what);
  }

 private:
  using fiber = boost::context::fiber;
  static constexpr std::size_t stack_bytes = std::size_t{256} * 1024;
  static constexpr u8 poison = 0xff;  // a NaN in f16, bf16 and f32

  struct wave {
    u64 live = 0;
    u64 ready = 0;
    int arrived = 0;
    wave_operation operation = nullptr;
  };

  int host() const { return shape_.threads; }
  int wave_shift() const { return std::countr_zero(static_cast<u32>(shape_.wave_size)); }
  wave& wave_of(int thread) { return waves_[thread >> wave_shift()]; }
  u64 bit_of(int thread) const { return u64{1} << (thread & (shape_.wave_size - 1)); }

  void release_all() {
    at_barrier_ = 0;
    for (wave& w : waves_) w.ready = w.live;
  }

  void run_lane(entry body, const void* program) {
    try {
      body(program);
      wave_of(current_).live &= ~bit_of(current_);
      if (--live_ == at_barrier_) release_all();
      block();
      return;
    } catch (const std::exception&) {
      error_ = std::current_exception();
    }
    switch_to(host());
  }

  // Stays with the current wave while it can run, which keeps its stacks in the cache.
  void block() {
    wave_of(current_).ready &= ~bit_of(current_);
    const int count = static_cast<int>(waves_.size());
    for (int tried = 0, w = current_ >> wave_shift(); tried < count; ++tried, w = w + 1 == count ? 0 : w + 1) {
      if (waves_[w].ready == 0) continue;
      switch_to(w * shape_.wave_size + std::countr_zero(waves_[w].ready));
      return;
    }
    if (live_ != 0) fail("waits for ever: a barrier or cross-lane instruction is reached by only some lanes");
    switch_to(host());
  }

  void switch_to(int next) {
    previous_ = current_;
    current_ = next;
    fiber caller = std::move(fibers_[next]).resume();
    fibers_[previous_] = std::move(caller);
  }

  static inline thread_local workgroup* active_ = nullptr;

  workgroup_shape shape_;
  std::vector<fiber> fibers_;  // the last is the host's
  std::vector<void*> operands_;
  std::vector<wave> waves_;
  std::vector<u8> lds_;
  std::exception_ptr error_;
  u32 index_ = 0;
  int current_ = 0;
  int previous_ = 0;
  int live_ = 0;
  int at_barrier_ = 0;
};

}  // namespace tile::emu
