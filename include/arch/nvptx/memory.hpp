#pragma once

#include <arch/core/lds_transfer.hpp>
#include <arch/core/vector.hpp>

namespace tile::arch {

// The 128-byte swizzle repeats every 1024 bytes of the absolute address.
extern __shared__ __align__(1024) char shared_memory[];

TILE_DEVICE u32 shared_address(u32 offset) {
  return static_cast<u32>(__cvta_generic_to_shared(shared_memory)) + offset;
}

// The type that makes an access of Vector one instruction.
template <class Vector> struct alignas(Vector::bytes) access_unit {
  using piece = std::conditional_t<Vector::bytes == 1, u8, std::conditional_t<Vector::bytes == 2, u16, u32>>;
  piece pieces[Vector::word_count];
};

template <class Vector> TILE_DEVICE Vector load_aligned(const void* from) {
  const auto unit = *static_cast<const access_unit<Vector>*>(from);
  Vector value;
  TILE_UNROLL
  for (int i = 0; i < Vector::word_count; ++i) value.words[i] = unit.pieces[i];
  return value;
}

template <class Vector> TILE_DEVICE void store_aligned(void* to, const Vector& value) {
  access_unit<Vector> unit;
  TILE_UNROLL
  for (int i = 0; i < Vector::word_count; ++i) unit.pieces[i] = value.words[i];
  *static_cast<access_unit<Vector>*>(to) = unit;
}

// The counterpart of AMD's buffer loads, with predicates in place of the range check.
class predicated_reader {
 public:
  static constexpr u32 max_span = 0x7fff0000;
  static constexpr u32 skip = max_span;

  TILE_DEVICE explicit predicated_reader(const void* base) : base_(static_cast<const char*>(base)) {}

  TILE_DEVICE void advance(u32 bytes) { base_ += bytes; }

  template <class Vector> TILE_DEVICE Vector read(u32 offset, bool live) const {
    return live && offset != skip ? load_aligned<Vector>(base_ + offset) : Vector{};
  }

  template <int Bytes> TILE_DEVICE void copy_to_lds(u32 to, u32 offset, bool live) const {
    if (live && offset != skip)
      asm volatile("cp.async.cg.shared.global [%0], [%1], %2;" ::"r"(shared_address(to)), "l"(base_ + offset),
                   "n"(Bytes)
                   : "memory");
  }

 private:
  const char* base_;
};

template <bool HasMatrixStore> struct nvptx_memory {
  static constexpr bool needs_aligned_vectors = true;
  static constexpr int operand_read_bytes = 4;  // ldmatrix wants the instruction's own order of k
  static constexpr int lds_copy_bytes = 16;
  static constexpr bool lds_copy_is_per_wave = false;
  static constexpr int transposing_load_lanes = 0;

  using reader = predicated_reader;

  static constexpr lds_phase lds_phase_of(int bytes, direction /*way*/) { return consecutive_phase(bytes); }

  // ldmatrix and stmatrix move four 8x8 matrices of 16-bit values, one to a register. Each lane points to one row.
  static constexpr lds_transfer plan_transfer(const distribution& layout, int element_bits, direction way) {
    const lds_transfer plain = plain_transfer(layout, element_bits);
    if (way == direction::write && !HasMatrixStore) return plain;
    const digits& lanes = layout.lanes;
    const digits& registers = plain.ordered.registers;
    const int next = stepping(plain.length, {}).size;
    if (plain.bytes == 4 && lanes[0] == col_bit(plain.length) && lanes[1] == col_bit(2 * plain.length) &&
        registers[next].radix == 2 && registers[next + 1].radix == 2)
      return {transfer_kind::matrices,
              plain.ordered,
              4 * plain.length,
              16,
              {lanes[2], lanes[3], lanes[4], registers[next], registers[next + 1]}};
    if (way == direction::read && element_bits == 16 && lanes[2] == col_bit(1) && lanes[3] == col_bit(2) &&
        lanes[4] == col_bit(4) && registers[0].radix == 2 && registers[1].radix == 2 && registers[2].radix == 2)
      return {
          transfer_kind::transposing, layout, 8, 16, {registers[0], lanes[0], lanes[1], registers[1], registers[2]}};
    return plain;
  }

  template <class Vector, transfer_kind Kind = transfer_kind::plain> TILE_DEVICE static Vector lds_load(u32 address) {
    if constexpr (Kind == transfer_kind::plain) {
      return load_aligned<Vector>(shared_memory + address);
    } else {
      return load_matrices<Vector, Kind>(shared_address(address));
    }
  }

  template <class Vector, transfer_kind Kind> TILE_DEVICE static Vector load_matrices(u32 absolute_address) {
    Vector v;
#define TILE_LDMATRIX(MODIFIER)                                                               \
  asm volatile("ldmatrix.sync.aligned.m8n8.x4" MODIFIER ".shared.b16 {%0, %1, %2, %3}, [%4];" \
               : "=r"(v.words[0]), "=r"(v.words[1]), "=r"(v.words[2]), "=r"(v.words[3])       \
               : "r"(absolute_address)                                                        \
               : "memory")
    if constexpr (Kind == transfer_kind::matrices)
      TILE_LDMATRIX("");
    else
      TILE_LDMATRIX(".trans");
#undef TILE_LDMATRIX
    return v;
  }

  // For pointers that may lead to either memory. The compiler mostly knows which.
  TILE_DEVICE static bool is_in_lds(const void* data) { return __isShared(data) != 0; }
  TILE_DEVICE static u32 lds_address_of(const void* data) { return static_cast<u32>(__cvta_generic_to_shared(data)); }

  // One of those 8x8 matrices.
  TILE_DEVICE static u32 transpose_matrix(u32 word) {
    asm volatile("movmatrix.sync.aligned.m8n8.trans.b16 %0, %0;" : "+r"(word));
    return word;
  }

  template <transfer_kind Kind = transfer_kind::plain, class Vector>
  TILE_DEVICE static void lds_store(u32 address, const Vector& v) {
    if constexpr (Kind == transfer_kind::plain)
      store_aligned(shared_memory + address, v);
    else
      asm volatile("stmatrix.sync.aligned.m8n8.x4.shared.b16 [%0], {%1, %2, %3, %4};" ::"r"(shared_address(address)),
                   "r"(v.words[0]), "r"(v.words[1]), "r"(v.words[2]), "r"(v.words[3])
                   : "memory");
  }

  template <class Vector> TILE_DEVICE static Vector global_load(const void* from) { return load_aligned<Vector>(from); }

  // Word by word. 16-bit values that start in the middle of a word are shifted into place.
  template <class Vector> TILE_DEVICE static Vector load_unaligned(const typename Vector::value_type* from) {
    static_assert(sizeof(*from) == 2 || sizeof(*from) == 4);
    Vector value;
    const bool straddles = reinterpret_cast<u64>(from) % 4 != 0;
    const auto* const words = reinterpret_cast<const u32*>(from + (straddles ? 1 : 0));
    const auto* const halves = reinterpret_cast<const u16*>(from);
    u32 before = straddles ? u32{halves[0]} << 16 : 0;
    TILE_UNROLL
    for (int i = 0; i < Vector::word_count; ++i) {
      const u32 word = straddles && i + 1 == Vector::word_count ? halves[2 * i + 1] : words[i];
      value.words[i] = __funnelshift_l(before, word, straddles ? 16 : 0);
      before = word;
    }
    return value;
  }

  // nvcc splits a plain store into words if it cannot follow the pointer's alignment.
  template <class Vector> TILE_DEVICE static void global_store(void* to, const Vector& value) {
    const auto& w = value.words;
    if constexpr (Vector::bytes == 16)
      asm volatile("st.global.v4.b32 [%0], {%1, %2, %3, %4};" ::"l"(__cvta_generic_to_global(to)), "r"(w[0]), "r"(w[1]),
                   "r"(w[2]), "r"(w[3])
                   : "memory");
    else if constexpr (Vector::bytes == 8)
      asm volatile("st.global.v2.b32 [%0], {%1, %2};" ::"l"(__cvta_generic_to_global(to)), "r"(w[0]), "r"(w[1])
                   : "memory");
    else
      store_aligned(to, value);
  }
};

}  // namespace tile::arch
