// RDNA2 has no matrix instruction, so it gets one made of its dot products and multiply-adds.
#pragma once

#include <arch/amdgcn/amdgcn_mma.hpp>
#include <arch/core/lane_mma.hpp>

namespace tile::arch {

struct dot_instructions {
  template <class A, class B, class C> TILE_FN static C dot(const vector<A, 4>& a, const vector<B, 4>& b, C c) {
    if constexpr (both_of<A, B, f16>)
      return __builtin_amdgcn_fdot2(bits(a.words[1]), bits(b.words[1]),
                                    __builtin_amdgcn_fdot2(bits(a.words[0]), bits(b.words[0]), c, false), false);
    else if constexpr (both_of<A, B, i8>)
      return __builtin_amdgcn_sdot4(bits(a), bits(b), c, false);
    else if constexpr (both_of<A, B, u8>)
      return static_cast<C>(__builtin_amdgcn_udot4(bits(a), bits(b), c, false));
    else
      return multiply_and_add::dot(a, b, c);
  }
};

template <class A, class B, class C, rdna2 Target>
  requires one_of<C, sum_type<A>> && (both_of<A, B, i8, u8> || (one_of<A, f16, bf16, f32, f64> && one_of<B, A>))
struct amdgcn_mma<A, B, C, 16, 16, 4, default_flags, Target> : lane_mma<A, B, C, dot_instructions> {};

}  // namespace tile::arch
