#pragma once

#include <tile/host/device.hpp>

#include "executor.hpp"

namespace tile::profiler {

// The part of an executor that only passes calls to the library's device.
template <class Device> class runtime_executor : public executor {
 public:
  explicit runtime_executor(Device opened) : device_(std::move(opened)) {}

  std::string name() const override { return device_.name(); }
  std::string processor() const override { return device_.processor(); }
  int compute_units() const override { return device_.compute_units(); }
  std::any runtime() const override { return typename Device::runtime_type(device_); }

  std::string target() const override {
    std::string found;
    device_.with_target([&]<class Target>(Target /*target*/) { found = Target::name; });
    return found;
  }

  std::shared_ptr<void> allocate(std::size_t bytes) const override {
    return {device_.allocate(bytes), &Device::release};
  }

  void copy(void* to, const void* from, std::size_t bytes) const override {
    if (bytes > 0) device_.copy(to, from, bytes);
  }

 protected:
  Device device_;
};

}  // namespace tile::profiler
