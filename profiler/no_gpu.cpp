#include <tile/core/error.hpp>

#include "executor.hpp"

namespace tile::profiler {

int gpu_count() { return 0; }

std::unique_ptr<executor> open_gpu(const std::string& api, int /*index*/) {
  throw error("this profiler was built with only the emulator: run ./dev build ", api, " and use build/", api,
              "/profiler/tile-profiler");
}

}  // namespace tile::profiler
