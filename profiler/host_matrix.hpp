#pragma once

#include <tile/core/matrix.hpp>
#include <vector>

#include "numbers.hpp"

namespace tile::profiler {

// A packed matrix in host memory.
struct host_matrix {
  const number_type* type = nullptr;
  i64 rows = 0;
  i64 cols = 0;
  order storage = row_major;
  std::vector<u8> bytes = std::vector<u8>(type == nullptr ? 0 : rows * cols * type->bytes);

  i64 index(i64 row, i64 col) const { return storage == row_major ? row * cols + col : col * rows + row; }
  f64 at(i64 row, i64 col) const { return type->read(bytes.data(), index(row, col)); }
  void set(i64 row, i64 col, f64 value) { type->write(bytes.data(), index(row, col), value); }
};

}  // namespace tile::profiler
