#pragma once

#include <tile/core/register_tile.hpp>

namespace tile {

// A row-major tile in LDS. Its address is an offset into the block's allocation.
template <class Target, class T, shared_layout Layout> struct shared_tile {
  u32 address;
};

constexpr bool lies_within(const distribution& layout, const shared_layout& shared, int element_bits) {
  return layout.rows() <= shared.rows && layout.cols() * element_bits <= 8 * shared.panels * shared.pitch;
}

template <class Target, class T> constexpr lds_access access_of(const distribution& layout, direction way) {
  const lds_transfer plan = Target::plan_transfer(layout, bits_of<T>, way);
  return {plan.lanes, Target::lds_phase_of(plan.bytes, way)};
}

// The layout for a tile that is written from one distribution and read into another, swizzled for the target's banks.
template <class Target, class T>
constexpr shared_layout shared_layout_for(const distribution& written, const distribution& read) {
  const int row_bytes = written.cols() * bits_of<T> / 8;
  return swizzled_for({written.rows(), binary_factor(row_bytes), row_bytes / binary_factor(row_bytes)}, bits_of<T>,
                      access_of<Target, T>(read, direction::read), access_of<Target, T>(written, direction::write));
}

}  // namespace tile
