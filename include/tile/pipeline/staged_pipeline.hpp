// The pipelines in which every wave both moves data and multiplies. They differ only in the schedule of their main
// loop.
#pragma once

#include <tile/pipeline/block.hpp>
#include <tile/pipeline/block_mma.hpp>
#include <tile/pipeline/operand_stream.hpp>
#include <tile/pipeline/product.hpp>

namespace tile {

// Both operands of a block, in the terms that a schedule is written in.
template <class Mma, class Left, class Right> class staged_operands {
 public:
  using target_type = typename Left::target_type;
  static constexpr int slices = Mma::slices;

  // One step on its way to LDS.
  struct step {
    typename Left::reader::staged a;
    typename Right::reader::staged b;
  };

  // One slice of a step, ready to multiply.
  struct slice {
    typename Mma::left_slice a;
    typename Mma::right_slice b;
  };

  template <class A, class B> TILE_FN staged_operands(const A& a, const B& b) : left_(a), right_(b) {}

  TILE_FN step fetch(bool live) { return {left_.next(live), right_.next(live)}; }

  TILE_FN static void write(int buffer, const step& fetched) {
    store(Left::tile_in(buffer), fetched.a);
    store(Right::tile_in(buffer), fetched.b);
  }

  TILE_FN static slice read(int buffer, int part) { return {Left::read(buffer, part), Right::read(buffer, part)}; }

  template <class Multiply> TILE_FN static void multiply_step(int buffer, Multiply& multiply) {
    TILE_UNROLL
    for (int s = 0; s < slices; ++s) {
      const slice operands = read(buffer, s);
      TILE_INLINE_CALL multiply(operands.a, operands.b);
    }
  }

 private:
  typename Left::reader left_;
  typename Right::reader right_;
};

template <class Target, class Feed, tile_shape Shape, class Schedule, class Policies> class staged_engine {
  using A = typename Feed::left_type;
  using B = typename Feed::right_type;
  using composed = block_mma<Target, A, B, Shape, Policies>;

  template <class Slice, int Rows, order Order, u32 Address>
  using stream = operand_stream<Slice, Order,
                                Policies::copy::distribute(Rows, Shape.k, Order, bits_of<typename Slice::value_type>,
                                                           Target::wave_size, Shape.waves()),
                                Address>;
  using left = stream<typename composed::left_slice, Shape.m, decltype(Feed{}.left())::storage, 0>;
  using right = stream<typename composed::right_slice, Shape.n, decltype(Feed{}.right())::storage,
                       Schedule::buffers * left::buffer_bytes>;
  using operands = staged_operands<composed, left, right>;

 public:
  using accumulator = typename composed::accumulator;
  static constexpr int piece_limit = 32;

  TILE_FN explicit staged_engine(const Feed& feed) : feed_(feed) {}

  template <class Multiply> TILE_FN void for_each_slice(position origin, Multiply& multiply) const {
    auto a = window(feed_.left(), {origin.row, 0});
    auto b = window(feed_.right(), {origin.col, 0});
    const int whole_steps = lesser(left::reader::whole_steps(a), right::reader::whole_steps(b));
    if (whole_steps > 0) Schedule::run(operands(a, b), whole_steps, multiply);

    TILE_NO_UNROLL
    for (int step = whole_steps; step < feed_.steps(Shape.k); ++step) {
      a.origin.col = b.origin.col = i64{step} * Shape.k;
      const typename operands::step fetched{left::load_checked(a), right::load_checked(b)};
      Target::sync_block();
      operands::write(0, fetched);
      Target::sync_block();
      operands::multiply_step(0, multiply);
    }
  }

  template <class Window, class Tile> TILE_FN static void store(const Window& to, const Tile& values) {
    tile::store(to, values);
  }

 private:
  Feed feed_;
};

template <class ShapeConstant, class Schedule, class Policies> struct staged_pipeline {
  static constexpr tile_shape shape = ShapeConstant::value;
  static_assert(is_power_of_two(shape.k), "Make k a power of two.");

  template <class Target, class Kernel> struct program {
    using target_type = Target;
    using feed_type = decltype(std::declval<Kernel>().feed());
    static constexpr int threads = shape.waves() * Target::wave_size;
    static constexpr int lds_bytes =
        Schedule::buffers * shape.k *
        (shape.m * bits_of<typename feed_type::left_type> + shape.n * bits_of<typename feed_type::right_type>) / 8;
    static_assert(threads <= 1024, "A block has at most 1024 threads: use fewer waves.");
    static_assert(lds_bytes <= Target::lds_bytes, "The tile needs more LDS than the target has: reduce m, n or k.");

    Kernel kernel;
    tile_grid grid;
    u32 first_tile;

    TILE_FN void operator()() const {
      const coord at = Policies::tile_order::template tile_at<Target>(first_tile + Target::block_index(), grid);
      staged_engine<Target, feed_type, shape, Schedule, Policies> engine(kernel.feed());
      block mine(engine, {i64{at.row} * shape.m, i64{at.col} * shape.n});
      kernel.run(mine);
    }
  };

  template <class Target, class Device, class Kernel> static void launch(Device& device, const Kernel& kernel) {
    const tile_grid grid = kernel.feed().checked_grid(shape.m, shape.n, shape.k);
    constexpr u32 most_blocks = 1U << 21;  // HIP counts a grid's threads in 32 bits
    for (u32 first = 0; first < grid.count(); first += most_blocks)
      device.run(program<Target, Kernel>{kernel, grid, first}, lesser(most_blocks, grid.count() - first));
  }
};

}  // namespace tile
