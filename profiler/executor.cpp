#include "executor.hpp"

#include <regex>
#include <tile/core/error.hpp>

namespace tile::profiler {

std::vector<std::optional<f64>> executor::time_in_turns(std::span<const repeated_launch> contenders,
                                                        int iterations) const {
  std::vector<std::optional<f64>> medians;
  for (const timing& time : timings(contenders, iterations, [](std::size_t /*who*/) {}))
    medians.emplace_back(time.median_us);
  medians.resize(contenders.size());
  return medians;
}

std::unique_ptr<executor> open_device(const std::string& name) {
  if (name.empty()) return gpu_count() > 0 ? open_gpu("", 0) : open_emulator("gfx942");
  std::smatch parts;
  if (std::regex_match(name, parts, std::regex("emu:(.+)"))) return open_emulator(parts[1]);
  if (std::regex_match(name, parts, std::regex("(hip|cuda)(:([0-9]{1,4}))?")))
    return open_gpu(parts[1], parts[3].matched ? std::stoi(parts[3]) : 0);
  throw error("--device '", name, "' is not known: use emu:ARCHITECTURE, hip[:N] or cuda[:N]");
}

}  // namespace tile::profiler
