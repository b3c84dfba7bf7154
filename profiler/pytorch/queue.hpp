// For the C functions that compare_pytorch.py calls. Their last three arguments are a stream and a workspace.
#pragma once

#include <cstdio>
#include <tile/tile.hpp>

namespace tile {

template <class Work> int on_stream(void* stream, Work work) try {
  static device gpu;  // NOLINT(bugprone-dynamic-static-initializers): opened on first use
  gpu.use_stream(static_cast<gpu_api::stream>(stream));
  work(gpu);
  return 0;
} catch (const std::exception& failure) {
  std::fprintf(stderr, "%s\n", failure.what());
  return 1;
}

template <class Kernel> int queue(const Kernel& kernel, void* stream, void* scratch, std::size_t scratch_bytes) {
  return on_stream(stream,
                   [&](const device& gpu) { launch(gpu, kernel, default_pipeline{}, {scratch, scratch_bytes}); });
}

}  // namespace tile
