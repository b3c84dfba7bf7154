#pragma once

#include <arch/core/integers.hpp>
#include <string>

namespace tile::profiler {

// What a sweep plans with. It does not open the device itself, because a GPU's runtime does not survive a fork.
struct device_facts {
  std::string name, description, processor, target, compile_flag;
  int compute_units = 0;
  i64 memory_bytes = 0;  // 0 if it uses the host's
  bool has_peer = false;

  bool is_emulated() const { return name.starts_with("emu"); }
  // Throws unless the host and the device have these many bytes.
  void check_memory(const std::string& shape, double on_host, double on_device) const;
};

// `name` is the value of --device.
device_facts ask_device(const std::string& name, bool in_a_child, bool wants_peer);

}  // namespace tile::profiler
