#pragma once

#include <arch/amdgcn/builtins.hpp>
#include <arch/core/mma.hpp>

namespace tile::arch {

// One matrix instruction of one target. Each family's header specializes it.
template <class A, class B, class C, int M, int N, int K, class Flags, class Target>
struct amdgcn_mma : missing_instruction<Target> {};

}  // namespace tile::arch

// Specializes amdgcn_mma for the targets that meet the concept TARGETS. The last argument is the builtin's call, in
// terms of a, b and c.
// NOLINTBEGIN(bugprone-macro-parentheses)
#define TILE_AMDGCN_MMA(TARGETS, DESCRIPTION, A, B, C, M, N, K, ...)                                           \
  template <class Flags, TARGETS Target>                                                                       \
  struct amdgcn_mma<A, B, C, M, N, K, Flags, Target> : DESCRIPTION<A, B, C, M, N, K, Target> {                 \
    using description = DESCRIPTION<A, B, C, M, N, K, Target>;                                                 \
    TILE_FN static auto exec(const typename description::AVecType& a, const typename description::BVecType& b, \
                             const typename description::CVecType& c) {                                        \
      return bit_cast<typename description::CVecType>(__VA_ARGS__);                                            \
    }                                                                                                          \
  }
// NOLINTEND(bugprone-macro-parentheses)
