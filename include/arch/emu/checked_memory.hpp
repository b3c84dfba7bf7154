// A workgroup's LDS and its view of global memory. Every access is checked and counted here.
#pragma once

#include <link.h>

#include <arch/emu/allocations.hpp>
#include <arch/emu/lds_history.hpp>
#include <arch/emu/spin_watch.hpp>

namespace tile::emu {

// This host thread's thread_local variables, in the module that holds this code. Plain kernels' __shared__ arrays are
// among them.
inline allocation thread_local_block() {
  allocation block{reinterpret_cast<u64>(&here), 1};
  dl_iterate_phdr(
      [](dl_phdr_info* module, std::size_t /*size*/, void* result) {
        for (const auto& segment : std::span(module->dlpi_phdr, module->dlpi_phnum)) {
          const allocation found{reinterpret_cast<u64>(module->dlpi_tls_data), segment.p_memsz};
          auto& known = *static_cast<allocation*>(result);
          if (segment.p_type == PT_TLS && found.holds(known.start, 1)) known = found;
        }
        return 0;
      },
      &block);
  return block;
}

class checked_memory final : public pointer_observer {
 public:
  checked_memory(workgroup& group, const buffer_sizes& buffers, std::atomic<u32>& advancing, bool checks)
      : group_(group),
        buffers_(buffers),
        checks_(checks),
        lds_(group.shape().lds_bytes),
        history_(group.shape(), group.time()),
        copies_(group.shape().threads),
        spins_(group, advancing),
        outer_(std::exchange(observer, this)) {}
  ~checked_memory() { observer = outer_; }

  static checked_memory& active() { return static_cast<checked_memory&>(*observer); }

  void start_workgroup() {
    lds_.assign(lds_.size(), poison);
    for (std::vector<copy>& pending : copies_) pending.clear();
    spins_.advance();
  }

  // What is written through this pointer is not seen, so from now on any byte may have been written.
  void* expose_lds() {
    is_exposed_ = true;
    return lds_.data();
  }

  [[gnu::noinline]] const u8* read_lds(u32 address, int bytes) {
    expect_in_lds(address, bytes, address);
    note_lds_read(address, bytes, address, !is_exposed_);
    return lds_.data() + address;
  }

  [[gnu::noinline]] u8* write_lds(u32 address, const void* value, int bytes, bool is_copy = false) {
    expect_in_lds(address, bytes, address);
    note_lds_write(address, lds_.data() + address, value, bytes, is_copy);
    return lds_.data() + address;
  }

  // The data arrives at once, since any use before the wait is a fault.
  [[gnu::noinline]] void copy_to_lds(u32 address, const void* value, int bytes) {
    const traced_tile* const source = std::exchange(current_trace.tile, nullptr);
    std::memcpy(write_lds(address, value, bytes, true), value, bytes);
    current_trace.tile = source;
    if (checks_) copies_[group_.thread()].push_back({address, static_cast<u32>(bytes)});
  }

  // Only copies count: the compiler may move other loads across the wait.
  [[gnu::noinline]] void wait_for_copies(std::size_t left_in_flight) {
    std::vector<copy>& pending = copies_[group_.thread()];
    const auto landed = std::span(pending).first(pending.size() - lesser(pending.size(), left_in_flight));
    for (const copy& c : landed) history_.land(thread(), c.address, c.bytes);
    pending.erase(pending.begin(), pending.begin() + std::ssize(landed));
    group_.meet("wait for copies");
  }

  [[gnu::noinline]] void read(const void* from, int bytes) override {
    const auto address = reinterpret_cast<u64>(from);
    if (const std::optional<u32> shared = lds_address(address, bytes)) {
      note_lds_read(*shared, bytes, address, false);
      return;
    }
    note_global(address, bytes, direction::read);
    if (checks_) spins_.read(address);
  }

  [[gnu::noinline]] void write(void* to, const void* value, int bytes) override {
    const auto address = reinterpret_cast<u64>(to);
    if (const std::optional<u32> shared = lds_address(address, bytes)) {
      note_lds_write(*shared, to, value, bytes, false, address - *shared);
      return;
    }
    note_global(address, bytes, direction::write);
    spins_.advance();
  }

  void refer_to(const void* element, int bytes) override {
    const auto address = reinterpret_cast<u64>(element);
    if (!lds_address(address, bytes)) expect_in_buffer(address, bytes, "uses");
  }

  // A buffer load that the range check turned off.
  void skip_read(int bytes) {
    if (tally* const counting = group_.counting())
      counting->add_access(thread(), memory_space::global, direction::read, bytes, 0, false);
  }

  void note_progress() { spins_.advance(); }

 private:
  static constexpr u8 poison = 0xff;  // a NaN in f16, bf16 and f32

  struct copy {
    u32 address, bytes;
  };

  int thread() const { return static_cast<int>(group_.thread()); }

  // The memory that an access is meant for is that of its matrix, however far from it the access has strayed.
  static u64 anchor_of(u64 address) {
    const traced_tile* const tile = current_trace.tile;
    return tile != nullptr && tile->layout == nullptr && tile->base != 0 ? tile->base : address;
  }

  // Where a pointer points in LDS, if it does. Static arrays come after the launch's bytes.
  std::optional<u32> lds_address(u64 address, int bytes) const {
    const allocation dynamic{reinterpret_cast<u64>(lds_.data()), lds_.size()};
    if (is_exposed_ && (dynamic.holds(anchor_of(address), 1) || dynamic.holds(address, 1))) {
      expect_in_lds(static_cast<i64>(address - dynamic.start), bytes, address);
      return address - dynamic.start;
    }
    if (static_lds_.holds(address, bytes))
      return round_up<u64>(lds_.size(), 256) + address - (static_lds_.start & ~255);
    return std::nullopt;
  }

  // `traced` is the address as the current operation's tile counts it.
  void expect_in_lds(i64 address, int bytes, u64 traced) const {
    if (address < 0 || address + bytes > std::ssize(lds_))
      workgroup::fail(fault_kind::outside_lds,
                      formatted("accesses LDS at byte %lld of %zu, for %d bytes", static_cast<long long>(address),
                                lds_.size(), bytes),
                      element_at(traced));
  }

  void expect_in_buffer(u64 address, int bytes, const char* verb) {
    if (!checks_) return;
    const u64 anchor = anchor_of(address);
    if (!recent_.is_near(anchor)) recent_ = buffer_near(buffers_, anchor);
    const allocation& buffer = recent_;
    if (buffer.start != 0 && !buffer.holds(address, bytes))
      workgroup::fail(
          fault_kind::outside_buffer,
          formatted("%s %d bytes at byte %lld of a buffer of %llu", verb, bytes,
                    static_cast<long long>(address - buffer.start), static_cast<unsigned long long>(buffer.bytes)),
          element_at(address));
  }

  void note_global(u64 address, int bytes, direction way) {
    expect_in_buffer(address, bytes, way == direction::read ? "reads" : "writes");
    if (tally* const counting = group_.counting())
      counting->add_access(thread(), memory_space::global, way, bytes, address);
  }

  void note_lds_read(u32 address, int bytes, u64 traced, bool sees_all_writes) {
    if (tally* const counting = group_.counting())
      counting->add_access(thread(), memory_space::lds, direction::read, bytes, address);
    if (!checks_) return;
    spins_.read(traced);
    const hazard found = history_.read(thread(), address, bytes);
    if (found.kind == hazard_kind::none || (found.kind == hazard_kind::unwritten && !sees_all_writes)) return;
    // If a lane that has yet to run writes it before the next barrier, the fault is a race, and that lane reports it.
    if (found.kind == hazard_kind::unwritten) group_.let_others_run();
    report(found, "reads", traced - address);
  }

  void note_lds_write(u32 address, const void* old_value, const void* value, int bytes, bool is_copy, u64 bias = 0) {
    if (tally* const counting = group_.counting(); counting != nullptr && !is_copy)
      counting->add_access(thread(), memory_space::lds, direction::write, bytes, address);
    if (!checks_) return;
    spins_.advance();
    const hazard found = history_.write(thread(), address, bytes, static_cast<const u8*>(old_value),
                                        static_cast<const u8*>(value), is_copy);
    if (found.kind != hazard_kind::none) report(found, is_copy ? "starts a copy to" : "writes", bias);
  }

  [[noreturn, gnu::cold]] void report(const hazard& found, const char* verb, u64 bias) const {
    using enum fault_kind;
    struct wording {
      fault_kind kind;
      const char *deed, *advice;
    };
    constexpr const char* between_waves = " with no barrier between";
    constexpr const char* in_wave = " with no sync_wave between";
    // In the order of hazard_kind.
    constexpr wording wordings[] = {{},
                                    {unwritten_lds, nullptr, nullptr},
                                    {copy_in_flight, "copies to", ", before the wait for that copy"},
                                    {copy_in_flight, "copies to", ", with no barrier after the wait for that copy"},
                                    {race, "writes", between_waves},
                                    {race, "reads", between_waves},
                                    {race, "writes", in_wave},
                                    {race, "reads", in_wave},
                                    {race, "writes", " before a barrier that does not wait for LDS: use sync_block"}};
    const wording& words = wordings[static_cast<int>(found.kind)];
    const std::string other = words.deed == nullptr
                                  ? "nothing wrote"
                                  : formatted("wave %d, lane %d %s at %s:%d%s", group_.shape().wave_of(found.thread),
                                              group_.shape().lane_of(found.thread), words.deed, found.site.file,
                                              found.site.line, words.advice);
    workgroup::fail(words.kind, formatted("%s LDS byte %u, which %s", verb, found.address, other.c_str()),
                    element_at(found.address + bias));
  }

  workgroup& group_;
  const buffer_sizes& buffers_;
  bool checks_;
  bool is_exposed_ = false;
  std::vector<u8> lds_;
  allocation static_lds_ = thread_local_block();
  allocation recent_;
  lds_history history_;
  std::vector<std::vector<copy>> copies_;  // by thread, the oldest first
  spin_watch spins_;
  pointer_observer* outer_;
};

}  // namespace tile::emu
