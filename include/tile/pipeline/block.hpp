// What a kernel's run() is given. It is the same on every pipeline.
#pragma once

#include <tile/op/global_access.hpp>
#include <tile/op/pieces.hpp>

namespace tile {

// Adds one slice of the product to an accumulator.
template <class Accumulator, class Left, class Right>
TILE_FN void mma(Accumulator& sum, const Left& a, const Right& b) {
  sum.add_product(a, b);
}

// A piece of the block's tile of D: loads and stores at its position, in its distribution.
template <class Engine, class Tile> struct tile_place {
  position origin;

  template <class T, order Order> TILE_FN auto load(const matrix<T, Order>& from) const {
    return tile::load<typename Tile::target_type, Tile::layout>(window(from, origin));
  }

  template <class T, order Order, class Values>
  TILE_FN void store(const matrix<T, Order>& to, const Values& values) const {
    Engine::store(window(to, origin), values);
  }
};

// Engine is the pipeline's side: it moves the operands and knows how to store.
template <class Engine> class block {
 public:
  TILE_FN explicit block(Engine& engine) : engine_(engine) {}

  TILE_FN position origin() const { return engine_.origin(); }
  TILE_FN typename Engine::accumulator accumulator() const { return {}; }

  // Calls multiply(a, b) for each slice along K. Call it once, from all threads.
  template <class Multiply> TILE_FN void for_each_slice(Multiply multiply) { engine_.for_each_slice(multiply); }

  // Calls finish(piece, place) for pieces of a result that are small enough to leave registers for other inputs.
  template <class Tile, class Finish> TILE_FN void for_each_piece(const Tile& result, Finish finish) const {
    tile::for_each_piece<Engine::piece_limit>(result, [&]<class Piece>(const Piece& piece, coord at) {
      TILE_INLINE_CALL finish(piece, tile_place<Engine, Piece>{origin() + at});
    });
  }

  template <class T, order Order, class Tile> TILE_FN void store(const matrix<T, Order>& to, const Tile& result) const {
    for_each_piece(result, [&](const auto& piece, auto place) { place.store(to, piece); });
  }

 private:
  Engine& engine_;
};

}  // namespace tile
