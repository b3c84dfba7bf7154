#include "runtime_executor.hpp"

namespace tile::profiler {
namespace {

class emu_executor final : public runtime_executor<device> {
 public:
  using runtime_executor::runtime_executor;

  std::string description() const override { return device_.processor() + ", emulated on the CPU"; }
  i64 cache_bytes() const override { return 0; }

  std::optional<f64> time_once(const repeated_launch& launch) const override {
    launch(0);
    return std::nullopt;
  }

  std::vector<std::optional<f64>> time_in_turns(std::span<const repeated_launch> contenders,
                                                int /*iterations*/) const override {
    return std::vector<std::optional<f64>>(contenders.size());
  }

  std::optional<std::vector<f64>> reference(const gemm_arguments& /*arguments*/) const override { return std::nullopt; }
  std::optional<vendor_library> peer() const override { return std::nullopt; }
};

}  // namespace

std::unique_ptr<executor> open_emulator(const std::string& processor) {
  return std::make_unique<emu_executor>(device(processor));
}

}  // namespace tile::profiler
