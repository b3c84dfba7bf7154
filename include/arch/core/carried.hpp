#pragma once

#include <arch/core/vector.hpp>

namespace tile::arch {

template <class T, int N> struct whole_values {
  T values[N];

  TILE_FN T operator[](int i) const { return values[i]; }
  TILE_FN void set(int i, T value) { values[i] = value; }

  TILE_FN whole_values& operator=(const vector<T, N>& words) {
    TILE_UNROLL
    for (int i = 0; i < N; ++i) values[i] = words[i];
    return *this;
  }

  TILE_FN operator vector<T, N>() const {  // NOLINT(google-explicit-constructor)
    vector<T, N> words;
    TILE_UNROLL
    for (int i = 0; i < N; ++i) words.set(i, values[i]);
    return words;
  }
};

// A vector as a loop should carry it. Given the halves of 64-bit values, ptxas moves them about in every turn.
#ifdef TILE_BACKEND_CUDA
template <class Vector, class T = typename Vector::value_type>
using carried = std::conditional_t<bits_of<T> == 64, whole_values<T, Vector::size>, Vector>;
#else
template <class Vector> using carried = Vector;
#endif

}  // namespace tile::arch
