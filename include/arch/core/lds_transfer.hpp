// How a register tile moves to or from LDS.
#pragma once

#include <arch/core/shared_layout.hpp>

namespace tile {

enum class direction { read, write };

enum class transfer_kind {
  plain,        // each lane moves the run of columns that it points to
  matrices,     // NVIDIA's ldmatrix and stmatrix, in which a lane points to another lane's row
  transposing,  // a lane points to a run of columns and receives a run of rows
};

struct lds_transfer {
  transfer_kind kind = transfer_kind::plain;
  distribution ordered{};  // the tile, with the values of each instruction in consecutive registers
  int length = 0;          // values that one instruction gives a lane
  int bytes = 0;           // bytes that a lane points to
  digits lanes{};          // where the lanes point
};

constexpr lds_transfer plain_transfer(const distribution& layout, int element_bits) {
  const int run = column_run(layout, 8 * max_access_bytes / element_bits);
  return {transfer_kind::plain, columns_first(layout, run), run, run * element_bits / 8, layout.lanes};
}

// AMD's transposing loads lay what `group` lanes point to end to end, as rows of `group` values, and give each lane one
// column. Returns where the lanes must point for a result in `layout`, or nothing if no such load gives it.
constexpr digits transposing_lanes(const distribution& layout, int length, int group) {
  const int length_bits = stepping(length, {}).size;
  const int group_bits = stepping(group, {}).size;
  digits lanes;
  for (int bit = 0; bit < length_bits; ++bit)
    if (layout.lanes[bit] != col_bit(1 << bit) || layout.registers[bit].radix != 2) return {};
  for (int bit = length_bits; bit < group_bits; ++bit) lanes.push(layout.lanes[bit]);
  for (int bit = 0; bit < length_bits; ++bit) lanes.push(layout.registers[bit]);
  for (int bit = group_bits; bit < layout.lanes.size; ++bit) lanes.push(layout.lanes[bit]);
  return lanes;
}

}  // namespace tile
