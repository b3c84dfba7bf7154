#pragma once

#include <tile/debug/print.hpp>
#include <tile/host/buffer.hpp>

namespace tile {

// Device memory that kernels print tiles into. The capacity counts a value for each register of each lane that prints.
class printout {
 public:
  template <class Device>
  explicit printout(const Device& device, std::size_t capacity = 1U << 18)
      : values_(device, checked(capacity)), count_(device, std::vector<u32>{0}) {}

  // Give this to the kernel.
  tile::printer printer() const { return {values_.data(), count_.data(), static_cast<u32>(values_.size())}; }

  // All that was printed so far. Waits for the work queued on the device.
  template <class Device> std::string text(const Device& device) const {
    const std::size_t count = count_.download(device).front();
    std::vector<printed_value> values(lesser(count, values_.size()));
    if (!values.empty()) device.copy(values.data(), values_.data(), values.size() * sizeof(printed_value));
    if (count == values.size()) return as_text(values);
    return as_text(values) +
           detail::formatted("The printout is full at %zu values: print less, or raise its capacity.\n", values.size());
  }

 private:
  static std::size_t checked(std::size_t capacity) {
    if (capacity > 1U << 30) throw error("a printout holds at most 2^30 values, not ", std::to_string(capacity));
    return capacity;
  }

  buffer<printed_value> values_;
  buffer<u32> count_;
};

}  // namespace tile
