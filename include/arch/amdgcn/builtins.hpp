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

// A buffer instruction's descriptor.
struct buffer_words {
  u64 base;
  u32 bytes;
  u32 flags;
};

// Memory instructions take address spaces and resource types that only clang has, so the emulator replaces these
// functions in place of the builtins. Each is one instruction.
#ifdef TILE_BACKEND_HIP

template <class T, int N> using native_vector = T __attribute__((ext_vector_type(N)));

template <class Vector>
using native_unit =
    std::conditional_t<Vector::bytes == 1, u8,
                       std::conditional_t<Vector::bytes == 2, u16, native_vector<u32, Vector::word_count>>>;

template <class Vector, class Unit> TILE_DEVICE Vector from_native(Unit unit) {
  Vector value;
  if constexpr (Vector::bytes < 4) {
    value.words[0] = unit;
  } else {
    const auto words = bit_cast<native_unit<Vector>>(unit);
    TILE_UNROLL
    for (int i = 0; i < Vector::word_count; ++i) value.words[i] = words[i];
  }
  return value;
}

// NOLINTBEGIN(performance-no-int-to-ptr)
// LDS is allocated at launch, after any static arrays, so tiles are plain offsets.
template <class T> TILE_DEVICE auto lds_pointer(u32 address) {
  return reinterpret_cast<__attribute__((address_space(3))) T*>(__builtin_amdgcn_groupstaticsize() + address);
}
template <class T> TILE_DEVICE auto global_pointer(u64 base, u32 offset) {
  return reinterpret_cast<__attribute__((address_space(1))) T*>(
      reinterpret_cast<__attribute__((address_space(1))) char*>(base) + offset);
}
// NOLINTEND(performance-no-int-to-ptr)

template <class Vector> TILE_DEVICE Vector ds_read(u32 address) {
  return from_native<Vector>(*lds_pointer<native_unit<Vector>>(address));
}

template <class Vector> TILE_DEVICE Vector ds_read_tr(u32 address) {
  constexpr int length = Vector::size;
  if constexpr (length == 4)
    return from_native<Vector>(
        __builtin_amdgcn_ds_read_tr16_b64_v4i16(lds_pointer<native_vector<short, length>>(address)));
  else
    return from_native<Vector>(
        __builtin_amdgcn_ds_read_tr8_b64_v2i32(lds_pointer<native_vector<int, length / 4>>(address)));
}

template <class Vector> TILE_DEVICE void ds_write(u32 address, const Vector& value) {
  native_unit<Vector> unit;
  if constexpr (Vector::bytes < 4) {
    unit = value.words[0];
  } else {
    TILE_UNROLL
    for (int i = 0; i < Vector::word_count; ++i) unit[i] = value.words[i];
  }
  *lds_pointer<native_unit<Vector>>(address) = unit;
}

TILE_DEVICE __amdgpu_buffer_rsrc_t as_resource(buffer_words buffer) {
  const native_vector<u32, 4> words{static_cast<u32>(buffer.base), static_cast<u32>(buffer.base >> 32), buffer.bytes,
                                    buffer.flags};
  __amdgpu_buffer_rsrc_t resource;
  __builtin_memcpy(&resource, &words, sizeof words);
  return resource;
}

template <class Vector> TILE_DEVICE Vector buffer_load(buffer_words buffer, u32 offset) {
  const __amdgpu_buffer_rsrc_t resource = as_resource(buffer);
  if constexpr (Vector::bytes == 16)
    return from_native<Vector>(__builtin_amdgcn_raw_buffer_load_b128(resource, offset, 0, 0));
  else if constexpr (Vector::bytes == 8)
    return from_native<Vector>(__builtin_amdgcn_raw_buffer_load_b64(resource, offset, 0, 0));
  else if constexpr (Vector::bytes == 4)
    return from_native<Vector>(__builtin_amdgcn_raw_buffer_load_b32(resource, offset, 0, 0));
  else if constexpr (Vector::bytes == 2)
    return from_native<Vector>(__builtin_amdgcn_raw_buffer_load_b16(resource, offset, 0, 0));
  else
    return from_native<Vector>(__builtin_amdgcn_raw_buffer_load_b8(resource, offset, 0, 0));
}

template <int Bytes> TILE_DEVICE void buffer_load_lds(buffer_words buffer, u32 to, u32 offset) {
  using destination = std::conditional_t<Bytes != 0, void, int>;
  __builtin_amdgcn_raw_ptr_buffer_load_lds(as_resource(buffer), lds_pointer<destination>(to), Bytes, offset, 0, 0, 0);
}

template <class Vector> TILE_DEVICE Vector global_load_tr(u64 base, u32 offset) {
  constexpr int words = Vector::word_count;
  if constexpr (words == 4)
    return from_native<Vector>(
        __builtin_amdgcn_global_load_tr_b128_v8i16(global_pointer<native_vector<short, 2 * words>>(base, offset)));
  else
    return from_native<Vector>(
        __builtin_amdgcn_global_load_tr_b64_v2i32(global_pointer<native_vector<int, words>>(base, offset)));
}

TILE_DEVICE void s_wait_dscnt() { asm volatile("s_wait_dscnt 0" ::: "memory"); }

// These steer the compiler, and are no instruction.
TILE_DEVICE void use_register(u32 value) { asm volatile("" ::"v"(value)); }
TILE_DEVICE void define_register(u32& value) { asm volatile("" : "=v"(value)); }
TILE_DEVICE void pin_to_vgpr(u32& value) { asm volatile("" : "+v"(value)); }
TILE_DEVICE void pin_to_sgprs(u64& value) { asm("" : "+s"(value)); }
template <class Vector> TILE_DEVICE void pin_to_agprs(Vector& value) {
  auto unit = bit_cast<native_vector<f32, Vector::word_count>>(value);
  asm volatile("" : "+a"(unit));
  value = bit_cast<Vector>(unit);
}

#else

inline void use_register(u32 /*value*/) {}
inline void define_register(u32& value) { value = ~0U; }
inline void pin_to_vgpr(u32& /*value*/) {}
inline void pin_to_sgprs(u64& /*value*/) {}
template <class Vector> void pin_to_agprs(Vector& /*value*/) {}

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
inline u64 __builtin_amdgcn_ballot_w64(bool value);
inline int __builtin_amdgcn_ds_bpermute(int address, int value);
inline u32 __builtin_amdgcn_permlanex16(u32 old, u32 value, u32 low, u32 high, bool fetch_inactive, bool bound);
inline void __builtin_amdgcn_s_waitcnt(int counters);
// NOLINTEND(bugprone-reserved-identifier)
inline void s_wait_dscnt();
template <class Vector> Vector ds_read(u32 address);
template <class Vector> Vector ds_read_tr(u32 address);
template <class Vector> void ds_write(u32 address, const Vector& value);
template <class Vector> Vector buffer_load(buffer_words buffer, u32 offset);
template <int Bytes> void buffer_load_lds(buffer_words buffer, u32 to, u32 offset);
template <class Vector> Vector global_load_tr(u64 base, u32 offset);

#endif

}  // namespace tile::arch
