// Access to global memory and LDS.
#pragma once

#include <arch/amdgcn/builtins.hpp>
#include <arch/amdgcn/families.hpp>
#include <arch/core/trace.hpp>

namespace tile::arch {

// Lanes read at 32-bit offsets from a base that the whole wave shares, and that moves in scalar registers. The buffer
// instructions' range check turns unwanted lanes off at no cost. A read that is not live gives zeros.
template <u32 ResourceFlags, u32 SizeUnit = 1> class buffer_reader {
 public:
  static constexpr u32 max_span = 0x7fff0000;  // every offset that is read must be below this
  static constexpr u32 skip = max_span;        // an offset that reads as zero

  TILE_FN explicit buffer_reader(const void* base) : base_(reinterpret_cast<u64>(base)) {}

  TILE_FN void advance(u32 bytes) {
    base_ += bytes;
    pin_to_sgprs(base_);  // or an unrolled loop gets a descriptor for each of its steps, and copies to fill them
  }

  template <class Vector> TILE_FN Vector read(u32 offset, bool live, call_site site = {}) const {
    TILE_TRACE(site);
    return buffer_load<Vector>(resource(live), offset);
  }

  // Lane l's bytes land at `to` + l * Bytes, so `to` is lane 0's address.
  template <int Bytes> TILE_FN void copy_to_lds(u32 to, u32 offset, bool live, call_site site = {}) const {
    TILE_TRACE(site);
    buffer_load_lds<Bytes>(resource(live), to, offset);
  }

  // This instruction has no range check. Pinning the offset keeps the compiler from widening it to 64 bits.
  template <class Vector> TILE_FN Vector read_transposing(u32& offset, call_site site = {}) const {
    TILE_TRACE(site);
    pin_to_vgpr(offset);
    return global_load_tr<Vector>(base_, offset);
  }

  // For a load that was skipped: saves setting its registers.
  template <class Vector> TILE_FN static void leave_undefined(Vector& values) {
    TILE_UNROLL
    for (u32& word : values.words) define_register(word);
  }

 private:
  // Addresses have 48 bits, so the stride above them is zero without the mask that the compiler would apply each step.
  TILE_FN buffer_words resource(bool live) const { return {base_, live ? max_span / SizeUnit : 0, ResourceFlags}; }

  u64 base_;
};

template <family Family> struct amdgcn_memory {
  static constexpr int lds_bytes = Family == family::cdna4 ? 163840 : 65536;
  // amdhsa runs kernels in unaligned access mode, so a wide access may start at any byte.
  static constexpr bool needs_aligned_vectors = false;
  static constexpr int operand_read_bytes = max_access_bytes;

  // The bytes that a lane copies straight from global memory to LDS, or 0. Lanes land one after the other.
  static constexpr int lds_copy_bytes = Family == family::cdna4 ? 16 : Family < family::cdna4 ? 4 : 0;
  static constexpr bool lds_copy_is_per_wave = true;
  // The lanes among which a global load can transpose 8- and 16-bit values, or 0.
  static constexpr int transposing_load_lanes = Family == family::rdna4 ? 8 : 0;

  using reader = buffer_reader<Family <= family::cdna4 ? 0x00020000 : 0x31004000>;

  // Measured by AMD's SHARK team on gfx942, gfx950, gfx1100 and gfx1201; older CDNA is assumed to be like gfx942.
  static constexpr lds_phase lds_phase_of(int bytes, direction way) {
    if (way == direction::write) return consecutive_phase(bytes);
    if (Family == family::cdna4) return bytes == 16 ? lds_phase{{1, 2, 12, 20}, 64} : consecutive_phase(bytes, 64);
    return bytes == 16 && Family != family::rdna4 ? lds_phase{{1, 2, 20}} : consecutive_phase(bytes);
  }

  static constexpr lds_transfer plan_transfer(const distribution& layout, int element_bits, direction way) {
    const bool offered = Family == family::cdna4 && way == direction::read && (element_bits == 8 || element_bits == 16);
    const int length = 64 / element_bits;
    const digits lanes = offered ? transposing_lanes(layout, length, 16) : digits{};
    if (lanes.size == 0) return plain_transfer(layout, element_bits);
    return {transfer_kind::transposing, layout, length, 8, lanes};
  }

  template <class Vector, transfer_kind Kind = transfer_kind::plain>
  TILE_DEVICE static Vector lds_load(u32 address, call_site site = {}) {
    TILE_TRACE(site);
    if constexpr (Kind == transfer_kind::transposing)
      return ds_read_tr<Vector>(address);
    else
      return ds_read<Vector>(address);
  }

  template <transfer_kind Kind = transfer_kind::plain, class Vector>
  TILE_DEVICE static void lds_store(u32 address, const Vector& value, call_site site = {}) {
    TILE_TRACE(site);
    ds_write(address, value);
  }

  template <class Vector> TILE_DEVICE static Vector global_load(const void* from, call_site site = {}) {
    TILE_TRACE(site);
#ifdef TILE_BACKEND_HIP
    // As one value: if it came word by word, the compiler would weigh each word's address when it arranges a loop.
    native_unit<Vector> unit;
    __builtin_memcpy(&unit, from, Vector::bytes);
    return from_native<Vector>(unit);
#else
    emu::observer->read(from, Vector::bytes);
    return Vector::read(from);
#endif
  }

  template <class Vector> TILE_DEVICE static void global_store(void* to, const Vector& value, call_site site = {}) {
    TILE_TRACE(site);
    TILE_IF_EMULATED(emu::observer->write(to, value.words, Vector::bytes));
    __builtin_memcpy(to, value.words, Vector::bytes);
  }
};

}  // namespace tile::arch
