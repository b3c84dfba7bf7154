// Hopper's sweep. Blocks are persistent. One warpgroup copies stripes of A, and tiles of B and C into one ring. Each of
// the others is a block of 64 rows to the kernel, and feeds the second product from its registers.
#pragma once

#include <tile/pipeline/hopper/staged_store.hpp>
#include <tile/pipeline/hopper/sweep_producer.hpp>

namespace tile {

template <class Target, class Feed, int Groups, int Cols> class sweep_consumer {
  using ring = sweep_ring<Target, Feed, Groups, Cols>;
  using T = typename ring::T;
  using stripe_cursor = typename ring::stripe_cursor;
  using tile_cursor = typename ring::tile_cursor;
  using first = arch::wgmma<T, T, Cols>;
  using second = arch::wgmma<T, T, ring::out_width>;
  // The result leaves through the buffer of A, which is free by then.
  using staging = warp_staging<Target, lesser(ring::row_bytes, 256), false>;

 public:
  static constexpr bool has_second = ring::has_second;
  using scores = register_tile<Target, f32, first::c_layout>;
  using result = std::conditional_t<ring::has_second, register_tile<Target, f32, second::c_layout>, scores>;

  // A kernel may also load and store before the sweep has ended, when the buffer is not free.
  struct access : direct_access {
    staged_access<staging> staged;
    bool is_free = false;

    template <class Window, class Tile> TILE_DEVICE void store(const Window& to, const Tile& values) const {
      if (is_free)
        staged.store(to, values);
      else
        tile::store(to, values);
    }
  };

  TILE_DEVICE void start_consuming() {
    group_ = Target::uniform(Target::thread_index() / arch::warpgroup_threads);
    if (group_ == Groups - 1) pass_turn();
  }

  template <class Kernel> TILE_DEVICE void consume(const Kernel& problem, const stripe& work) {
    const i64 row = work.origin.row + place_in_stripe() * ring::group_rows;
    stripe_.full().wait(stripe_.parity);
    if (row >= 0 && row < problem.feed().a.rows) {
      work_ = Groups == 1 ? work : within<Cols>(work, stripe_of<Cols>(problem, row, ring::group_rows));
      const auto tiles_left = static_cast<int>(static_cast<u64>(work_.origin.col - work.origin.col) / Cols);
      const int tiles_right = work.tiles - tiles_left - work_.tiles;
      tiles_after_ = Feed::is_backwards ? tiles_left : tiles_right;
      skip(Feed::is_backwards ? tiles_right : tiles_left);
      const u32 warp = wave_index<Target>() % 4;
      sweep_block<sweep_consumer> block{{{{}, {{}, {a_address() + warp * staging::bytes}}}, {row, 0}}, *this};
      problem.run(block);
      Target::sync_wave();
    } else {
      skip(work.tiles);
    }
    stripe_.empty().arrive_if(lane_index<Target>() == 0);
    stripe_.advance();
  }

  template <class Visit> TILE_DEVICE void for_each_tile(Visit visit) {
    for (int i = 0; i < work_.tiles; ++i) {
      scores tile{};
      const tile_cursor b = arrived();
      wait_turn();
      start_first(tile, b);
      pass_turn();
      finish(tile, b);
      visit(tile, place_of(i));
    }
    skip(tiles_after_);
  }

  // A tile's second product and the next one's first go to the tensor cores together.
  template <class Change> TILE_DEVICE result accumulate(Change change) {
    result sum{};
    if (work_.tiles > 0) {
      scores tile{};
      tile_cursor b = arrived();
      start_first(tile, b);
      finish(tile, b);
      for (int i = 0; i < work_.tiles; ++i) {
        auto left = prepare(sum, change(tile, place_of(i)));
        const tile_cursor c = arrived();
        wait_turn();
        start_second(sum, left, c);
        if (i + 1 < work_.tiles) {
          b = arrived();
          start_first(tile, b);
          pass_turn();
          finish(tile, b);
          finish(sum, c);
        } else {
          pass_turn();
          finish(sum, c);
          tile = {};  // or its registers stay taken during the change
        }
      }
    }
    skip(tiles_after_);
    arch::wait_at<arch::warpgroup_threads>(1 + Groups + group_);
    return sum;
  }

 private:
  // The warpgroups take turns at the tensor cores, as in FlashAttention-3, so that the others' arithmetic is hidden.
  TILE_DEVICE void wait_turn() const {
    if constexpr (Groups > 1) arch::wait_at<2 * arch::warpgroup_threads>(1 + group_);
  }
  TILE_DEVICE void pass_turn() const {
    if constexpr (Groups > 1) arch::pass<2 * arch::warpgroup_threads>(group_ == Groups - 1 ? 1 : 2 + group_);
  }

  // Under a mask, the rows that start and end first get the first turn.
  TILE_DEVICE u32 place_in_stripe() const { return Feed::is_backwards ? Groups - 1 - group_ : group_; }

  TILE_DEVICE u32 a_address() const {
    return stripe_.stage * ring::stripe_bytes + place_in_stripe() * ring::group_bytes;
  }
  TILE_DEVICE tile_place<direct_access, scores> place_of(int i) const { return {{}, work_.tile_at<Feed, Cols>(i)}; }

  TILE_DEVICE tile_cursor arrived() {
    const tile_cursor at = tile_;
    at.full().wait(at.parity);
    if constexpr (ring::has_views) arch::fence_for_wgmma();
    tile_.advance();
    return at;
  }

  // How far a descriptor of Rows rows moves for k, if k is contiguous.
  template <int Rows> static constexpr int along_k(int k) {
    return (k / ring::panel_cols * Rows * arch::swizzled_row_bytes + k % ring::panel_cols * sizeof(T)) / 16;
  }

  TILE_DEVICE void start_first(scores& tile, tile_cursor b_at) const {
    const u64 a = arch::not_hoisted(arch::wgmma_descriptor(arch::shared_address(a_address()), 0));
    const u64 b = arch::wgmma_descriptor(arch::shared_address(ring::address_of(b_at)), 0);
    arch::wgmma_fence();
    first::template exec<false, false, false>(a, b, tile.values);
    TILE_UNROLL
    for (int k = first::kK; k < Feed::width; k += first::kK)
      first::template exec<true, false, false>(a + along_k<ring::group_rows>(k), b + along_k<Cols>(k), tile.values);
    arch::wgmma_commit();
  }

  template <class Left> TILE_DEVICE static void start_second(result& sum, Left& left, tile_cursor c_at) {
    const u64 c = arch::wgmma_descriptor(arch::shared_address(ring::address_of(c_at)), Cols * arch::swizzled_row_bytes);
    arch::pin_registers(sum.values);
    arch::pin_registers(left.values);
    arch::wgmma_fence();
    TILE_UNROLL
    for (int k = 0; k < Cols; k += second::kK)
      second::template exec<!ring::c_is_along_k>(
          left.values.template run<8>(k / second::kK),
          c + (ring::c_is_along_k ? along_k<ring::out_width>(k) : k * arch::swizzled_row_bytes / 16), sum.values);
    arch::wgmma_commit();
  }

  // Waits for a product, and gives its slot back.
  template <class Tile> TILE_DEVICE static void finish(Tile& tile, tile_cursor used) {
    arch::wgmma_wait<0>();
    arch::pin_registers(tile.values);
    release(used);
  }

  TILE_DEVICE static void release(tile_cursor used) {
    used.empty().arrive_if(Target::thread_index() % arch::warpgroup_threads == 0);
  }

  // Tiles that only other warpgroups need. No warp may still be waiting when its slot is filled again.
  TILE_DEVICE void skip(int tiles) {
    TILE_NO_UNROLL
    for (int i = 0; i < tiles * (ring::has_second ? 2 : 1); ++i, tile_.advance()) {
      tile_.full().wait(tile_.parity);
      arch::wait_at<arch::warpgroup_threads>(1 + Groups + group_);
      release(tile_);
      if (!ring::has_second || i % 2 == 0) {
        wait_turn();
        pass_turn();
      }
    }
  }

  template <class Changed> TILE_DEVICE static auto prepare(result& sum, const Changed& changed) {
    if constexpr (!any_tile<Changed>)
      if (changed.is_needed) sum = sum * changed.factors;
    return cast<T>(tile_in(changed));
  }

  stripe_cursor stripe_;
  tile_cursor tile_;
  stripe work_{};  // the tiles that this warpgroup needs
  int tiles_after_ = 0;
  u32 group_ = 0;
};

template <int Groups, int Cols> struct warpgroup_sweep {
  static constexpr u32 groups = Groups;
  using plan_type = stripe_plan<64 * Groups, Cols, 64>;

  template <class Target, class Kernel> struct program {
    using target_type = Target;
    using ring = sweep_ring<Target, feed_of<Kernel>, Groups, Cols>;
    using producer = sweep_producer<Target, feed_of<Kernel>, Groups, Cols>;
    using consumer = sweep_consumer<Target, feed_of<Kernel>, Groups, Cols>;
    static constexpr int threads = ring::consumers + arch::warpgroup_threads;
    static constexpr int lds_bytes = ring::lds_bytes;
    static constexpr bool starts_early = true;
    static constexpr int producer_registers = ring::has_views ? 56 : Groups == 2 ? 40 : 32;

    typename producer::operand_maps maps;
    Kernel kernel;
    plan_type plan;
    u32 blocks;

    TILE_DEVICE void operator()() const {
      if (Target::thread_index() == 0) ring::init_barriers();
      Target::sync_block();
      Target::follow_previous_kernel();
      if (Target::uniform(Target::thread_index() >= ring::consumers)) {
        if constexpr (Groups > 1) arch::shrink_registers<producer_registers>();
        producer mine;
        for_each([&](const auto& problem, const stripe& work) { mine.produce(maps, problem.feed(), work); });
        arch::wait_for_all_copies();
      } else {
        if constexpr (Groups > 1) arch::grow_registers<arch::consumer_registers(threads, producer_registers)>();
        consumer mine;
        mine.start_consuming();
        for_each([&](const auto& problem, const stripe& work) { mine.consume(problem, work); });
      }
    }

    // Rounds are dealt from both ends in turn. Where stripes get shorter within each problem, two rounds then give
    // every block the same work.
    template <class Visit> TILE_DEVICE void for_each(Visit visit) const {
      for (u32 round = 0, mine = Target::block_index(); round * blocks + mine < plan.count; ++round) {
        const u32 from_end = round / 2 * blocks + mine;
        plan.with_stripe(kernel, round % 2 == 0 ? from_end : plan.count - 1 - from_end, visit);
      }
    }
  };

  template <class Target, class Context, class Kernel> static void launch(Context& context, const Kernel& kernel) {
    static_assert(std::is_same_v<Target, sm_90a>, "warpgroup_sweep runs only on sm_90a: use staged_sweep.");
    const auto plan = plan_type::of(kernel);
    const u32 blocks = lesser<u32>(plan.count, context.compute_units());
    using producer = typename program<Target, Kernel>::producer;
    if (blocks > 0)
      context.run(program<Target, Kernel>{producer::describe(context.device(), kernel.feed()), kernel, plan, blocks},
                  blocks);
  }
};

}  // namespace tile
