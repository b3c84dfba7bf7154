#pragma once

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
struct predicated_reader {
  static constexpr u32 max_span = 0x7fff0000;
  static constexpr u32 skip = max_span;

  const char* base;

  template <class Vector> TILE_DEVICE Vector read(u32 offset, bool live) const {
    return live && offset != skip ? load_aligned<Vector>(base + offset) : Vector{};
  }
};

// Four 8x8 matrices of 16-bit values, one to a register. Each lane gives the address of one row.
TILE_DEVICE void load_matrices(u32 address, u32 (&words)[4]) {
  asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
               : "=r"(words[0]), "=r"(words[1]), "=r"(words[2]), "=r"(words[3])
               : "r"(address)
               : "memory");
}

TILE_DEVICE void store_matrices(u32 address, const u32 (&words)[4]) {
  asm volatile("stmatrix.sync.aligned.m8n8.x4.shared.b16 [%0], {%1, %2, %3, %4};" ::"r"(address), "r"(words[0]),
               "r"(words[1]), "r"(words[2]), "r"(words[3])
               : "memory");
}

}  // namespace tile::arch
