// Numbered fibers on one host thread, whose switches AddressSanitizer is told of.
#pragma once

#include <arch/core/trace.hpp>
#include <arch/emu/sanitizer.hpp>
#include <boost/context/fiber.hpp>
#include <boost/context/protected_fixedsize_stack.hpp>
#include <vector>

namespace tile::emu {

class fibers {
 public:
  // Each fiber calls body(context) when it is first switched to. The body must return once switch_to gives false.
  fibers(int count, void (*body)(void* context), void* context) : slots_(count + 1), current_(count) {
    for (int i = 0; i < count; ++i)
      slots_[i].suspended = fiber(std::allocator_arg, recorded_stack{&slots_[i]}, [this, body, context](fiber&& from) {
        arrive(std::move(from));
        current_trace = {};
        if (!is_ending_) body(context);
        leave_for(host(), true);
        return std::move(slots_[current_].suspended);
      });
  }
  fibers(const fibers&) = delete;
  fibers& operator=(const fibers&) = delete;

  ~fibers() {
    is_ending_ = true;
    for (int i = 0; i < host(); ++i) switch_to(i);
  }

  int host() const { return static_cast<int>(slots_.size()) - 1; }
  int current() const { return current_; }

  // Returns when another fiber switches back.
  bool switch_to(int next) {
    const trace mine = current_trace;
    leave_for(next, false);
    arrive(std::move(slots_[next].suspended).resume());
    current_trace = mine;
    return !is_ending_;
  }

 private:
  using fiber = boost::context::fiber;

  struct slot {
    fiber suspended;
    const void* stack = nullptr;
    std::size_t stack_bytes = 0;
    void* fake_stack = nullptr;
  };

  struct recorded_stack {
    slot* owner;
    // Only the pages in use cost memory, and an unoptimized kernel keeps many tiles on its stack.
    boost::context::protected_fixedsize_stack allocator{std::size_t{1} << 20};

    boost::context::stack_context allocate() {
      const boost::context::stack_context stack = allocator.allocate();
      owner->stack = static_cast<char*>(stack.sp) - stack.size;
      owner->stack_bytes = stack.size;
      return stack;
    }

    void deallocate(boost::context::stack_context& stack) {
      TILE_IF_SANITIZED(__asan_unpoison_memory_region(static_cast<char*>(stack.sp) - stack.size, stack.size));
      allocator.deallocate(stack);
    }
  };

  void leave_for(int next, [[maybe_unused]] bool for_good) {
    previous_ = current_;
    current_ = next;
    TILE_IF_SANITIZED(__sanitizer_start_switch_fiber(for_good ? nullptr : &slots_[previous_].fake_stack,
                                                     slots_[next].stack, slots_[next].stack_bytes));
  }

  void arrive(fiber&& from) {
    slot& left = slots_[previous_];
    TILE_IF_SANITIZED(__sanitizer_finish_switch_fiber(slots_[current_].fake_stack, &left.stack, &left.stack_bytes));
    left.suspended = std::move(from);
  }

  std::vector<slot> slots_;  // the last is the host's
  int current_;
  int previous_ = 0;
  bool is_ending_ = false;
};

}  // namespace tile::emu
