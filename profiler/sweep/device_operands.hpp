#pragma once

#include <algorithm>

#include "subject.hpp"

namespace tile::profiler {

// A problem in device memory. If it is timed, there are enough copies of the inputs that launches miss the cache.
class device_operands {
 public:
  device_operands(const executor& device, const host_operands& data, std::vector<operand> roles, bool is_timed)
      : device_(device), roles_(std::move(roles)) {
    i64 input_bytes = 1;
    for (std::size_t i = 0; i < data.size(); ++i) input_bytes += roles_[i].is_output ? 0 : std::ssize(data[i].bytes);
    copies_.resize(is_timed ? std::clamp<i64>(ceil_div(3 * device.cache_bytes(), input_bytes), 1, 256) : 1);
    for (std::vector<void*>& copy : copies_)
      for (std::size_t i = 0; i < data.size(); ++i) {
        const bool is_shared = roles_[i].is_output && &copy != copies_.data();
        copy.push_back(is_shared ? copies_[0][i] : memory_.emplace_back(device.allocate(data[i].bytes.size())).get());
      }
    upload_inputs(data);
  }

  void upload_inputs(const host_operands& data) const {
    for (const std::vector<void*>& copy : copies_)
      for (std::size_t i = 0; i < data.size(); ++i)
        if (!roles_[i].is_output)
          device_.copy(copy[i], &copy == copies_.data() ? data[i].bytes.data() : copies_[0][i], data[i].bytes.size());
  }

  // Fills the outputs with NaNs, or a large integer, so that an element that the kernel skips cannot pass.
  void poison_outputs(host_operands& data) const {
    for (std::size_t i = 0; i < data.size(); ++i) {
      if (!roles_[i].is_output) continue;
      const number_type& type = *data[i].type;
      std::vector<u8>& bytes = data[i].bytes;
      std::ranges::fill(bytes, static_cast<u8>(type.is_integer() ? 0x7f : type.name.ends_with("fnuz") ? 0x80 : 0xff));
      device_.copy(copies_[0][i], bytes.data(), bytes.size());
    }
  }

  void download_outputs(host_operands& data) const {
    for (std::size_t i = 0; i < data.size(); ++i)
      if (roles_[i].is_output) device_.copy(data[i].bytes.data(), copies_[0][i], data[i].bytes.size());
  }

  std::span<void* const> memory(int launch) const { return copies_[launch % copies_.size()]; }

 private:
  const executor& device_;
  std::vector<operand> roles_;
  std::vector<std::shared_ptr<void>> memory_;
  std::vector<std::vector<void*>> copies_;
};

}  // namespace tile::profiler
