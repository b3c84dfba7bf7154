// Loads and stores between register tiles and LDS.
#pragma once

#include <arch/core/trace.hpp>
#include <tile/core/shared_tile.hpp>
#include <tile/op/convert.hpp>
#include <utility>

namespace tile {
namespace detail {

template <shared_layout Shared, int... Bit>
TILE_FN u32 flips([[maybe_unused]] u32 linear, std::integer_sequence<int, Bit...> /*bits*/) {
  return (0U ^ ... ^ (((linear >> Bit) & 1U) * std::integral_constant<u32, Shared.swizzle[Bit]>::value));
}

// Shared.offset, for an element known only at run time.
template <shared_layout Shared, int ElementBits> TILE_FN u32 swizzled_offset(coord at) {
  constexpr u32 rows = Shared.rows;
  constexpr u32 pitch = Shared.pitch;
  const u32 byte = static_cast<u32>(at.col) * ElementBits / 8;
  const u32 linear = Shared.panels == 1 ? at.row * pitch + byte : panel_offset(rows, pitch, at.row, byte);
  return linear ^ flips<Shared>(linear, std::make_integer_sequence<int, Shared.swizzle.size>{});
}

// Splits the address of each access into a part for the lane, computed once, and constants.
template <class Target, class T, shared_layout Shared, digits Lanes, digits Waves> struct lds_addresses {
  // Only where both a lane's offset and the swizzle can set a bit must a constant be XORed in. The rest of it is
  // added, so that it folds into the instruction's immediate.
  static constexpr int xor_mask = [] {
    int flipped = 0;
    int lane_bits = 0;
    for (const int flips : Shared.swizzle) flipped |= flips;
    for (const digit& d : Lanes) lane_bits |= Shared.offset(d.step, bits_of<T>);
    for (const digit& d : Waves) lane_bits |= Shared.offset(d.step, bits_of<T>);
    return flipped & lane_bits;
  }();

  u32 lane_part = offset(coord_at<Lanes>(lane_index<Target>()) + coord_at<Waves>(wave_index<Target>()));

  TILE_FN u32 at(coord constant) const {
    const u32 part = offset(constant);
    return (lane_part ^ (part & xor_mask)) + (part & ~xor_mask);
  }

  TILE_FN static u32 offset(coord at) { return swizzled_offset<Shared, bits_of<T>>(at); }
};

}  // namespace detail

// Reads the part of a shared tile that starts at `origin`, a constant multiple of the distribution's size.
template <distribution Layout, class Target, class T, shared_layout Shared>
TILE_FN register_tile<Target, T, Layout> load(shared_tile<Target, T, Shared> from, coord origin = {},
                                              call_site site = {}) {
  TILE_TRACE(site, {from.address, bits_of<T>, &Shared});
  static_cast<void>(enforce<lies_within(Layout, Shared, bits_of<T>), rules::fits_shared_tile.id>{});
  constexpr lds_transfer plan = Target::plan_transfer(Layout, bits_of<T>, direction::read);
  using part = vector<T, plan.length>;
  const detail::lds_addresses<Target, T, Shared, plan.lanes, Layout.waves> addresses;
  register_tile<Target, T, plan.ordered> tile{};
  TILE_UNROLL
  for (int i = 0; i < tile.size / part::size; ++i) {
    const u32 address = from.address + addresses.at(origin + coord_at<plan.ordered.registers>(i * part::size));
    tile.values.set_run(i, Target::template lds_load<part, plan.kind>(address));
  }
  return convert<Layout>(tile);
}

template <class Target, class T, shared_layout Shared, distribution Layout>
TILE_FN void store(shared_tile<Target, T, Shared> to, const register_tile<Target, T, Layout>& tile,
                   call_site site = {}) {
  TILE_TRACE(site, {to.address, bits_of<T>, &Shared});
  static_cast<void>(enforce<lies_within(Layout, Shared, bits_of<T>), rules::fits_shared_tile.id>{});
  constexpr lds_transfer plan = Target::plan_transfer(Layout, bits_of<T>, direction::write);
  constexpr int length = plan.length;
  const detail::lds_addresses<Target, T, Shared, plan.lanes, Layout.waves> addresses;
  const auto ordered = convert<plan.ordered>(tile);
  TILE_UNROLL
  for (int i = 0; i < ordered.size / length; ++i) {
    const u32 address = to.address + addresses.at(coord_at<plan.ordered.registers>(i * length));
    Target::template lds_store<plan.kind>(address, ordered.values.template run<length>(i));
  }
}

template <class Target, class T, shared_layout Shared, class Value, distribution Layout>
  requires(!std::is_same_v<T, Value>)
TILE_FN void store(shared_tile<Target, T, Shared> /*to*/, const register_tile<Target, Value, Layout>& /*tile*/) {
  static_cast<void>(enforce<std::is_same_v<T, Value>, rules::stores_own_type.id>{});
}

}  // namespace tile
