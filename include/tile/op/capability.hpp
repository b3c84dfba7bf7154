// Which products a target supports, derived from its instructions. An input type that it lacks is widened to one that
// holds it exactly. A 16-bit accumulator that it lacks is summed in f32, and rounded after each product.
#pragma once

#include <arch/core/instruction_list.hpp>
#include <arch/core/number_names.hpp>
#include <tile/core/mma_offer.hpp>
#include <tile/core/targets.hpp>

namespace tile {

namespace detail {

template <class Target, class A, class B, class C, class Flags = arch::default_flags>
inline constexpr bool has_instruction =
    !std::is_same_v<arch::instructions_for<Target, A, B, C, Flags>, arch::type_list<>>;

// bf16 rather than f16, in which the least fp8 numbers would be subnormal, and so flushed on gfx90a.
template <class T>
using exactly_wider = std::conditional_t<one_of<T, i4, u4>, i8,
                                         std::conditional_t<one_of<T, e4m3, e5m2, e4m3fnuz, e5m2fnuz, e2m1>, bf16,
                                                            std::conditional_t<one_of<T, tf32>, f32, T>>>;

template <class... Mma> constexpr mma_offer with_instructions(mma_offer offer, arch::type_list<Mma...> /*list*/) {
  (offer.instructions.push({Mma::kM, Mma::kN, Mma::kK}), ...);
  offer.uses_matrix_cores = ((Mma::OpType != arch::mma_kind::lane_arithmetic) && ...);
  ((offer.distinct_lanes = Mma::kBNLane * Mma::kABKLane), ...);
  return offer;
}

}  // namespace detail

// The type in which the target's instructions take an input.
template <class Target, class T>
using instruction_input =
    std::conditional_t<detail::has_instruction<Target, T, T, sum_type<T>>, T, detail::exactly_wider<T>>;

template <class Target, class A, class B, class C, class Flags = arch::default_flags> struct composition {
  using a_type = instruction_input<Target, A>;
  using b_type = instruction_input<Target, B>;
  using c_type = std::conditional_t<detail::has_instruction<Target, a_type, b_type, C, Flags>, C, sum_type<A>>;

  // Inputs of different widths number k differently.
  static constexpr bool has_valid_types =
      bits_of<a_type> == bits_of<b_type> && (one_of<C, sum_type<A>> || (bits_of<C> == 16 && arch::both_of<A, B, C>));

  static constexpr mma_offer offer = detail::with_instructions(
      {number_name<A>, number_name<C>, number_name<a_type>, number_name<c_type>, bits_of<A> == 4 || bits_of<B> == 4},
      std::conditional_t<has_valid_types, arch::instructions_for<Target, a_type, b_type, c_type, Flags>,
                         arch::type_list<>>{});
};

// A result is stored in its accumulator's type, or converted to any type of whole bytes but a scale.
template <class T>
inline constexpr bool is_output_type = !number_name<T>.empty() && bits_of<T> >= 8 && !one_of<T, e8m0>;

// The query at compile time.
template <class Target, class Input, class Output, class Accumulator, int M, int N, int K>
inline constexpr mma_support mma_support_of =
    is_output_type<Output> ? composition<Target, Input, Input, Accumulator>::offer.support({M, N, K})
                           : mma_support::none;

struct mma_request {
  std::string_view input, output, accumulator;
  int m = 0, n = 0, k = 0;
};

namespace detail {

using input_types = arch::type_list<f64, f32, tf32, f16, bf16, e4m3, e5m2, e4m3fnuz, e5m2fnuz, e2m1, i8, u8, i4, u4>;

template <class... Inputs> constexpr bool names_output(std::string_view name, arch::type_list<Inputs...> /*types*/) {
  return name == number_name<i32> || ((name == number_name<Inputs> && is_output_type<Inputs>) || ...);
}

}  // namespace detail

// One offer for each input type and each of its accumulator types. Those that the target lacks have no instructions.
template <class Target> constexpr mma_offers offers_of(Target /*target*/) {
  mma_offers offers;
  arch::for_each_type(detail::input_types{}, [&]<class T>(std::type_identity<T> /*input*/) {
    offers.push(composition<Target, T, T, sum_type<T>>::offer);
    if constexpr (bits_of<T> == 16) offers.push(composition<Target, T, T, T>::offer);
  });
  return offers;
}

// The offers of the first target that runs on a processor such as "gfx1151" or "sm_90"; none if it is unknown.
template <class... Targets> constexpr mma_offers offers_on(std::string_view processor) {
  if constexpr (sizeof...(Targets) == 0) {
    // Naming the pack keeps the targets' tables from being compiled unless this is called.
    return offers_on<Targets..., TILE_ALL_TARGETS>(processor);
  } else {
    mma_offers offers;
    static_cast<void>(((Targets::runs_on(processor) && (offers = offers_of(Targets{}), true)) || ...));
    return offers;
  }
}

// The query at run time.
template <class... Targets> constexpr mma_support query_mma(std::string_view processor, const mma_request& request) {
  for (const mma_offer& offer : offers_on<Targets...>(processor))
    if (offer.input == request.input && offer.accumulator == request.accumulator &&
        detail::names_output(request.output, detail::input_types{}))
      return offer.support({request.m, request.n, request.k});
  return mma_support::none;
}

}  // namespace tile
