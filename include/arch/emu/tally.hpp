// Puts the accesses that lanes make one after another together again, into the instructions of their wave.
#pragma once

#include <arch/core/lds_banks.hpp>
#include <arch/emu/counters.hpp>
#include <arch/emu/shape.hpp>

namespace tile::emu {

enum class memory_space { global, lds };

class tally {
 public:
  explicit tally(const workgroup_shape& shape) : shape_(shape), waves_(shape.waves()) {}

  const counters& counted() const { return counted_; }

  void add_matrix_instruction() { ++counted_.at(current_trace.site).matrix_instructions; }

  // Each lane's n-th access of one kind on a line is the same instruction. A lane that is out of range moves nothing.
  [[gnu::noinline]] void add_access(int thread, memory_space space, direction way, int bytes, u64 address,
                                    bool is_in_range = true) {
    series& accesses = series_of(shape_.wave_of(thread), {current_trace.site, space, way, bytes});
    const int lane = shape_.lane_of(thread);
    const u32 turn = accesses.made[lane]++;
    if (turn == accesses.instructions.size()) accesses.instructions.emplace_back();
    accesses.instructions[turn].addresses[lane] = address;
    accesses.instructions[turn].lanes |= static_cast<u64>(is_in_range) << lane;
  }

  // Once all its lanes have come equally far.
  [[gnu::noinline]] void settle(int wave) {
    for (series& accesses : waves_[wave]) {
      if (accesses.instructions.empty()) continue;
      counts& line = counted_.at(accesses.of.site);
      for (const instruction& i : accesses.instructions) {
        if (accesses.of.space == memory_space::lds)
          count_lds(line, accesses.of, i);
        else
          count_global(line, accesses.of, i);
      }
      accesses.instructions.clear();
      for (u32& made : accesses.made) made = 0;
    }
  }

 private:
  struct kind {
    call_site site;
    memory_space space;
    direction way;
    int bytes;

    bool operator==(const kind&) const = default;
  };

  struct instruction {
    u64 addresses[64]{};
    u64 lanes = 0;
  };

  struct series {
    kind of;
    u32 made[64]{};
    std::vector<instruction> instructions{};
  };

  series& series_of(int wave, const kind& wanted) {
    for (series& known : waves_[wave])
      if (known.of == wanted) return known;
    return waves_[wave].emplace_back(series{wanted});
  }

  void count_lds(counts& line, const kind& of, const instruction& i) const {
    const lds_cost cost = cost_of_access(shape_.lds_phase_of(of.bytes, of.way), i.addresses, i.lanes, of.bytes);
    ++(of.way == direction::read ? line.lds_reads : line.lds_writes);
    line.lds_bytes += std::popcount(i.lanes) * of.bytes;
    line.lds_cycles += cost.cycles;
    line.lds_conflict_cycles += cost.conflict_cycles;
  }

  static void count_global(counts& line, const kind& of, const instruction& i) {
    ++(of.way == direction::read ? line.global_loads : line.global_stores);
    (of.way == direction::read ? line.global_read_bytes : line.global_write_bytes) += std::popcount(i.lanes) * of.bytes;
    // A lane's bytes lie in one segment or two.
    u64 segments[128];
    u64 used[128];
    int count = 0;
    for (u64 lanes = i.lanes; lanes != 0; lanes &= lanes - 1) {
      const u64 address = i.addresses[std::countr_zero(lanes)];
      for (u64 byte = address, known = 0; byte < address + of.bytes; ++byte) {
        if (byte % counts::segment_bytes == 0) known = 0;
        while (known < static_cast<u64>(count) && segments[known] != byte / counts::segment_bytes) ++known;
        if (known == static_cast<u64>(count)) {
          segments[count] = byte / counts::segment_bytes;
          used[count++] = 0;
        }
        used[known] |= u64{1} << (byte % counts::segment_bytes);
      }
    }
    line.segments += count;
    for (int s = 0; s < count; ++s) line.used_segment_bytes += std::popcount(used[s]);
  }

  workgroup_shape shape_;
  std::vector<std::vector<series>> waves_;
  counters counted_;
};

}  // namespace tile::emu
