// A tuple that device code can use on every compiler.
#pragma once

#include <arch/core/compiler.hpp>
#include <utility>

namespace tile {
namespace detail {

template <std::size_t Index, class T> struct bundled {
  T value;
};

template <class Indices, class... T> struct bundle_of;
// NOLINTNEXTLINE(misc-multiple-inheritance): a base for each value
template <std::size_t... I, class... T> struct bundle_of<std::index_sequence<I...>, T...> : bundled<I, T>... {
  template <class Function> TILE_FN auto apply(Function function) const {
    TILE_INLINE_CALL return function(bundled<I, T>::value...);
  }

  // Calls visit(value, index), with the index as a constant.
  template <class Visit> TILE_FN void for_each([[maybe_unused]] Visit visit) const {
    if constexpr (sizeof...(T) > 0) TILE_INLINE_CALL
      static_cast<void>((visit(bundled<I, T>::value, std::integral_constant<std::size_t, I>{}), ...));
  }
};

}  // namespace detail

template <class... T> struct bundle : detail::bundle_of<std::index_sequence_for<T...>, T...> {
  static constexpr int size = sizeof...(T);

  constexpr explicit bundle(const T&... values) : detail::bundle_of<std::index_sequence_for<T...>, T...>{{values}...} {}
};

template <std::size_t Index, class T> constexpr const T& item(const detail::bundled<Index, T>& from) {
  return from.value;
}

}  // namespace tile
