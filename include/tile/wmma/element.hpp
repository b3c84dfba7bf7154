// The element types of fragments: Wavetile's own, and the compilers' and vendors' names for the same formats.
#pragma once

#include <arch/core/numbers.hpp>

// Declared here so that their headers are needed only by those who use them.
// NOLINTBEGIN(bugprone-reserved-identifier)
struct __half;
struct __nv_bfloat16;
struct __nv_fp8_e4m3;
struct __nv_fp8_e5m2;
struct hip_bfloat16;
struct __hip_bfloat16;
struct __hip_fp8_e4m3;
struct __hip_fp8_e5m2;
struct __hip_fp8_e4m3_fnuz;
struct __hip_fp8_e5m2_fnuz;
// NOLINTEND(bugprone-reserved-identifier)

namespace tile::wmma {

namespace precision {
struct tf32;  // floats, of which the instruction ignores the low 13 bits
}

namespace detail {

template <class Number, class Stored> struct element_as {
  using number = Number;  // the format, by Wavetile's name
  using stored = Stored;  // what memory and x[] hold
};

template <class T> struct element : element_as<T, std::conditional_t<bits_of<T> == 4, packed<T>, T>> {};
template <class T> struct element<packed<T>> : element<T> {};
template <> struct element<precision::tf32> : element_as<tf32, f32> {};

// NOLINTNEXTLINE(bugprone-macro-parentheses)
#define TILE_SAME_FORMAT(FOREIGN, NUMBER) \
  template <> struct element<FOREIGN> : element_as<NUMBER, FOREIGN> {}

TILE_SAME_FORMAT(__half, f16);
TILE_SAME_FORMAT(__nv_bfloat16, bf16);
TILE_SAME_FORMAT(__nv_fp8_e4m3, e4m3);
TILE_SAME_FORMAT(__nv_fp8_e5m2, e5m2);
TILE_SAME_FORMAT(hip_bfloat16, bf16);
TILE_SAME_FORMAT(__hip_bfloat16, bf16);
TILE_SAME_FORMAT(__hip_fp8_e4m3, e4m3);
TILE_SAME_FORMAT(__hip_fp8_e5m2, e5m2);
TILE_SAME_FORMAT(__hip_fp8_e4m3_fnuz, e4m3fnuz);
TILE_SAME_FORMAT(__hip_fp8_e5m2_fnuz, e5m2fnuz);
#ifdef __FLT16_MAX__
TILE_SAME_FORMAT(_Float16, f16);
#endif
#ifdef TILE_BACKEND_HIP
TILE_SAME_FORMAT(__bf16, bf16);
#endif

#undef TILE_SAME_FORMAT

}  // namespace detail

template <class T> using number_of = typename detail::element<T>::number;

}  // namespace tile::wmma
