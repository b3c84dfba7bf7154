// Element-wise operations on register tiles.
#pragma once

#include <arch/core/pair_arithmetic.hpp>
#include <tile/core/register_tile.hpp>

namespace tile {

template <class Function, class Target, distribution Layout, class... T>
TILE_FN auto map(Function function, const register_tile<Target, T, Layout>&... tiles) {
  register_tile<Target, decltype(function(T{}...)), Layout> result{};
  TILE_UNROLL
  for (int i = 0; i < result.size; ++i) TILE_INLINE_CALL
    result.values.set(i, function(tiles.values[i]...));
  return result;
}

template <class To, class Target, class From, distribution Layout>
TILE_FN register_tile<Target, To, Layout> cast(const register_tile<Target, From, Layout>& tile) {
  constexpr bool to_half = std::is_same_v<To, f16> || std::is_same_v<To, bf16>;
  if constexpr (std::is_same_v<To, From>) {
    return tile;
  } else if constexpr (to_half && std::is_same_v<From, i4> && Layout.register_count() % 2 == 0) {
    register_tile<Target, To, Layout> result;
    TILE_UNROLL
    for (int i = 0; i < result.size / 2; ++i)
      result.values.words[i] = arch::widen_nibbles<To>(tile.values.words[i / 4], i % 4);
    return result;
  } else if constexpr (to_half && Layout.register_count() % 2 == 0) {
    register_tile<Target, To, Layout> result;
    TILE_UNROLL
    for (int i = 0; i < result.size / 2; ++i)
      result.values.words[i] =
          arch::narrow_pair<To>(static_cast<f32>(tile.values[2 * i]), static_cast<f32>(tile.values[2 * i + 1]));
    return result;
  } else {
    return map([](From x) { return number_cast<To>(x); }, tile);
  }
}

// 16-bit floats multiply two at a time.
template <class Target, int Mantissa, distribution Layout>
TILE_FN auto operator*(register_tile<Target, half_float<Mantissa>, Layout> a,
                       const register_tile<Target, half_float<Mantissa>, Layout>& b) {
  TILE_UNROLL
  for (int w = 0; w < a.values.word_count; ++w)
    a.values.words[w] = arch::multiply_pairs<half_float<Mantissa>>(a.values.words[w], b.values.words[w]);
  return a;
}

namespace detail {

// Integers are computed in 64 bits and then wrap, as they do in the matrix instructions.
template <class T> using computed_as = std::conditional_t<std::is_same_v<T, i32>, i64, T>;

}  // namespace detail

// NOLINTBEGIN(bugprone-macro-parentheses)
#define TILE_ELEMENTWISE(OP)                                                                                       \
  template <class Target, class T, distribution Layout>                                                            \
  TILE_FN auto operator OP(const register_tile<Target, T, Layout>& a, const register_tile<Target, T, Layout>& b) { \
    return map([](T x, T y) { return static_cast<T>(detail::computed_as<T>{x} OP y); }, a, b);                     \
  }                                                                                                                \
  template <class Target, class T, distribution Layout>                                                            \
  TILE_FN auto operator OP(const register_tile<Target, T, Layout>& a, std::type_identity_t<T> y) {                 \
    return map([y](T x) { return static_cast<T>(detail::computed_as<T>{x} OP y); }, a);                            \
  }                                                                                                                \
  template <class Target, class T, distribution Layout>                                                            \
  TILE_FN auto operator OP(std::type_identity_t<T> x, const register_tile<Target, T, Layout>& b) {                 \
    return map([x](T y) { return static_cast<T>(detail::computed_as<T>{x} OP y); }, b);                            \
  }
// NOLINTEND(bugprone-macro-parentheses)

TILE_ELEMENTWISE(+)
TILE_ELEMENTWISE(-)
TILE_ELEMENTWISE(*)
TILE_ELEMENTWISE(/)

#undef TILE_ELEMENTWISE

}  // namespace tile
