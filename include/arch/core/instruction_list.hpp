// Finds a target's instructions by trying its specializations, so that no second list can disagree with them.
#pragma once

#include <arch/core/mma.hpp>

namespace tile::arch {

template <class... Types> struct type_list {};

// Calls visit(std::type_identity<T>{}) for each type.
template <class... Types, class Visit>
constexpr void for_each_type(type_list<Types...> /*list*/, [[maybe_unused]] Visit visit) {
  (visit(std::type_identity<Types>{}), ...);
}

namespace detail {

template <class Mma> using if_present = std::conditional_t<mma_instruction<Mma>, type_list<Mma>, type_list<>>;

template <class... Left, class... Right>
type_list<Left..., Right...> operator+(type_list<Left...> left, type_list<Right...> right);

template <class... Lists> using joined = decltype((type_list<>{} + ... + Lists{}));

template <class Target, class A, class B, class C, class Flags, class... Shapes>
joined<if_present<typename Shapes::type::template instruction<Target, A, B, C, Flags>>...> of_shapes(
    boost::hana::basic_tuple<Shapes...>* shapes);

}  // namespace detail

// The target's instructions for these types, in all shapes.
template <class Target, class A, class B, class C, class Flags = default_flags>
using instructions_for =
    decltype(detail::of_shapes<Target, A, B, C, Flags>(static_cast<typename Target::shapes*>(nullptr)));

namespace detail {

template <class Target, class Flags, class C, class A, class... Bs>
using with_each_b = joined<instructions_for<Target, A, Bs, C, Flags>...>;

// A and B may each be any of the inputs.
template <class Target, class Flags, class C, class... Inputs>
using of_kin = joined<with_each_b<Target, Flags, C, Inputs, Inputs...>...>;

template <class Target, class Flags>
using with_flags =
    joined<of_kin<Target, Flags, f64, f64>, of_kin<Target, Flags, f32, f32>, of_kin<Target, Flags, f32, tf32>,
           of_kin<Target, Flags, f32, f16>, of_kin<Target, Flags, f16, f16>, of_kin<Target, Flags, f32, bf16>,
           of_kin<Target, Flags, bf16, bf16>, of_kin<Target, Flags, f32, e4m3, e5m2, e2m1>,
           of_kin<Target, Flags, f32, e4m3fnuz, e5m2fnuz>, of_kin<Target, Flags, i32, i8, u8>,
           of_kin<Target, Flags, i32, i4, u4>>;

}  // namespace detail

// All of the target's instructions that take any of these flags.
template <class Target, class... Flags> using instructions_with = detail::joined<detail::with_flags<Target, Flags>...>;

template <class Target>
using all_instructions = instructions_with<Target, default_flags, multi_block_flags, sparse_flags, scaled_flags>;

}  // namespace tile::arch
