// An accumulator may still be in flight, so it is no tile. Operations that are given one say so, once.
#pragma once

#include <arch/core/rules.hpp>
#include <tile/core/register_tile.hpp>

namespace tile {

template <class T>
concept in_flight = requires { typename T::scale_tile; };

// Goes on with the result, so that no other error follows.
template <in_flight Sum> TILE_FN auto refuse_in_flight(Sum sum) {
  static_cast<void>(enforce<!in_flight<Sum>, rules::is_settled.id>{});
  return sum.get();
}

template <class Operand> TILE_FN Operand refuse_in_flight(Operand operand) { return operand; }

}  // namespace tile
