// Global memory through buffer instructions, whose range check turns unwanted lanes off at no cost.
#pragma once

#include <arch/amdgcn/builtins.hpp>

namespace tile::arch {

// Lanes read at 32-bit offsets from a base that the whole wave shares, and that moves in scalar registers.
template <int ResourceFlags> struct buffer_reader {
  static constexpr u32 max_span = 0x7fff0000;  // every offset that is read must be below this
  static constexpr u32 skip = max_span;        // an offset that reads as zero

  const char* base;

  // A reader that is not live reads only zeros, and touches no memory.
  template <class Vector> TILE_FN Vector read(u32 offset, bool live) const {
    const buffer_resource resource =
        __builtin_amdgcn_make_buffer_rsrc(const_cast<char*>(base), 0, live ? max_span : 0, ResourceFlags);
    const auto at = bits(static_cast<std::conditional_t<true, u32, Vector>>(offset));
    if constexpr (Vector::word_count == 4)
      return bit_cast<Vector>(__builtin_amdgcn_raw_buffer_load_b128(resource, at, 0, 0));
    else if constexpr (Vector::word_count == 2)
      return bit_cast<Vector>(__builtin_amdgcn_raw_buffer_load_b64(resource, at, 0, 0));
    else
      return bit_cast<Vector>(__builtin_amdgcn_raw_buffer_load_b32(resource, at, 0, 0));
  }
};

}  // namespace tile::arch
