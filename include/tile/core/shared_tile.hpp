#pragma once

#include <tile/core/register_tile.hpp>

namespace tile {

// A row-major tile in LDS. Its address is an offset into the block's allocation.
template <class Target, class T, shared_layout Layout> struct shared_tile {
  u32 address;
};

enum class direction { read, write };

// How a register tile moves to or from LDS.
struct lds_transfer {
  distribution ordered;   // the tile, with the values of each instruction in consecutive registers
  int length = 0;         // values in one instruction
  bool matrices = false;  // NVIDIA's ldmatrix or stmatrix, in which a lane points to another lane's row
  lds_access access;
};

template <class Target, class T> constexpr lds_transfer plan_transfer(const distribution& layout, direction way) {
  const int run = column_run(layout, 8 * max_access_bytes / bits_of<T>);
  lds_transfer plan{columns_first(layout, run), run, false, {layout.lanes}};
  int bytes = run * bits_of<T> / 8;

  const bool in_quads = bytes == 4 && layout.lanes[0] == col_bit(run) && layout.lanes[1] == col_bit(2 * run);
  const bool offered = way == direction::read ? Target::has_matrix_lds_load : Target::has_matrix_lds_store;
  const int next = stepping(run, {}).size;
  const digits& registers = plan.ordered.registers;
  if (offered && in_quads && registers[next].radix == 2 && registers[next + 1].radix == 2) {
    plan.matrices = true;
    plan.length = 4 * run;
    plan.access.lanes = {layout.lanes[2], layout.lanes[3], layout.lanes[4], registers[next], registers[next + 1]};
    bytes = max_access_bytes;
  }
  plan.access.phase = way == direction::read ? Target::lds_read_phase(bytes) : Target::lds_write_phase(bytes);
  return plan;
}

// The layout for a tile that is written from one distribution and read into another, swizzled for the target's banks.
template <class Target, class T>
constexpr shared_layout shared_layout_for(const distribution& written, const distribution& read) {
  return swizzled_for(written.rows(), written.cols() * bits_of<T> / 8, bits_of<T>,
                      plan_transfer<Target, T>(read, direction::read).access,
                      plan_transfer<Target, T>(written, direction::write).access);
}

}  // namespace tile
