// Rounding to i8 and fp8.
#pragma once

#include <arch/core/byte_numbers.hpp>
#include <tile/op/map.hpp>

namespace tile {

template <class T>
concept quantized_type = one_of<T, i8, e4m3, e5m2, e4m3fnuz, e5m2fnuz>;

template <quantized_type T> constexpr f32 largest_quantized() {
  if constexpr (std::is_same_v<T, i8>)
    return 127;
  else
    return arch::widen<T::format>(T::format.largest());
}

// To nearest even, and a number too large becomes the largest. For i8 that is 127 or -127, and NaN becomes 0.
template <quantized_type To, class Target, distribution Layout>
TILE_FN register_tile<Target, To, Layout> quantize(const register_tile<Target, f32, Layout>& tile) {
  register_tile<Target, To, Layout> result;
  const auto value = [&](int i) { return tile.values[lesser(i, result.size - 1)]; };
  TILE_UNROLL
  for (int i = 0; i < result.size; i += 4)
    result.values.words[i / 4] = arch::nearest_bytes<To>(value(i), value(i + 1), value(i + 2), value(i + 3));
  return result;
}

}  // namespace tile
