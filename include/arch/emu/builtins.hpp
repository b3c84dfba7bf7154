// Stand-ins for the builtins that index, synchronize and move data.
#pragma once

#include <arch/amdgcn/builtins.hpp>
#include <arch/emu/workgroup.hpp>
#include <cstring>

namespace tile::emu {

inline u32 lane() { return workgroup::active().thread() % workgroup::active().shape().wave_size; }

inline u32 read_lane(u32 value, u32 source) {
  struct exchange {
    u32 value, source, result;
  } mine{value, source, 0};
  workgroup::active().meet(
      [](std::span<void* const> lanes) {
        for (void* lane : lanes) {
          auto& to = *static_cast<exchange*>(lane);
          to.result = static_cast<exchange*>(lanes[to.source % lanes.size()])->value;
        }
      },
      &mine);
  return mine.result;
}

// The range check is made for each 32-bit word.
template <int Words> vector<u32, Words> buffer_load(arch::buffer_resource buffer, u32 offset, u32 scalar_offset) {
  vector<u32, Words> value{};
  for (u64 i = 0, at = u64{offset} + scalar_offset; i < Words && at + 4 <= buffer.bytes; ++i, at += 4)
    std::memcpy(&value.words[i], buffer.base + at, 4);
  return value;
}

}  // namespace tile::emu

namespace tile::arch {

// NOLINTBEGIN(bugprone-reserved-identifier)
inline u32 __builtin_amdgcn_workitem_id_x() { return emu::workgroup::active().thread(); }
inline u32 __builtin_amdgcn_workgroup_id_x() { return emu::workgroup::active().index(); }
inline void __builtin_amdgcn_s_barrier() { emu::workgroup::active().barrier(); }

// Real lanes run in step. Fibers have to wait for each other.
inline void __builtin_amdgcn_wave_barrier() {
  emu::workgroup::active().meet([](std::span<void* const> /*lanes*/) {}, nullptr);
}

// These only order memory or steer scheduling, and a workgroup runs on one host thread.
inline void __builtin_amdgcn_fence(int /*order*/, const char* /*scope*/, const char* /*space*/) {}
inline void __builtin_amdgcn_sched_barrier(int /*mask*/) {}
inline void __builtin_amdgcn_sched_group_barrier(int /*mask*/, int /*count*/, int /*id*/) {}
inline void __builtin_amdgcn_s_setprio(int /*priority*/) {}

inline u32 __builtin_amdgcn_readfirstlane(u32 value) { return emu::read_lane(value, 0); }

inline int __builtin_amdgcn_ds_bpermute(int address, int value) {
  return static_cast<int>(emu::read_lane(value, address / 4));
}

inline u32 __builtin_amdgcn_permlanex16(u32 /*old*/, u32 value, u32 low, u32 high, bool /*fetch_inactive*/,
                                        bool /*bound*/) {
  const u64 selectors = low | (u64{high} << 32);
  const u32 other_row = (emu::lane() & ~15U) ^ 16U;
  return emu::read_lane(value, other_row | ((selectors >> (4 * (emu::lane() % 16))) & 15U));
}

inline buffer_resource __builtin_amdgcn_make_buffer_rsrc(void* base, short /*stride*/, u32 bytes, int /*flags*/) {
  return {static_cast<const char*>(base), bytes};
}

inline auto __builtin_amdgcn_raw_buffer_load_b32(buffer_resource buffer, u32 offset, u32 scalar, int /*cache*/) {
  return emu::buffer_load<1>(buffer, offset, scalar);
}
inline auto __builtin_amdgcn_raw_buffer_load_b64(buffer_resource buffer, u32 offset, u32 scalar, int /*cache*/) {
  return emu::buffer_load<2>(buffer, offset, scalar);
}
inline auto __builtin_amdgcn_raw_buffer_load_b128(buffer_resource buffer, u32 offset, u32 scalar, int /*cache*/) {
  return emu::buffer_load<4>(buffer, offset, scalar);
}
// NOLINTEND(bugprone-reserved-identifier)

template <int Bytes, int Words> void ds_read(u32 address, u32 (&words)[Words]) {
  words[0] = 0;
  std::memcpy(words, emu::workgroup::active().lds(address, Bytes).data(), Bytes);
}

template <int Bytes, int Words> void ds_write(u32 address, const u32 (&words)[Words]) {
  std::memcpy(emu::workgroup::active().lds(address, Bytes).data(), words, Bytes);
}

}  // namespace tile::arch
