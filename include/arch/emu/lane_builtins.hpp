// Stand-ins for RDNA2's dot products, for a lane's index and for the exchange between the halves of a wave64.
#pragma once

#include <arch/emu/builtins.hpp>

namespace tile::emu {

template <class T, class Sum, class Word> Sum dot(Word a, Word b, Sum c) {
  using values = vector<T, 32 / bits_of<T>>;
  for (int i = 0; i < values::size; ++i)
    c += number_cast<Sum>(bit_cast<values>(a)[i]) * number_cast<Sum>(bit_cast<values>(b)[i]);
  return c;
}

}  // namespace tile::emu

namespace tile::arch {

template <int WaveSize> u32 lane_in_wave() { return emu::lane(); }

// NOLINTBEGIN(bugprone-reserved-identifier)
template <class T> f32 __builtin_amdgcn_fdot2(any_bits<T> a, any_bits<T> b, f32 c, bool /*clamp*/) {
  return emu::dot<f16>(a, b, c);
}
template <class T> i32 __builtin_amdgcn_sdot4(any_bits<T> a, any_bits<T> b, i32 c, bool /*clamp*/) {
  return static_cast<i32>(emu::dot<i8, i64>(a, b, c));
}
template <class T> u32 __builtin_amdgcn_udot4(any_bits<T> a, any_bits<T> b, u32 c, bool /*clamp*/) {
  return emu::dot<u8>(a, b, c);
}
template <class T> u32 __builtin_amdgcn_permlane64(any_bits<T> value) {
  return emu::read_lane(value, emu::lane() ^ 32U);
}
// NOLINTEND(bugprone-reserved-identifier)

}  // namespace tile::arch
