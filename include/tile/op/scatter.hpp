// Stores each element of a tile to a place of its own.
#pragma once

#include <tile/core/matrix.hpp>
#include <tile/op/map.hpp>

namespace tile {

// to[index] = value, where the index is from 0 to count - 1. No two of those may be equal.
template <class T, any_tile Indices, any_tile Values>
TILE_FN void scatter(T* to, i64 count, const Indices& indices, const Values& values) {
  const auto alike = broadcast<Indices::layout>(values);
  const matrix<T> line{to, 1, count};
  TILE_UNROLL
  for (int i = 0; i < indices.size; ++i)
    if (static_cast<u64>(indices.values[i]) < static_cast<u64>(count)) line(0, indices.values[i]) = alike.values[i];
}

}  // namespace tile
