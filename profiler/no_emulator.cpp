#include <tile/core/error.hpp>

#include "executor.hpp"

namespace tile::profiler {

std::unique_ptr<executor> open_emulator(const std::string& processor) {
  throw error("found ", gpu_count(), " GPUs, and cannot emulate ", processor,
              " because this profiler was built without Boost.Context: install it and build again");
}

}  // namespace tile::profiler
