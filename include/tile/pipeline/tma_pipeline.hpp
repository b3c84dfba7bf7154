// Hopper's pipeline. Blocks are persistent. In each, one thread keeps a ring of buffers full through TMA, and
// warpgroups multiply from it with wgmma.
#pragma once

#include <tile/pipeline/aligned_operand.hpp>
#include <tile/pipeline/block.hpp>
#include <tile/pipeline/policies.hpp>
#include <tile/pipeline/product.hpp>
#include <tile/pipeline/staged_store.hpp>
#include <tile/pipeline/warpgroup_mma.hpp>

namespace tile {

struct tma_options {
  int stages = 4;
  int cluster = 1;  // blocks that work on tiles above each other, and each load a share of B for all
};

// A place in the ring of buffers. A buffer's `full` barrier counts the bytes that arrive, and its `empty` barrier the
// warps that are done with it.
template <int Stages, u32 BarrierAddress> struct ring_cursor {
  static constexpr int barrier_bytes = 2 * Stages * arch::mbarrier::bytes;

  u32 stage = 0;
  u32 parity = 0;

  TILE_DEVICE arch::mbarrier full() const {
    return {arch::shared_address(BarrierAddress + stage * arch::mbarrier::bytes)};
  }
  TILE_DEVICE arch::mbarrier empty() const { return {full().address + Stages * arch::mbarrier::bytes}; }

  TILE_DEVICE void advance() {
    if (++stage < Stages) return;
    stage = 0;
    parity ^= 1U;
  }
};

template <class Target, class Feed, tile_shape Shape, tma_options Options> class tma_engine {
  using T = typename Feed::left_type;
  using composed = warpgroup_mma<Target, T, Shape>;

 public:
  using left = swizzled_operand<T, decltype(Feed{}.left())::storage, Shape.m>;
  using right = swizzled_operand<T, decltype(Feed{}.right())::storage, Shape.n>;
  static_assert(std::is_same_v<T, typename Feed::right_type>, "Give A and B the same type.");
  static_assert(Shape.k == left::width, "Make k 64: a step is one 128-byte row of the swizzle.");
  static_assert(Shape.n / Options.cluster % (right::along_rows ? right::width : 8) == 0,
                "The blocks of a cluster cannot share B evenly: use a smaller cluster.");

  static constexpr int stage_bytes = left::bytes + right::bytes;
  using output = staged_store<Target, Options.stages * stage_bytes>;
  static constexpr int barrier_address = Options.stages * stage_bytes + Shape.waves() * output::bytes_per_wave;
  using cursor = ring_cursor<Options.stages, barrier_address>;
  static constexpr int lds_bytes = barrier_address + cursor::barrier_bytes;

  using accumulator = typename composed::accumulator;
  static constexpr int piece_limit = lesser(64, Shape.n / 2);

  // The rows in one box of an operand of which a block loads `share` rows.
  template <class Operand> static constexpr int box_rows(int share) {
    return Operand::along_rows ? Operand::width : share;
  }

  TILE_DEVICE explicit tma_engine(int steps) : steps_(steps) {}

  TILE_DEVICE void start(position origin) { origin_ = origin; }
  TILE_DEVICE position origin() const { return origin_; }

  TILE_DEVICE static void init_barriers() {
    for (cursor at; at.parity == 0; at.advance()) {
      at.full().init(1);
      at.empty().init(composed::warpgroups * Options.cluster);
    }
    arch::fence_barrier_init();
  }

  TILE_DEVICE void produce(const arch::tensor_map& a, const arch::tensor_map& b, position origin, u32 rank) {
    constexpr int share = Shape.n / Options.cluster;
    for (int step = 0; step < steps_; ++step, at_.advance()) {
      at_.empty().wait(at_.parity ^ 1U);
      at_.full().arrive_expecting(stage_bytes);
      load<left, Shape.m, false>(a, buffer(), origin.row, step);
      load<right, share, (Options.cluster > 1)>(b, buffer() + left::bytes + rank * share * arch::swizzled_row_bytes,
                                                origin.col + rank * share, step);
    }
  }

  template <class Multiply> TILE_DEVICE void for_each_slice(Multiply& multiply) {
    using instruction = typename composed::instruction;
    const int first_row = Target::uniform(Target::thread_index() / arch::warpgroup_threads) * instruction::kM;
    cursor previous = at_;
    for (int step = 0; step < steps_; ++step, at_.advance()) {
      const left a = left::at(buffer() + first_row * arch::swizzled_row_bytes);
      const right b = right::at(buffer() + left::bytes);
      at_.full().wait(at_.parity);
      arch::wgmma_fence();
      TILE_UNROLL
      for (int k = 0; k < Shape.k; k += instruction::kK) TILE_INLINE_CALL
        multiply(a.moved(0, k), b.moved(0, k));
      arch::wgmma_commit();
      // This step stays in flight, so the tensor cores never wait for the next barrier.
      arch::wgmma_wait<1>();
      if (step > 0) release(previous);
      previous = at_;
    }
    arch::wgmma_wait<0>();
    if (steps_ > 0) release(previous);
  }

  template <class Window, class Tile> TILE_DEVICE static void store(const Window& to, const Tile& values) {
    output::store(to, values);
  }

 private:
  TILE_DEVICE u32 buffer() const { return arch::shared_address(at_.stage * stage_bytes); }

  template <class Operand, int Rows, bool Multicast>
  TILE_DEVICE void load(const arch::tensor_map& map, u32 to, i64 first_row, int step) const {
    constexpr int box = box_rows<Operand>(Rows);
    TILE_UNROLL
    for (int r = 0; r < Rows; r += box) {
      const int row = static_cast<int>(first_row) + r;
      const int k = step * Shape.k;
      arch::tma_load<Multicast>(to + r * arch::swizzled_row_bytes, map, Operand::along_rows ? row : k,
                                Operand::along_rows ? k : row, at_.full(), (1U << Options.cluster) - 1);
    }
  }

  // One thread of the warpgroup tells each block that writes into the buffer.
  TILE_DEVICE static void release(cursor done) {
    const u32 thread = Target::thread_index() % arch::warpgroup_threads;
    if constexpr (Options.cluster == 1) {
      if (thread == 0) done.empty().arrive();
    } else {
      if (thread % Target::wave_size == 0 && thread / Target::wave_size < Options.cluster)
        done.empty().arrive_in(thread / Target::wave_size);
    }
  }

  int steps_;
  position origin_;
  cursor at_;
};

template <class ShapeConstant, class OptionsConstant, class Policies> struct producer_consumer_pipeline {
  static constexpr tile_shape shape = ShapeConstant::value;
  static constexpr tma_options options = OptionsConstant::value;
  static_assert(options.stages >= 2, "A step is released during the next one: use at least two stages.");
  static_assert(options.cluster == 1 || options.cluster == 2 || options.cluster == 4, "Make cluster 1, 2 or 4.");

  template <class Target, class Kernel> struct program {
    using target_type = Target;
    using engine = tma_engine<Target, decltype(std::declval<Kernel>().feed()), shape, options>;
    static constexpr int consumers = shape.waves() * Target::wave_size;
    static constexpr int threads = consumers + arch::warpgroup_threads;
    static constexpr int lds_bytes = engine::lds_bytes;
    static constexpr int cluster = options.cluster;
    static constexpr bool starts_early = true;
    static_assert(lds_bytes <= Target::lds_bytes,
                  "The tile needs more shared memory than Hopper has: use fewer stages.");

    // The producer's warpgroup gives its registers to the consumers, where they could not have 232 each otherwise.
    static constexpr bool moves_registers = threads > 256;
    static constexpr int producer_registers = 40;
    static constexpr int consumer_registers =
        (65536 / threads / 8 * 8 * threads - producer_registers * arch::warpgroup_threads) / consumers / 8 * 8;

    arch::tensor_map a, b;
    Kernel kernel;
    tile_grid grid;  // of clusters
    u32 clusters;

    TILE_DEVICE void operator()() const {
      if (Target::thread_index() == consumers) engine::init_barriers();
      sync_all();
      arch::wait_for_previous_kernel();
      arch::let_next_kernel_start();

      engine mine(kernel.feed().steps(shape.k));
      if (Target::uniform(Target::thread_index() >= consumers)) {
        if constexpr (moves_registers) arch::shrink_registers<producer_registers>();
        if (Target::thread_index() == consumers)
          for_each_tile([&](position origin) { mine.produce(a, b, origin, rank()); });
      } else {
        if constexpr (moves_registers) arch::grow_registers<consumer_registers>();
        for_each_tile([&](position origin) {
          mine.start(origin);
          block work(mine);
          kernel.run(work);
        });
        arch::bulk_wait_until_read();
      }
      // A block's barriers must outlive the other blocks' arrivals.
      if constexpr (cluster > 1) sync_all();
    }

    TILE_DEVICE static u32 rank() { return Target::block_index() % cluster; }

    TILE_DEVICE static void sync_all() {
      if constexpr (cluster > 1)
        arch::sync_cluster();
      else
        Target::sync_block();
    }

    template <class Visit> TILE_DEVICE void for_each_tile(Visit visit) const {
      for (u32 index = Target::block_index() / cluster; index < grid.count(); index += clusters) {
        const coord at = Policies::tile_order::template tile_at<Target>(index, grid);
        TILE_INLINE_CALL visit(position{(i64{at.row} * cluster + rank()) * shape.m, i64{at.col} * shape.n});
      }
    }
  };

  // TMA's coordinates have 31 bits, and the last tile may hang over the edge.
  template <class Feed> static constexpr bool can_address(const Feed& feed) {
    return greater(greater(feed.a.rows, feed.a.cols), feed.b.cols) < (i64{1} << 31) - 4096;
  }

  template <class Target, class Device, class Kernel> static void launch(Device& device, const Kernel& kernel) {
    static_assert(std::is_same_v<Target, sm_90a>,
                  "tma_pipeline runs only on sm_90a: use register_staged for other targets.");
    using engine = typename program<Target, Kernel>::engine;
    const auto feed = kernel.feed();
    const tile_grid grid = feed.checked_grid(shape.m * options.cluster, shape.n, shape.k);
    if (!can_address(feed)) throw error("tma_pipeline takes sizes below 2^31 - 4096: use register_staged");
    if (grid.count() == 0) return;

    const u32 clusters = lesser<u32>(grid.count(), greater(device.compute_units() / options.cluster, 1));
    program<Target, Kernel> work{{}, {}, kernel, grid, clusters};
    if (feed.a.cols == 0) return device.run(work, clusters * options.cluster);

    using operand = aligned_operand<Target, Device, typename decltype(feed)::left_type>;
    const operand a(device, feed.left());
    const operand b(device, feed.right());
    work.a = device.swizzled_boxes(a.lines(), engine::template box_rows<typename engine::left>(shape.m));
    work.b =
        device.swizzled_boxes(b.lines(), engine::template box_rows<typename engine::right>(shape.n / options.cluster));
    device.run(work, clusters * options.cluster);
  }
};

template <tile_shape Shape, tma_options Options = tma_options{}, class Policies = default_policies>
using tma_pipeline =
    producer_consumer_pipeline<shape_constant<Shape>, constant<tma_options, Options.stages, Options.cluster>, Policies>;

}  // namespace tile
