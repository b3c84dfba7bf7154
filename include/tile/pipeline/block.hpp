// What a kernel's run() is given. It is the same on every pipeline.
#pragma once

#include <tile/op/broadcast.hpp>
#include <tile/op/global_access.hpp>
#include <tile/op/pieces.hpp>
#include <tile/pipeline/schedulers.hpp>

namespace tile {

// Adds one slice of the product to an accumulator. Further arguments scale it: see docs/gemm.md.
template <class Accumulator, class Left, class Right, class... Scales>
TILE_FN void mma(Accumulator& sum, const Left& a, const Right& b, const Scales&... scales) {
  sum.add_product(a, b, scales...);
}

// A piece of the block's tile of D: loads and stores at its position, in its distribution.
template <class Engine, class Tile> struct tile_place {
  using target_type = typename Tile::target_type;

  Engine& engine;
  position origin;

  template <class T, order Order> TILE_FN auto load(const matrix<T, Order>& from) const {
    return tile::load<target_type, Tile::layout>(window(from, origin));
  }

  // A value for each row, from one column of `from`.
  template <class T, order Order> TILE_FN auto per_row(const matrix<T, Order>& from, i64 column = 0) const {
    return load_broadcast<target_type, Tile::layout, coord{1, 0}>(from, {origin.row, column});
  }

  // A value for every Group columns, from one row of `from`.
  template <int Group = 1, class T, order Order> TILE_FN auto per_col(const matrix<T, Order>& from, i64 row = 0) const {
    static_assert(Group == 1 || Tile::layout.cols() % Group == 0 || Group % Tile::layout.cols() == 0,
                  "The tile cuts the groups of columns unevenly: make n a power of two.");
    return load_broadcast<target_type, Tile::layout, coord{0, Group}>(from, {row, origin.col});
  }

  template <class T, order Order, class Values>
  TILE_FN void store(const matrix<T, Order>& to, const Values& values) const {
    engine.store(window(to, origin), values);
  }
};

// Engine is the pipeline's side: it moves the operands and knows how to store.
template <class Engine, bool MaySplit> class block {
  using sum_type = typename Engine::accumulator;

 public:
  // `origin` is in D. A part of a split tile goes to `part`.
  TILE_FN block(Engine& engine, position origin, tile_window<typename sum_type::value_type, row_major> part)
      : engine_(engine), origin_(origin), part_(part) {}

  TILE_FN position origin() const { return origin_; }
  TILE_FN sum_type accumulator() const { return {}; }

  // Where the values of an accumulator lie, for loading the scales that mma takes.
  TILE_FN tile_place<Engine, typename sum_type::scale_tile> sum_place() const { return {engine_, origin_}; }

  // Calls multiply(a, b) or multiply(a, b, k) for each slice along K, in any order. Slices beyond K are zero.
  // Call it once, from all threads.
  template <class Multiply> TILE_FN void for_each_slice(Multiply multiply) {
    engine_.for_each_slice([&](const auto& a, const auto& b, i64 k) {
      if constexpr (requires { multiply(a, b, k); }) TILE_INLINE_CALL
        multiply(a, b, k);
      else TILE_INLINE_CALL
        multiply(a, b);
    });
  }

  // Calls epilogue(piece, place) for pieces of a result that are small enough to leave registers for other inputs.
  template <class Tile, class Epilogue> TILE_FN void for_each_piece(const Tile& result, Epilogue epilogue) const {
    visit_pieces(result, origin_, epilogue);
  }

  // The same for an accumulator. If the tile is split along K, the epilogue runs later, on the sum of the parts.
  template <class Epilogue> TILE_FN void finish(sum_type& sum, Epilogue epilogue) const {
    const auto result = sum.get();
    if constexpr (MaySplit) {
      if (part_.view.data != nullptr)
        return visit_pieces(result, part_.origin,
                            [&](const auto& piece, auto place) { place.store(part_.view, piece); });
    }
    visit_pieces(result, origin_, epilogue);
  }

  template <class T, order Order, class Tile> TILE_FN void store(const matrix<T, Order>& to, const Tile& result) const {
    for_each_piece(result, [&](const auto& piece, auto place) { place.store(to, piece); });
  }

 private:
  template <class Tile, class Visit> TILE_FN void visit_pieces(const Tile& result, position first, Visit visit) const {
    tile::for_each_piece<Engine::piece_limit>(result, [&]<class Piece>(const Piece& piece, coord at) {
      TILE_INLINE_CALL visit(piece, tile_place<Engine, Piece>{engine_, first + at});
    });
  }

  Engine& engine_;
  position origin_;
  tile_window<typename sum_type::value_type, row_major> part_;
};

// Runs a kernel on one piece of work. `within` is this block's or wave's place in the plan's tile.
template <bool MaySplit, class Engine, class Kernel>
TILE_FN void run_item(Engine& engine, const Kernel& kernel, const work_plan& plan, const work_item& item,
                      coord within) {
  using sum = typename Engine::accumulator::value_type;
  const position corner{i64{item.tile.row} * plan.tile_size.row, i64{item.tile.col} * plan.tile_size.col};
  matrix<sum> part;
  if (MaySplit && item.part >= 0) {
    // Only what is inside D is written.
    const auto feed = kernel.feed();
    part = plan.part<sum>(item.part);
    part.rows = lesser(part.rows, feed.a.rows - corner.row);
    part.cols = lesser(part.cols, round_up<i64>(feed.b.cols - corner.col, 8));
  }
  block<Engine, MaySplit> mine(engine, corner + within, window(part, position{} + within));
  kernel.run(mine);
}

}  // namespace tile
