// The emulated device's memory, which is host memory whose bounds are known.
#pragma once

#include <arch/core/integers.hpp>
#include <arch/emu/sanitizer.hpp>
#include <map>
#include <mutex>
#include <new>

namespace tile::emu {

// Unused memory lies on both sides of a buffer, so that a stray pointer can be told from one into the host's own data.
struct allocation {
  u64 start = 0;
  u64 bytes = 0;

#ifdef TILE_ADDRESS_SANITIZER  // it has margins of its own, and must see the true size
  static constexpr u64 before = 0;
  static constexpr u64 after(u64 /*bytes*/) { return 0; }
#else
  static constexpr u64 before = 4096;
  static constexpr u64 after(u64 bytes) { return before + lesser(bytes, u64{1} << 26); }
#endif

  bool holds(u64 address, u64 length) const { return address - start <= bytes && length <= bytes - (address - start); }
  bool is_near(u64 address) const { return address - (start - before) < before + bytes + after(bytes); }
};

using buffer_sizes = std::map<u64, u64>;  // by their starts

// The buffer that this address is in or beside. Host memory gives one that starts at 0.
inline allocation buffer_near(const buffer_sizes& sizes, u64 address) {
  auto found = sizes.upper_bound(address + allocation::before);
  if (found == sizes.begin()) return {};
  --found;
  const allocation buffer{found->first, found->second};
  return buffer.is_near(address) ? buffer : allocation{};
}

class allocation_list {
 public:
  // Never destroyed, since static buffers may be freed after it would be.
  static allocation_list& instance() {
    static auto* const list = new allocation_list;
    return *list;
  }

  void* allocate(std::size_t bytes) {
    if (bytes > PTRDIFF_MAX) throw std::bad_alloc();
    void* const whole = operator new(allocation::before + bytes + allocation::after(bytes), alignment);
    char* const memory = static_cast<char*>(whole) + allocation::before;
    const std::scoped_lock lock(mutex_);
    sizes_[reinterpret_cast<u64>(memory)] = bytes;
    return memory;
  }

  void release(void* memory) {
    if (memory == nullptr) return;
    const std::scoped_lock lock(mutex_);
    sizes_.erase(reinterpret_cast<u64>(memory));
    operator delete(static_cast<char*>(memory) - allocation::before, alignment);
  }

  void add_to(buffer_sizes& sizes) const {
    const std::scoped_lock lock(mutex_);
    sizes.insert(sizes_.begin(), sizes_.end());
  }

 private:
  static constexpr std::align_val_t alignment{256};

  mutable std::mutex mutex_;
  buffer_sizes sizes_;
};

}  // namespace tile::emu
