// Tells the emulator which source line and which tile an access belongs to. On a GPU all of this is nothing.
//
// An operation takes `call_site site = {}` as its last parameter and begins with TILE_TRACE(site). Where operations
// call each other the outermost counts, so a report names the caller's line and not the library's.
#pragma once

#include <arch/core/lds_transfer.hpp>

#ifdef TILE_BACKEND_EMULATOR

namespace tile {

struct call_site {
  const char* file;
  int line;

  // NOLINTNEXTLINE(google-explicit-constructor)
  constexpr call_site(const char* in = __builtin_FILE(), int at = __builtin_LINE()) : file(in), line(at) {}

  constexpr bool operator==(const call_site& other) const {
    return line == other.line && (file == other.file || __builtin_strcmp(file, other.file) == 0);
  }
};

}  // namespace tile

namespace tile::emu {

// What turns an address back into an element: a layout in LDS, or a strided matrix and the tile's place in it. With
// no element_bits, the place is the element itself.
struct traced_tile {
  u64 base = 0;
  int element_bits = 0;
  const shared_layout* layout = nullptr;
  i64 stride = 0;
  bool is_col_major = false;
  i64 first_row = 0, first_col = 0;
};

struct trace {
  call_site site{"", 0};
  const traced_tile* tile = nullptr;
};

// Of the lane that runs on this host thread.
inline constinit thread_local trace current_trace;

class trace_scope {
 public:
  explicit trace_scope(call_site site, std::nullptr_t /*no_tile*/ = nullptr) : outer_(current_trace) {
    if (outer_.site.line == 0) current_trace.site = site;
  }
  trace_scope(call_site site, const traced_tile& tile) : trace_scope(site) {
    tile_ = tile;
    if (outer_.tile == nullptr) current_trace.tile = &tile_;
  }
  trace_scope(const trace_scope&) = delete;
  trace_scope& operator=(const trace_scope&) = delete;
  ~trace_scope() { current_trace = outer_; }

 private:
  trace outer_;
  traced_tile tile_;
};

// Sees the accesses that are made through pointers. It is null outside a kernel.
class pointer_observer {
 public:
  virtual void read(const void* from, int bytes) = 0;
  virtual void write(void* to, const void* value, int bytes) = 0;
  // For an element that may be read or written next.
  virtual void refer_to(const void* element, int bytes) = 0;

 protected:
  ~pointer_observer() = default;
};

inline constinit thread_local pointer_observer* observer = nullptr;

inline void refer_to(const void* element, int bytes, call_site site, const traced_tile& tile) {
  if (observer == nullptr) return;
  const trace_scope scope(site);
  current_trace.tile = &tile;  // even within an operation on another, as when a view looks up an index
  observer->refer_to(element, bytes);
}

}  // namespace tile::emu

#define TILE_TRACE(...) const ::tile::emu::trace_scope traced_operation(__VA_ARGS__)
#define TILE_IF_EMULATED(...) __VA_ARGS__

#else

namespace tile {
// Named apart, since one program may hold both emulated and real kernels.
inline namespace untraced {
struct call_site {};
}  // namespace untraced
}  // namespace tile

#define TILE_TRACE(SITE, ...) static_cast<void>(SITE)
#define TILE_IF_EMULATED(...)

#endif

namespace tile {

// *from and *to = value, in a way that the emulator checks and counts.
template <class T> TILE_FN T read_element(const T* from, call_site site = {}) {
  TILE_TRACE(site);
  TILE_IF_EMULATED(if (emu::observer != nullptr) emu::observer->read(from, sizeof(T)));
  return *from;
}

template <class T> TILE_FN void write_element(T* to, const T& value, call_site site = {}) {
  TILE_TRACE(site);
  TILE_IF_EMULATED(if (emu::observer != nullptr) emu::observer->write(to, &value, sizeof(T)));
  *to = value;
}

}  // namespace tile
