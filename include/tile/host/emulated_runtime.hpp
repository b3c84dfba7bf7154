#pragma once

#include <arch/core/target.hpp>
#include <arch/emu/grid.hpp>
#include <cstring>
#include <memory>
#include <string>

namespace tile {

// Runs kernels on the CPU. Device memory is host memory, and a launch returns when it is done.
class emulated_runtime {
 public:
  using scratch_memory = std::unique_ptr<void, void (*)(void*)>;

  // `processor` is an AMD architecture, such as "gfx942".
  explicit emulated_runtime(std::string_view processor) : processor_(processor) {}

  const std::string& processor() const { return processor_; }
  std::string name() const { return "emu:" + processor_; }
  // Fixed, so that the choice of pipeline, and with it the last bits, are the same on every host.
  static int compute_units() { return 16; }
  static std::string missing_target_advice() { return "emulate one of those"; }

  static void* allocate(std::size_t bytes) { return emu::allocation_list::instance().allocate(bytes); }
  static void release(void* memory) { emu::allocation_list::instance().release(memory); }
  static void copy(void* to, const void* from, std::size_t bytes) { std::memcpy(to, from, bytes); }
  static scratch_memory scratch(std::size_t bytes) {
    scratch_memory memory(allocate(bytes), &release);
    std::memset(memory.get(), 0xff, bytes);  // NaNs, so that nothing can rely on zeros
    return memory;
  }
  static void synchronize() {}

  // Later launches on this device and its copies add to `counted`, which must outlive them. Null stops the counting.
  void count_into(emu::counters* counted) { counted_ = counted; }

  template <class Program>
  void run(const Program& program, u32 blocks, block_size size = {Program::threads, Program::lds_bytes}) const {
    run_on<typename Program::target_type>(program, blocks, size);
  }

  // Calls lane() in each lane.
  template <class Target, class Lane> void run_on(const Lane& lane, u32 blocks, block_size size) const {
    emu::grid(
        emu::shape_of<Target>(size), blocks, [](const void* erased) { (*static_cast<const Lane*>(erased))(); }, &lane,
        *buffers_)
        .run(counted_);
  }

 private:
  std::string processor_;
  const emu::allocation_list* buffers_ = &emu::allocation_list::instance();
  emu::counters* counted_ = nullptr;
};

}  // namespace tile
