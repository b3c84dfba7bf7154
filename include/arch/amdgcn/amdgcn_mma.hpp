// What the matrix instructions of AMD's families share.
#pragma once

#include <arch/amdgcn/builtins.hpp>
#include <arch/amdgcn/families.hpp>
#include <arch/core/mma.hpp>
#include <arch/core/trace.hpp>

namespace tile::arch {

// One matrix instruction of one target. Each family's header specializes it.
template <class A, class B, class C, int M, int N, int K, class Flags, class Target>
struct amdgcn_mma : missing_instruction<Target, A, B> {};

// AMD's pattern: the low lane bits pick a row of A or a column of B and C, and `groups` groups of lanes take turns at
// runs of the other axis.
constexpr distribution operand_layout(int rows, int k, int groups, int run, int copies = 1) {
  return distribute({.copies = {copies},
                     .rows = {rows},
                     .cols = {k / (groups * run), groups, run},
                     .lanes = {copy_factor(0), col_factor(1), row_factor(0)},
                     .registers = {col_factor(0), col_factor(2)}});
}

constexpr distribution result_layout(int size, int groups, int run) {
  return transposed(operand_layout(size, size, groups, run));
}

// The shape and types of one specialization, for its family to lay out.
struct mma_signature {
  mma_form form;
  int size, k;  // M and N are equal
  int a_bits, b_bits, c_bits;
  int wave_size;

  constexpr int sparsity() const { return form == mma_form::sparse ? 2 : 1; }
};

// The mnemonics' fp8 and bf8 are FNUZ on gfx942 and OCP everywhere else. A type that would be misread matches neither.
template <class T, class Target>
concept reads_as_fp8 = one_of<T, std::conditional_t<cdna3<Target>, e4m3fnuz, e4m3>>;
template <class T, class Target>
concept reads_as_bf8 = one_of<T, std::conditional_t<cdna3<Target>, e5m2fnuz, e5m2>>;

template <class Target, class C> constexpr bool obeys(mma_controls controls) {
  const int scale_bytes = controls.form == mma_form::scaled ? 4 : 1;
  return (!controls.clamp || (is_integer<C> && !cdna<Target>)) &&
         (!controls.high_half || (bits_of<C> == 16 && rdna3<Target>)) &&
         static_cast<u32>(controls.a_scale_byte | controls.b_scale_byte) < static_cast<u32>(scale_bytes);
}

}  // namespace tile::arch

// NOLINTBEGIN(bugprone-macro-parentheses)
// What exec takes after a, b and c. `positions` has two bits for each value of a.
#define TILE_OPERANDS_dense
#define TILE_OPERANDS_multi_block
#define TILE_OPERANDS_sparse , u32 positions
#define TILE_OPERANDS_scaled , vector<e8m0, 4> a_scales, vector<e8m0, 4> b_scales

// Specializes amdgcn_mma where the condition WHEN holds of Target, A and B. LAYOUTS is a function of the signature, and
// the last argument is the builtin's call.
#define TILE_AMDGCN_MMA(KIND, LAYOUTS, FORM, WHEN, C, M, K, ...)                                                  \
  template <class A, class B, class Flags, class Target>                                                          \
    requires(Flags::controls.form == mma_form::FORM && WHEN && obeys<Target, C>(Flags::controls))                 \
  struct amdgcn_mma<A, B, C, M, M, K, Flags, Target>                                                              \
      : mma_description<mma_kind::KIND, A, B, C, Flags,                                                           \
                        LAYOUTS({mma_form::FORM, M, K, bits_of<A>, bits_of<B>, bits_of<C>, Target::wave_size})> { \
    TILE_FN static auto exec(const typename amdgcn_mma::AVecType& a, const typename amdgcn_mma::BVecType& b,      \
                             const typename amdgcn_mma::CVecType& c TILE_OPERANDS_##FORM, call_site site = {}) {  \
      TILE_TRACE(site);                                                                                           \
      return bit_cast<typename amdgcn_mma::CVecType>(__VA_ARGS__);                                                \
    }                                                                                                             \
  }

// DEFINE(WHEN, NAME, ...) for each of the four builtins whose names go on with the formats of A and B.
#define TILE_FP8_PAIRS(DEFINE, NAME, ...)                                                    \
  DEFINE((reads_as_fp8<A, Target> && reads_as_fp8<B, Target>), NAME##_fp8_fp8, __VA_ARGS__); \
  DEFINE((reads_as_fp8<A, Target> && reads_as_bf8<B, Target>), NAME##_fp8_bf8, __VA_ARGS__); \
  DEFINE((reads_as_bf8<A, Target> && reads_as_fp8<B, Target>), NAME##_bf8_fp8, __VA_ARGS__); \
  DEFINE((reads_as_bf8<A, Target> && reads_as_bf8<B, Target>), NAME##_bf8_bf8, __VA_ARGS__)

// RDNA's builtins come in two wave sizes.
#define TILE_BOTH_WAVES(LAYOUTS, FORM, WHEN, C, K, NAME, SUFFIX, ...)            \
  TILE_AMDGCN_MMA(wmma, LAYOUTS, FORM, WHEN&& Target::wave_size == 32, C, 16, K, \
                  __builtin_amdgcn_##NAME##_w32##SUFFIX(__VA_ARGS__));           \
  TILE_AMDGCN_MMA(wmma, LAYOUTS, FORM, WHEN&& Target::wave_size == 64, C, 16, K, \
                  __builtin_amdgcn_##NAME##_w64##SUFFIX(__VA_ARGS__))

#define TILE_BOTH(...) (both_of<A, B, __VA_ARGS__>)
#define TILE_ABC bits(a), bits(b), bits(c)
#define TILE_SIGNED_ABC is_signed_integer<A>, bits(a), is_signed_integer<B>, bits(b), bits(c)
// NOLINTEND(bugprone-macro-parentheses)
