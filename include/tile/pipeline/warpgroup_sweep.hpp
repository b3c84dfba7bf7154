// Hopper's sweep. Blocks are persistent. One warpgroup copies stripes of A, and tiles of B and C into one ring. Each of
// the others has 64 rows of A, and feeds the second product from its registers.
#pragma once

#include <tile/pipeline/ring_cursor.hpp>
#include <tile/pipeline/staged_store.hpp>
#include <tile/pipeline/sweep.hpp>
#include <tile/pipeline/swizzled_gather.hpp>

namespace tile {

// If Overlaps, a tile's second product runs while the kernel changes the next tile, and the warpgroups take turns at
// the tensor cores. The scheme is FlashAttention-3's.
template <class Target, class Feed, int Groups, int Cols, bool Overlaps> class warpgroup_sweep_engine {
  using T = typename Feed::value_type;
  static constexpr int out_width = greater(Feed::out_width, 32);
  using first = arch::wgmma<T, T, Cols>;
  using second = arch::wgmma<T, T, out_width>;
  static constexpr int group_rows = first::kM;
  static constexpr int panel_cols = arch::swizzled_row_bytes / sizeof(T);
  static constexpr bool c_is_along_k = decltype(Feed::c)::storage == col_major;
  static constexpr int row_bytes = round_up(greater(Feed::width, Feed::out_width), panel_cols) * sizeof(T);
  static constexpr int group_bytes = group_rows * row_bytes;
  static constexpr int stripe_bytes = Groups * group_bytes;
  static constexpr int tile_bytes = (c_is_along_k ? round_up(Cols, panel_cols) : Cols) * row_bytes;
  static constexpr int room = Target::lds_bytes - 1024;  // the rest holds the barriers
  static constexpr int stripes = 2 * stripe_bytes + 3 * tile_bytes <= room ? 2 : 1;
  static constexpr int slots = lesser((room - stripes * stripe_bytes) / tile_bytes, 16);
  static_assert(slots >= 3, "The ring needs three tiles: reduce Cols or the warpgroups.");
  static constexpr u32 ring_address = stripes * stripe_bytes;
  static constexpr u32 barrier_address = ring_address + slots * tile_bytes;
  using stripe_cursor = ring_cursor<stripes, barrier_address>;
  using tile_cursor = ring_cursor<slots, barrier_address + 2 * stripes * arch::mbarrier::bytes>;
  // The result leaves through the buffer of A, which is free by then.
  using staging = warp_staging<Target, lesser(row_bytes, 256), false>;

  static constexpr distribution over_groups(distribution layout) {
    layout.waves.append(stepping(Groups, {group_rows, 0}));
    return layout;
  }

 public:
  static constexpr bool has_second = Feed::out_width > 0;
  static constexpr int consumers = Groups * arch::warpgroup_threads;
  static constexpr int lds_bytes = barrier_address + 2 * (stripes + slots) * arch::mbarrier::bytes;
  using scores = register_tile<Target, f32, over_groups(first::c_layout)>;
  using result = std::conditional_t<has_second, register_tile<Target, f32, over_groups(second::c_layout)>, scores>;

  // A kernel may load before the sweep, when the buffer is not free.
  struct access : staged_access<staging> {
    template <class, distribution Layout, class Window> TILE_DEVICE static auto load(const Window& from) {
      return tile::load<Target, Layout>(from);
    }
  };

  TILE_DEVICE static void init_barriers() {
    for (stripe_cursor at; at.parity == 0; at.advance()) {
      at.full().init(arch::warpgroup_threads);
      at.empty().init(consumers / Target::wave_size);
    }
    for (tile_cursor at; at.parity == 0; at.advance()) {
      at.full().init(arch::warpgroup_threads);
      at.empty().init(Groups);
    }
  }

  TILE_DEVICE void produce(const Feed& feed, const stripe& work) {
    stripe_.empty().wait(stripe_.parity ^ 1U);
    TILE_NO_UNROLL
    for (int group = 0; group < Groups; ++group)
      copy_swizzled<group_rows, Feed::width>(feed.a, {work.origin.row + group * group_rows, 0},
                                             stripe_.stage * stripe_bytes + group * group_bytes, [] {});
    stripe_.full().arrive_after_copies();
    stripe_.advance();
    // In the order in which they are used.
    constexpr int lag = Overlaps ? 1 : 0;
    for (int i = 0; i < work.tiles + lag; ++i) {
      const i64 row = work.origin.col + i64{i} * Cols;
      if (i < work.tiles) produce_tile<Cols, Feed::width>(feed.b, {row, 0});
      if constexpr (has_second) {
        if (i < lag) continue;
        if constexpr (c_is_along_k)
          produce_tile<out_width, Cols>(transposed(feed.c), {0, row - lag * Cols});
        else
          produce_tile<Cols, out_width>(feed.c, {row - lag * Cols, 0});
      }
    }
  }

  TILE_DEVICE void start_consuming() {
    group_ = Target::uniform(Target::thread_index() / arch::warpgroup_threads);
    if (group_ == Groups - 1) pass_turn();
  }

  template <class Kernel> TILE_DEVICE void consume(const Kernel& problem, const stripe& work) {
    work_ = work;
    const u32 warp = wave_index<Target>() % 4;
    sweep_block<warpgroup_sweep_engine> block{{{{{}, {a_address() + warp * staging::bytes}}}, {work.origin.row, 0}},
                                              *this};
    stripe_.full().wait(stripe_.parity);
    problem.run(block);
    Target::sync_wave();
    if (lane_index<Target>() == 0) stripe_.empty().arrive();
    stripe_.advance();
  }

  template <class Visit> TILE_DEVICE void for_each_tile(Visit visit) {
    for (int i = 0; i < work_.tiles; ++i) {
      scores tile;
      const tile_cursor b = arrived();
      start_first(tile, b);
      finish<0>(tile, b);
      visit(tile, place_of(i));
    }
  }

  template <class Change> TILE_DEVICE result accumulate(Change change) {
    result sum{};
    if constexpr (!Overlaps) {
      for_each_tile([&](const scores& tile, auto place) {
        auto left = prepare(sum, change(tile, place));
        const tile_cursor c = arrived();
        start_second(sum, left, c);
        finish<0>(sum, c);
      });
    } else if (work_.tiles > 0) {
      scores first_tile;
      const tile_cursor first_b = arrived();
      start_first(first_tile, first_b);
      finish<0>(first_tile, first_b);
      auto left = cast<T>(tile_in(change(first_tile, place_of(0))));
      for (int i = 1; i < work_.tiles; ++i) {
        scores tile;
        const tile_cursor b = arrived();
        const tile_cursor c = arrived();
        wait_turn();
        start_first(tile, b);
        start_second(sum, left, c);
        pass_turn();
        finish<1>(tile, b);
        auto changed = change(tile, place_of(i));
        finish<0>(sum, c);
        left = prepare(sum, changed);
      }
      const tile_cursor c = arrived();
      start_second(sum, left, c);
      finish<0>(sum, c);
    }
    arch::wait_at<arch::warpgroup_threads>(1 + Groups + group_);
    return sum;
  }

 private:
  static constexpr bool takes_turns = Overlaps && Groups > 1;

  TILE_DEVICE void wait_turn() const {
    if constexpr (takes_turns) arch::wait_at<2 * arch::warpgroup_threads>(1 + group_);
  }
  TILE_DEVICE void pass_turn() const {
    if constexpr (takes_turns) arch::pass<2 * arch::warpgroup_threads>(group_ == Groups - 1 ? 1 : 2 + group_);
  }

  TILE_DEVICE u32 a_address() const { return stripe_.stage * stripe_bytes + group_ * group_bytes; }
  TILE_DEVICE static u32 address_of(tile_cursor at) { return ring_address + at.stage * tile_bytes; }
  TILE_DEVICE tile_place<direct_access, scores> place_of(int i) const {
    return {{}, {work_.origin.row, work_.origin.col + i64{i} * Cols}};
  }

  template <int Rows, int Width, class Source> TILE_DEVICE void produce_tile(const Source& from, position origin) {
    copy_swizzled<Rows, Width>(from, origin, address_of(tile_), [&] { tile_.empty().wait(tile_.parity ^ 1U); });
    tile_.full().arrive_after_copies();
    tile_.advance();
  }

  // Calls wait() when it has found the rows, and then fills the panels at `to`.
  template <int Rows, int Width, class Source, class Wait>
  TILE_DEVICE static void copy_swizzled(const Source& from, position origin, u32 to, Wait wait) {
    if (has_whole_runs<Target>(from)) {
      const swizzled_gather<Rows, Source> rows(from, origin.row);
      wait();
      TILE_UNROLL
      for (int col = 0; col < Width; col += panel_cols)
        rows.copy(from, origin.col + col, arch::shared_address(to + col * Rows * sizeof(T)));
    } else {
      wait();
      copy_by_element<Target, swizzled_panels(Rows, ceil_div(Width, panel_cols)), Rows, Width>(
          from, origin, to, Target::thread_index() - consumers, arch::warpgroup_threads);
      arch::fence_block();
    }
  }

  TILE_DEVICE tile_cursor arrived() {
    const tile_cursor at = tile_;
    at.full().wait(at.parity);
    arch::fence_for_wgmma();
    tile_.advance();
    return at;
  }

  // How far a descriptor of Rows rows moves for k, if k is contiguous.
  template <int Rows> static constexpr int along_k(int k) {
    return (k / panel_cols * Rows * arch::swizzled_row_bytes + k % panel_cols * sizeof(T)) / 16;
  }

  TILE_DEVICE void start_first(scores& tile, tile_cursor b_at) const {
    const u64 a = arch::wgmma_descriptor(arch::shared_address(a_address()), 0);
    const u64 b = arch::wgmma_descriptor(arch::shared_address(address_of(b_at)), 0);
    arch::wgmma_fence();
    first::template exec<false, false, false>(a, b, tile.values);
    TILE_UNROLL
    for (int k = first::kK; k < Feed::width; k += first::kK)
      first::template exec<true, false, false>(a + along_k<group_rows>(k), b + along_k<Cols>(k), tile.values);
    arch::wgmma_commit();
  }

  template <class Left> TILE_DEVICE static void start_second(result& sum, Left& left, tile_cursor c_at) {
    const u64 c = arch::wgmma_descriptor(arch::shared_address(address_of(c_at)), Cols * arch::swizzled_row_bytes);
    arch::pin_registers(sum.values);
    arch::pin_registers(left.values);
    arch::wgmma_fence();
    TILE_UNROLL
    for (int k = 0; k < Cols; k += second::kK)
      second::template exec<!c_is_along_k>(
          left.values.template run<8>(k / second::kK),
          c + (c_is_along_k ? along_k<out_width>(k) : k * arch::swizzled_row_bytes / 16), sum.values);
    arch::wgmma_commit();
  }

  // Waits for a product, and gives its slot back.
  template <int InFlight, class Tile> TILE_DEVICE static void finish(Tile& tile, tile_cursor used) {
    arch::wgmma_wait<InFlight>();
    arch::pin_registers(tile.values);
    if (Target::thread_index() % arch::warpgroup_threads == 0) used.empty().arrive();
  }

  template <class Changed> TILE_DEVICE static auto prepare(result& sum, const Changed& changed) {
    if constexpr (!any_tile<Changed>) sum = sum * changed.factors;
    return cast<T>(tile_in(changed));
  }

  stripe_cursor stripe_;
  tile_cursor tile_;
  stripe work_{};
  u32 group_ = 0;
};

template <int Groups, int Cols, bool Overlaps = false> struct warpgroup_sweep {
  using plan_type = stripe_plan<64 * Groups, Cols>;

  template <class Target, class Kernel> struct program {
    using target_type = Target;
    using engine = warpgroup_sweep_engine<Target, feed_of<Kernel>, Groups, Cols, Overlaps>;
    static constexpr int threads = engine::consumers + arch::warpgroup_threads;
    static constexpr int lds_bytes = engine::lds_bytes;
    static constexpr bool starts_early = true;
    static constexpr int producer_registers = Groups == 2 ? 72 : Groups == 3 ? 56 : 64;

    Kernel kernel;
    plan_type plan;
    u32 blocks;

    TILE_DEVICE void operator()() const {
      if (Target::thread_index() == 0) engine::init_barriers();
      Target::sync_block();
      Target::follow_previous_kernel();
      engine mine;
      if (Target::uniform(Target::thread_index() >= engine::consumers)) {
        if constexpr (Groups > 1) arch::shrink_registers<producer_registers>();
        for_each([&](const auto& problem, const stripe& work) { mine.produce(problem.feed(), work); });
        arch::wait_for_all_copies();
      } else {
        if constexpr (Groups > 1) arch::grow_registers<arch::consumer_registers(threads, producer_registers)>();
        mine.start_consuming();
        for_each([&](const auto& problem, const stripe& work) { mine.consume(problem, work); });
      }
    }

    // Every other round runs backwards, which evens out stripes that get shorter.
    template <class Visit> TILE_DEVICE void for_each(Visit visit) const {
      for (u32 first = 0, mine = Target::block_index(); first + mine < plan.count;
           first += blocks, mine = blocks - 1 - mine)
        plan.with_stripe(kernel, first + mine, visit);
    }
  };

  template <class Target, class Context, class Kernel> static void launch(Context& context, const Kernel& kernel) {
    static_assert(std::is_same_v<Target, sm_90a>, "warpgroup_sweep runs only on sm_90a: use staged_sweep.");
    const auto plan = plan_type::of(kernel);
    const u32 blocks = lesser<u32>(plan.count, context.compute_units());
    if (blocks > 0) context.run(program<Target, Kernel>{kernel, plan, blocks}, blocks);
  }
};

}  // namespace tile
