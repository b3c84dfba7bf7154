#pragma once

#include <memory>
#include <span>
#include <tile/core/error.hpp>
#include <vector>

namespace tile {

// Device memory that frees itself.
template <class T> class buffer {
 public:
  template <class Device>
  buffer(const Device& device, std::size_t size)
      : memory_(device.allocate(checked_bytes(size)), &Device::release), size_(size) {}

  template <class Device> buffer(const Device& device, std::span<const T> values) : buffer(device, values.size()) {
    if (size_ > 0) device.copy(data(), values.data(), values.size_bytes());
  }

  T* data() const { return static_cast<T*>(memory_.get()); }
  std::size_t size() const { return size_; }

  // The start of the buffer as a packed matrix.
  template <order Order = row_major> matrix<T, Order> view(i64 rows, i64 cols) const {
    if (rows < 0 || cols < 0 || (cols > 0 && static_cast<u64>(rows) > size_ / cols))
      throw error("a buffer of ", size_, " elements cannot hold ", rows, " x ", cols);
    return {data(), rows, cols};
  }

  // Waits for the work queued on the device.
  template <class Device> std::vector<T> download(const Device& device) const {
    std::vector<T> values(size_);
    if (size_ > 0) device.copy(values.data(), data(), size_ * sizeof(T));
    return values;
  }

 private:
  static std::size_t checked_bytes(std::size_t size) {
    if (size > PTRDIFF_MAX / sizeof(T)) throw error("a buffer of ", std::to_string(size), " elements is too large");
    return size * sizeof(T);
  }

  std::unique_ptr<void, void (*)(void*)> memory_;
  std::size_t size_;
};

template <class Device, class T> buffer(const Device&, const std::vector<T>&) -> buffer<T>;

}  // namespace tile
