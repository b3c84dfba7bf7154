#pragma once

#include <arch/core/target.hpp>
#include <arch/emu/grid.hpp>
#include <cstring>
#include <memory>
#include <new>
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

  static void* allocate(std::size_t bytes) { return operator new(bytes, alignment); }
  static void release(void* memory) { operator delete(memory, alignment); }
  static void copy(void* to, const void* from, std::size_t bytes) { std::memcpy(to, from, bytes); }
  static scratch_memory scratch(std::size_t bytes) {
    scratch_memory memory(allocate(bytes), &release);
    std::memset(memory.get(), 0xff, bytes);  // NaNs, so that nothing can rely on zeros
    return memory;
  }
  static void synchronize() {}

  template <class Program>
  static void run(const Program& program, u32 blocks, block_size size = {Program::threads, Program::lds_bytes}) {
    using target = typename Program::target_type;
    emu::run_grid(
        {target::family, target::wave_size, size.threads, size.lds_bytes}, blocks,
        [](const void* erased) { (*static_cast<const Program*>(erased))(); }, &program);
  }

 private:
  static constexpr std::align_val_t alignment{256};

  std::string processor_;
};

}  // namespace tile
