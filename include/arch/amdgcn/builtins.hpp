// What it takes to call clang's AMDGPU builtins, or the emulator's stand-ins for them.
#pragma once

#include <arch/core/vector.hpp>

namespace tile::arch {

// Becomes whichever type of its size a builtin takes: element types differ between builtins and LLVM releases.
// As an argument it also lets the call find the emulator's stand-in, which is declared later.
template <class T> struct any_bits {
  T value;

  template <class To>
    requires(sizeof(To) == sizeof(T))
  TILE_FN operator To() const {  // NOLINT(google-explicit-constructor)
    return bit_cast<To>(value);
  }
};

template <class T> TILE_FN any_bits<T> bits(const T& value) { return {value}; }

#ifdef TILE_BACKEND_HIP

using buffer_resource = __amdgpu_buffer_rsrc_t;

template <int Bytes> struct lds_unit {
  using type = u32 __attribute__((ext_vector_type(Bytes / 4)));
};
template <> struct lds_unit<2> {
  using type = u16;
};
template <> struct lds_unit<1> {
  using type = u8;
};

// LDS is allocated at launch, after any static arrays, so tiles are plain offsets.
template <int Bytes> TILE_DEVICE auto& lds_at(u32 address) {
  using unit = typename lds_unit<Bytes>::type;
  return *reinterpret_cast<__attribute__((address_space(3))) unit*>(  // NOLINT(performance-no-int-to-ptr)
      __builtin_amdgcn_groupstaticsize() + address);
}

template <int Bytes, int Words> TILE_DEVICE void ds_read(u32 address, u32 (&words)[Words]) {
  const auto value = lds_at<Bytes>(address);
  if constexpr (Bytes < 4) {
    words[0] = value;
  } else {
    TILE_UNROLL
    for (int i = 0; i < Words; ++i) words[i] = value[i];
  }
}

template <int Bytes, int Words> TILE_DEVICE void ds_write(u32 address, const u32 (&words)[Words]) {
  typename lds_unit<Bytes>::type value;
  if constexpr (Bytes < 4) {
    value = words[0];
  } else {
    TILE_UNROLL
    for (int i = 0; i < Words; ++i) value[i] = words[i];
  }
  lds_at<Bytes>(address) = value;
}

#else

struct buffer_resource {
  const char* base;
  u32 bytes;
};

// Defined by the emulator.
// NOLINTBEGIN(bugprone-reserved-identifier)
inline u32 __builtin_amdgcn_workitem_id_x();
inline u32 __builtin_amdgcn_workgroup_id_x();
inline void __builtin_amdgcn_s_barrier();
inline void __builtin_amdgcn_wave_barrier();
inline void __builtin_amdgcn_fence(int order, const char* scope, const char* space);
inline void __builtin_amdgcn_sched_barrier(int mask);
inline void __builtin_amdgcn_sched_group_barrier(int mask, int count, int id);
inline void __builtin_amdgcn_s_setprio(int priority);
inline u32 __builtin_amdgcn_readfirstlane(u32 value);
inline int __builtin_amdgcn_ds_bpermute(int address, int value);
inline u32 __builtin_amdgcn_permlanex16(u32 old, u32 value, u32 low, u32 high, bool fetch_inactive, bool bound);
inline buffer_resource __builtin_amdgcn_make_buffer_rsrc(void* base, short stride, u32 bytes, int flags);
// NOLINTEND(bugprone-reserved-identifier)
template <int Bytes, int Words> void ds_read(u32 address, u32 (&words)[Words]);
template <int Bytes, int Words> void ds_write(u32 address, const u32 (&words)[Words]);

#endif

}  // namespace tile::arch
