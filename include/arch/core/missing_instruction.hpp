#pragma once

#include <arch/core/numbers.hpp>
#include <arch/core/rules.hpp>

namespace tile::arch {

// The same bits in the other flavour of fp8.
template <class T>
using other_flavour =
    std::conditional_t<one_of<T, e4m3>, e4m3fnuz,
                       std::conditional_t<one_of<T, e5m2>, e5m2fnuz,
                                          std::conditional_t<one_of<T, e4m3fnuz>, e4m3,
                                                             std::conditional_t<one_of<T, e5m2fnuz>, e5m2, T>>>>;

template <class Target, class T>
concept reads_fp8_as = requires { Target::template mma<T, T, f32, 16, 16, 16>::OpType; } ||
                       requires { Target::template mma<T, T, f32, 16, 16, 32>::OpType; } ||
                       requires { Target::template mma<T, T, f32, 16, 16, 64>::OpType; } ||
                       requires { Target::template mma<T, T, f32, 16, 8, 32>::OpType; };

template <class Target, class A, class B> constexpr rule why_missing() {
  if constexpr (!one_of<A, other_flavour<A>> && reads_fp8_as<Target, other_flavour<A>>)
    return one_of<A, e4m3, e5m2> ? rules::fp8_is_fnuz : rules::fp8_is_ocp;
  else if constexpr (!one_of<B, void>)
    return why_missing<Target, B, void>();
  else
    return rules::has_instruction;
}

// The base of an instruction that its target lacks. Any use of its registers or of exec is one error.
template <class Target, class A = void, class B = void> struct missing_instruction {
  struct AVecType {
    broken_rule<why_missing<Target, A, B>().id, Target> reason;
  };
  using BVecType = AVecType;
  using CVecType = AVecType;

  template <class Left = int, class Right = int, class Sum = int, class... More>
  TILE_FN static Sum exec(const Left& /*a*/, const Right& /*b*/, const Sum& c, const More&... /*more*/) {
    static_cast<void>(broken_rule<why_missing<Target, A, B>().id, Target>{});
    return c;
  }
};

}  // namespace tile::arch
