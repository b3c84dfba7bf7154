// Who last read and wrote each piece of LDS, and whether a new access is ordered after them.
#pragma once

#include <arch/core/trace.hpp>
#include <arch/emu/timeline.hpp>
#include <cstring>

namespace tile::emu {

enum class hazard_kind {
  none,
  unwritten,
  copy_in_flight,
  copy_of_other_wave,  // it was waited for, but no barrier has followed
  write_of_other_wave,
  read_of_other_wave,
  write_of_other_lane,
  read_of_other_lane,
  write_in_flight,  // a barrier has followed, but did not wait for it
};

// The earlier access that a new one collides with.
struct hazard {
  hazard_kind kind = hazard_kind::none;
  u32 address = 0;
  int thread = 0;
  call_site site{"", 0};
};

// Waves may write the same value to one place, as a tile with copies does, and may then read what they wrote.
class lds_history {
 public:
  lds_history(const workgroup_shape& shape, const timeline& time) : shape_(shape), time_(time) {}

  hazard read(int thread, u32 address, u32 bytes) {
    const use mine = use_by(thread);
    hazard found;
    for (u32 at = address, end = prepare(address, bytes); at < end; at += 1U << shift_) {
      cell& c = cells_[at >> shift_];
      const hazard_kind kind = hazard_of_read(c, mine);
      if (kind != hazard_kind::none && found.kind <= hazard_kind::unwritten && kind != found.kind)
        found = {kind, at, c.write.thread, {c.write.file, c.write.line}};
      if (c.read.wave != mine.wave && is_open(c.read)) c.other_read = c.read;
      c.read = mine;
      c.read.is_of_own_write = has_written(c, mine);
    }
    return found;
  }

  // A copy counts as in flight until it lands.
  hazard write(int thread, u32 address, u32 bytes, const u8* old_value, const u8* new_value, bool is_copy) {
    const use mine = use_by(thread);
    for (u32 at = address, end = prepare(address, bytes); at < end; at += 1U << shift_) {
      cell& c = cells_[at >> shift_];
      if (c.write.time < time_.started) c.copies_in_flight = 0;
      // Comparing is left out where nothing depends on it, which is nearly always.
      const bool is_contested = c.copies_in_flight > 0 || c.write.time >= time_.barrier || c.read.time >= time_.barrier;
      const bool changes =
          is_contested && std::memcmp(old_value + (at - address), new_value + (at - address), 1U << shift_) != 0;
      if (is_contested) {
        const auto [kind, other] = hazard_of_write(c, mine, changes, is_copy);
        if (other != nullptr) return {kind, at, other->thread, {other->file, other->line}};
      }
      const bool rewrites = changes && has_written(c, mine);
      record_write(c, mine);
      c.was_rewritten |= rewrites;
      c.is_copy = is_copy;
      c.copies_in_flight += is_copy ? 1 : 0;
    }
    return {};
  }

  void land(int thread, u32 address, u32 bytes) {
    for (u32 at = address; at < address + bytes; at += 1U << shift_) {
      cell& c = cells_[at >> shift_];
      use landing = use_by(thread);
      landing.file = c.write.file;
      landing.line = c.write.line;
      record_write(c, landing);
      --c.copies_in_flight;
    }
  }

 private:
  struct use {
    u64 time = 0;
    const char* file = "";
    int line = 0;
    u16 thread = 0;
    u8 wave = 0;
    bool is_of_own_write = false;
  };

  struct cell {
    use write, read;
    use other_read;   // by another wave than `read`
    u32 writers = 0;  // the waves that wrote between the same two barriers as `write`
    u16 copies_in_flight = 0;
    bool is_copy = false;
    bool was_rewritten = false;  // with another value, between those barriers
  };

  use use_by(int thread) const {
    return {time_.now, current_trace.site.file, current_trace.site.line, static_cast<u16>(thread),
            static_cast<u8>(shape_.wave_of(thread))};
  }

  // A read that any other wave's write would race with.
  bool is_open(const use& read) const { return read.time >= time_.barrier && !read.is_of_own_write; }
  bool has_written(const cell& c, const use& mine) const {
    return c.write.time >= time_.barrier && ((c.writers >> mine.wave) & 1U) != 0;
  }
  bool is_neighbour(const use& other, const use& mine) const {
    return other.wave == mine.wave && other.thread != mine.thread && other.time >= time_.met[mine.wave];
  }

  hazard_kind hazard_of_read(const cell& c, const use& mine) const {
    using enum hazard_kind;
    if (c.write.time < time_.started) return unwritten;
    if (c.copies_in_flight > 0) return copy_in_flight;
    if (c.write.time < time_.barrier)
      return c.write.time >= time_.published[c.write.thread] && !c.is_copy && ((c.writers >> mine.wave) & 1U) == 0
                 ? write_in_flight
                 : none;
    if (!has_written(c, mine)) return c.is_copy ? copy_of_other_wave : write_of_other_wave;
    return is_neighbour(c.write, mine) ? write_of_other_lane : none;
  }

  std::pair<hazard_kind, const use*> hazard_of_write(const cell& c, const use& mine, bool changes, bool is_copy) const {
    using enum hazard_kind;
    // A lane's own copies land in order.
    if (c.copies_in_flight > 0 && (!is_copy || (changes && c.write.thread != mine.thread)))
      return {copy_in_flight, &c.write};
    if (c.write.time >= time_.barrier && (c.writers & ~(1U << mine.wave)) != 0 && (changes || c.was_rewritten))
      return {write_of_other_wave, &c.write};
    for (const use* read : {&c.read, &c.other_read})
      if (read->wave != mine.wave && is_open(*read)) return {read_of_other_wave, read};
    if (changes && is_neighbour(c.write, mine)) return {write_of_other_lane, &c.write};
    if ((changes || c.write.time < time_.started) && is_neighbour(c.read, mine)) return {read_of_other_lane, &c.read};
    return {none, nullptr};
  }

  void record_write(cell& c, const use& mine) const {
    if (c.write.time < time_.barrier) {
      c.writers = 0;
      c.was_rewritten = false;
    }
    c.writers |= 1U << mine.wave;
    c.write = mine;
  }

  // Makes the access cover whole cells, and returns its end.
  u32 prepare(u32 address, u32 bytes) {
    if (((address | bytes) & ((1U << shift_) - 1)) != 0 || (address + bytes) >> shift_ > cells_.size())
      refine(lesser(shift_, std::countr_zero(address | bytes)), address + bytes);
    return address + bytes;
  }

  [[gnu::noinline]] void refine(int shift, u32 end) {
    const std::size_t covered = cells_.size() << shift_;
    std::vector<cell> finer((end > covered ? round_up<std::size_t>(end + end / 2, 16) : covered) >> shift);
    for (std::size_t i = 0; i < covered >> shift; ++i) finer[i] = cells_[i >> (shift_ - shift)];
    cells_ = std::move(finer);
    shift_ = shift;
  }

  workgroup_shape shape_;
  const timeline& time_;
  int shift_ = 4;  // a cell is as large as the accesses so far allow: most kernels need one for each 16 bytes
  std::vector<cell> cells_;
};

}  // namespace tile::emu
