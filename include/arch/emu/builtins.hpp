// Stand-ins for the builtins that index, synchronize and move data.
#pragma once

#include <arch/amdgcn/builtins.hpp>
#include <arch/emu/checked_memory.hpp>
#include <cstring>

namespace tile::emu {

inline u32 lane() { return here.lane; }

inline u32 read_lane(u32 value, u32 source) {
  struct exchange {
    u32 value, source, result;
  } mine{value, source, 0};
  workgroup::active().meet(
      "lane shuffle",
      [](std::span<void* const> lanes) {
        for (void* lane : lanes) {
          auto& to = *static_cast<exchange*>(lane);
          to.result = static_cast<exchange*>(lanes[to.source % lanes.size()])->value;
        }
      },
      &mine);
  return mine.result;
}

// What each group of lanes loaded, laid end to end, is rows of Group values. Each lane receives one column.
template <int Group, class Vector> Vector transpose_in_groups(const Vector& loaded) {
  struct exchange {
    Vector loaded, result;
  } mine{loaded, {}};
  workgroup::active().meet(
      "transposing load",
      [](std::span<void* const> lanes) {
        for (std::size_t l = 0; l < lanes.size(); ++l) {
          for (int row = 0; row < Vector::size; ++row) {
            const std::size_t place = row * Group + l % Group;
            const auto& from = *static_cast<exchange*>(lanes[l - l % Group + place / Vector::size]);
            static_cast<exchange*>(lanes[l])->result.set_field(row, from.loaded.field(place % Vector::size));
          }
        }
      },
      &mine);
  return mine.result;
}

template <class Vector> Vector read_host(u64 address, int bytes = Vector::bytes) {
  Vector value{};
  const auto* const from = reinterpret_cast<const void*>(address);  // NOLINT(performance-no-int-to-ptr)
  checked_memory::active().read(from, bytes);
  std::memcpy(value.words, from, bytes);
  return value;
}

}  // namespace tile::emu

namespace tile::arch {

// NOLINTBEGIN(bugprone-reserved-identifier)
inline u32 __builtin_amdgcn_workitem_id_x() { return emu::workgroup::active().thread(); }
inline u32 __builtin_amdgcn_workgroup_id_x() { return emu::workgroup::active().index(); }
inline void __builtin_amdgcn_s_barrier() { emu::workgroup::active().barrier(); }

// Real lanes run in step. Fibers have to wait for each other.
inline void __builtin_amdgcn_wave_barrier() { emu::workgroup::active().meet("sync_wave"); }

// These only order memory or steer scheduling, and a workgroup runs on one host thread.
inline void __builtin_amdgcn_fence(int /*order*/, const char* /*scope*/, const char* /*space*/) {}
inline void __builtin_amdgcn_sched_barrier(int /*mask*/) {}
inline void __builtin_amdgcn_sched_group_barrier(int /*mask*/, int /*count*/, int /*id*/) {}
inline void __builtin_amdgcn_s_setprio(int /*priority*/) {}

inline void s_wait_dscnt() {
  emu::workgroup::active().time().wait_for_lds(static_cast<int>(__builtin_amdgcn_workitem_id_x()));
}

// gfx9 and gfx10 have vmcnt in bits 15:14 and 3:0, and lgkmcnt from bit 8. gfx11 has lgkmcnt in 9:4, and no copies.
inline void __builtin_amdgcn_s_waitcnt(int counters) {
  const bool is_gfx11 = emu::workgroup::active().shape().family == family::rdna3;
  if ((counters & (is_gfx11 ? 0x3f0 : 0x3f00)) == 0) s_wait_dscnt();
  const int vmcnt = (counters >> 14 << 4) | (counters & 15);
  if (!is_gfx11 && vmcnt < 63) emu::checked_memory::active().wait_for_copies(vmcnt);
}

inline u32 __builtin_amdgcn_readfirstlane(u32 value) { return emu::read_lane(value, 0); }

inline u64 __builtin_amdgcn_ballot_w64(bool value) {
  u64 mine = u64{value} << emu::lane();
  emu::workgroup::active().meet(
      "vote",
      [](std::span<void* const> lanes) {
        u64 all = 0;
        for (void* lane : lanes) all |= *static_cast<u64*>(lane);
        for (void* lane : lanes) *static_cast<u64*>(lane) = all;
      },
      &mine);
  return mine;
}

inline int __builtin_amdgcn_ds_bpermute(int address, int value) {
  return static_cast<int>(emu::read_lane(value, address / 4));
}

inline u32 __builtin_amdgcn_permlanex16(u32 /*old*/, u32 value, u32 low, u32 high, bool /*fetch_inactive*/,
                                        bool /*bound*/) {
  const u64 selectors = low | (u64{high} << 32);
  const u32 other_row = (emu::lane() & ~15U) ^ 16U;
  return emu::read_lane(value, other_row | ((selectors >> (4 * (emu::lane() % 16))) & 15U));
}

// NOLINTEND(bugprone-reserved-identifier)

template <class Vector> Vector ds_read(u32 address) {
  return Vector::read(emu::checked_memory::active().read_lds(address, Vector::bytes));
}

template <class Vector> Vector ds_read_tr(u32 address) {
  return emu::transpose_in_groups<16>(ds_read<Vector>(address));
}

template <class Vector> void ds_write(u32 address, const Vector& value) {
  value.write(emu::checked_memory::active().write_lds(address, value.words, Vector::bytes));
}

// The range check is made for each 32-bit word.
template <class Vector> Vector buffer_load(buffer_words buffer, u32 offset) {
  if (emu::workgroup::active().shape().family == family::gfx125) buffer.bytes *= 128;
  const u32 in_range = offset < buffer.bytes ? buffer.bytes - offset : 0;
  if (in_range >= Vector::bytes) return emu::read_host<Vector>(buffer.base + offset);
  if (in_range >= 4) return emu::read_host<Vector>(buffer.base + offset, in_range / 4 * 4);
  emu::checked_memory::active().skip_read(Vector::bytes);
  return {};
}

template <int Bytes> void buffer_load_lds(buffer_words buffer, u32 to, u32 offset) {
  const auto value = buffer_load<vector<u32, Bytes / 4>>(buffer, offset);
  emu::checked_memory::active().copy_to_lds(to + emu::lane() * Bytes, value.words, Bytes);
}

template <class Vector> Vector global_load_tr(u64 base, u32 offset) {
  return emu::transpose_in_groups<8>(emu::read_host<Vector>(base + offset));
}

}  // namespace tile::arch
