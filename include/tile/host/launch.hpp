#pragma once

#include <tile/pipeline/defaults.hpp>

namespace tile {

// Queues a kernel on the device. Invalid arguments throw before anything is written.
template <class Pipeline = default_pipeline, class Device, class Kernel>
void launch(const Device& device, const Kernel& kernel, const Pipeline& pipeline = {}) {
  if constexpr (requires { kernel.check(); }) kernel.check();
  device.with_target([&]<class Target>(Target /*target*/) { pipeline.template launch<Target>(device, kernel); });
}

}  // namespace tile
