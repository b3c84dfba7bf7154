// Operators on tiles, vectors and numbers. A number takes the type of the tile beside it.
#pragma once

#include <arch/core/scalar_math.hpp>
#include <tile/op/map.hpp>

namespace tile {

inline constexpr f32 infinity = bit_cast<f32>(arch::f32_infinity);
inline constexpr f32 largest_f32 = 3.40282347e38F;

// Functions to combine values with. Of a number and a NaN, the larger and the smaller are the number.
struct add {
  template <class T> TILE_FN T operator()(T a, T b) const { return a + b; }
};

// NOLINTBEGIN(misc-redundant-expression): a != a finds NaN
struct larger {
  TILE_FN f32 operator()(f32 a, f32 b) const { return arch::max(a, b); }
  template <class T> TILE_FN T operator()(T a, T b) const { return a < b || a != a ? b : a; }
};

struct smaller {
  TILE_FN f32 operator()(f32 a, f32 b) const { return arch::min(a, b); }
  template <class T> TILE_FN T operator()(T a, T b) const { return b < a || a != a ? b : a; }
};
// NOLINTEND(misc-redundant-expression)

namespace detail {

template <class A, class B> struct common_value;
template <any_tile A, class B> struct common_value<A, B> : std::type_identity<typename A::value_type> {};
template <class A, any_tile B> struct common_value<A, B> : std::type_identity<typename B::value_type> {};
template <in_flight A, class B>
  requires(!any_tile<B>)
struct common_value<A, B> : std::type_identity<typename A::value_type> {};
template <class A, in_flight B>
  requires(!any_tile<A> && !in_flight<A>)
struct common_value<A, B> : std::type_identity<typename B::value_type> {};
template <any_tile A, any_tile B> struct common_value<A, B> {
  using first = typename A::value_type;
  using second = typename B::value_type;
  using type =
      std::conditional_t<std::is_same_v<first, second>, first, decltype(sum_type<first>{} + sum_type<second>{})>;
};

template <class A, class B> inline constexpr bool shapes_agree = true;
template <any_tile A, any_tile B>
inline constexpr bool shapes_agree<A, B> = broadcasts_to(A::layout, B::layout) || broadcasts_to(B::layout, A::layout);

// Integers are computed in 64 bits and then wrap, as they do in the matrix instructions. Narrow floats go through f32.
template <class T> using computed_as = std::conditional_t<is_integer<T>, i64, sum_type<T>>;

}  // namespace detail

// Operands go by value, because nvcc cannot refer to a host constant.
// NOLINTBEGIN(bugprone-macro-parentheses)
#define TILE_ELEMENTWISE(NAME, RESULT, EXPRESSION)                                                               \
  template <class A, class B, class T = typename detail::common_value<A, B>::type> TILE_FN auto NAME(A a, B b) { \
    static_cast<void>(enforce<detail::shapes_agree<A, B>, rules::same_shapes.id>{});                             \
    return map(                                                                                                  \
        [](auto first, auto second) {                                                                            \
          const auto x = number_cast<detail::computed_as<T>>(first);                                             \
          const auto y = number_cast<detail::computed_as<T>>(second);                                            \
          return static_cast<RESULT>(EXPRESSION);                                                                \
        },                                                                                                       \
        a, b);                                                                                                   \
  }
// NOLINTEND(bugprone-macro-parentheses)

TILE_ELEMENTWISE(operator+, T, x + y)
TILE_ELEMENTWISE(operator-, T, x - y)
TILE_ELEMENTWISE(operator*, T, (x * y))
TILE_ELEMENTWISE(operator/, T, x / y)
TILE_ELEMENTWISE(operator<, bool, x < y)
TILE_ELEMENTWISE(operator<=, bool, x <= y)
TILE_ELEMENTWISE(operator>, bool, x > y)
TILE_ELEMENTWISE(operator>=, bool, x >= y)
TILE_ELEMENTWISE(equal, bool, x == y)
TILE_ELEMENTWISE(maximum, T, larger{}(x, y))
TILE_ELEMENTWISE(minimum, T, smaller{}(x, y))
#undef TILE_ELEMENTWISE

template <any_tile Tile> TILE_FN Tile operator-(const Tile& tile) { return tile * -1; }

// 16-bit floats multiply two at a time.
template <class Target, int Mantissa, distribution Layout>
TILE_FN auto operator*(register_tile<Target, half_float<Mantissa>, Layout> a,
                       register_tile<Target, half_float<Mantissa>, Layout> b) {
  TILE_UNROLL
  for (int w = 0; w < a.values.word_count; ++w)
    a.values.words[w] = arch::multiply_pairs<half_float<Mantissa>>(a.values.words[w], b.values.words[w]);
  return a;
}

template <any_tile Mask, class A, class B> TILE_FN auto where(const Mask& mask, A if_true, B if_false) {
  return map([](bool is_true, auto a, auto b) { return is_true ? a : static_cast<decltype(a)>(b); }, mask, if_true,
             if_false);
}

}  // namespace tile
