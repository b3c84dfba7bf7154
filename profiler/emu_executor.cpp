#include "runtime_executor.hpp"

namespace tile::profiler {
namespace {

// Kernels that are compiled on demand can be for any target.
using any_emulator = emulator<TILE_ALL_TARGETS>;

class emu_executor final : public runtime_executor<any_emulator> {
 public:
  using runtime_executor::runtime_executor;

  std::string description() const override { return device_.processor() + ", emulated on the CPU"; }
  std::string compile_flag() const override { return "--offload-arch=" + target(); }
  i64 cache_bytes() const override { return 0; }
  std::optional<i64> memory_bytes() const override { return std::nullopt; }

  std::optional<f64> time_once(const repeated_launch& launch) const override {
    launch(0);
    return std::nullopt;
  }

  std::vector<timing> timings(std::span<const repeated_launch> /*contenders*/, int /*iterations*/,
                              const turn_observer& /*before_turn*/) const override {
    return {};
  }

  std::optional<std::vector<f64>> reference(const gemm_arguments& /*arguments*/) const override { return std::nullopt; }
  std::optional<vendor_library> peer() const override { return std::nullopt; }
};

}  // namespace

std::unique_ptr<executor> open_emulator(const std::string& processor) {
  return std::make_unique<emu_executor>(any_emulator(processor));
}

}  // namespace tile::profiler
