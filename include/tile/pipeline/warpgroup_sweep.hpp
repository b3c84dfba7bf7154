// Hopper's sweep. Blocks are persistent. One warpgroup copies stripes of A, and tiles of B and C into one ring. Each of
// the others is a block of 64 rows to the kernel, and feeds the second product from its registers.
#pragma once

#include <tile/pipeline/ring_cursor.hpp>
#include <tile/pipeline/sliding_map.hpp>
#include <tile/pipeline/staged_store.hpp>
#include <tile/pipeline/sweep.hpp>
#include <tile/pipeline/swizzled_gather.hpp>

namespace tile {

// C as it lies in memory.
template <class Feed> constexpr auto lines_of_c(const Feed& feed) {
  if constexpr (decltype(feed.c)::storage == col_major)
    return transposed(feed.c);
  else
    return feed.c;
}

template <class Target, class Feed, int Groups, int Cols> class warpgroup_sweep_engine {
  using T = typename Feed::value_type;
  static constexpr int out_width = greater(Feed::out_width, 32);
  using first = arch::wgmma<T, T, Cols>;
  using second = arch::wgmma<T, T, out_width>;
  static constexpr int group_rows = first::kM;
  static constexpr int panel_cols = arch::swizzled_row_bytes / sizeof(T);
  static constexpr bool c_is_along_k = decltype(Feed::c)::storage == col_major;
  static constexpr coord c_box = c_is_along_k ? coord{out_width, Cols} : coord{Cols, out_width};
  static constexpr int row_bytes = round_up(greater(Feed::width, Feed::out_width), panel_cols) * sizeof(T);
  static constexpr int group_bytes = group_rows * row_bytes;
  static constexpr int stripe_bytes = Groups * group_bytes;
  static constexpr int tile_bytes = (c_is_along_k ? round_up(Cols, panel_cols) : Cols) * row_bytes;
  static constexpr int room = Target::lds_bytes - 1024;  // the rest holds the barriers
  static constexpr int stripes = 2 * stripe_bytes + 4 * tile_bytes <= room ? 2 : 1;
  static constexpr int slots = lesser((room - stripes * stripe_bytes) / tile_bytes, 16);
  static_assert(slots >= 3, "The ring needs three tiles: reduce Cols or the warpgroups.");
  static constexpr u32 ring_address = stripes * stripe_bytes;
  static constexpr u32 barrier_address = ring_address + slots * tile_bytes;
  using stripe_cursor = ring_cursor<stripes, barrier_address>;
  using tile_cursor = ring_cursor<slots, barrier_address + 2 * stripes * arch::mbarrier::bytes>;
  // The result leaves through the buffer of A, which is free by then.
  using staging = warp_staging<Target, lesser(row_bytes, 256), false>;

 public:
  static constexpr bool has_second = Feed::out_width > 0;
  static constexpr bool has_views =
      any_view<decltype(Feed::a)> || any_view<decltype(Feed::b)> || any_view<decltype(Feed::c)>;
  static constexpr int consumers = Groups * arch::warpgroup_threads;
  static constexpr int lds_bytes = barrier_address + 2 * (stripes + slots) * arch::mbarrier::bytes;
  using scores = register_tile<Target, f32, first::c_layout>;
  using result = std::conditional_t<has_second, register_tile<Target, f32, second::c_layout>, scores>;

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

  struct operand_maps {
    sliding_map<T> a, b, c;
  };

  template <class Device> static operand_maps describe(const Device& device, const Feed& feed) {
    return {sliding_map<T>::of(device, feed.a, group_rows), sliding_map<T>::of(device, feed.b, Cols),
            sliding_map<T>::of(device, lines_of_c(feed), c_box.row)};
  }

  TILE_DEVICE void produce(const operand_maps& maps, const Feed& feed, const stripe& work) {
    const int a_place = maps.a.place_of(feed.a);
    const int b_place = maps.b.place_of(feed.b);
    const int c_place = maps.c.place_of(lines_of_c(feed));
    TILE_NO_UNROLL
    for (int group = 0; group < Groups; ++group)
      if (const i64 row = work.origin.row + group * group_rows; row >= 0 && row < feed.a.rows)
        copy<group_rows, Feed::width>(feed.a, maps.a, a_place, {row, 0},
                                      stripe_.stage * stripe_bytes + group * group_bytes, stripe_);
    stripe_.full().arrive_after_copies();
    stripe_.advance();
    const auto hand_over = [&] {
      tile_.full().arrive_after_copies();
      tile_.advance();
    };
    for (int i = 0; i < work.tiles; ++i) {
      const i64 row = work.origin.col + i64{i} * Cols;
      copy<Cols, Feed::width>(feed.b, maps.b, b_place, {row, 0}, address_of(tile_), tile_);
      hand_over();
      if constexpr (has_second) {
        copy<c_box.row, c_box.col>(lines_of_c(feed), maps.c, c_place,
                                   c_is_along_k ? position{0, row} : position{row, 0}, address_of(tile_), tile_);
        hand_over();
      }
    }
  }

  TILE_DEVICE void start_consuming() {
    group_ = Target::uniform(Target::thread_index() / arch::warpgroup_threads);
    if (group_ == Groups - 1) pass_turn();
  }

  template <class Kernel> TILE_DEVICE void consume(const Kernel& problem, const stripe& work) {
    const i64 row = work.origin.row + group_ * group_rows;
    stripe_.full().wait(stripe_.parity);
    if (row >= 0 && row < problem.feed().a.rows) {
      work_ = Groups == 1 ? work : within<Cols>(work, stripe_of<Cols>(problem, row, group_rows));
      const auto tiles_before = static_cast<int>(static_cast<u64>(work_.origin.col - work.origin.col) / Cols);
      tiles_after_ = work.tiles - tiles_before - work_.tiles;
      skip(tiles_before);
      const u32 warp = wave_index<Target>() % 4;
      sweep_block<warpgroup_sweep_engine> block{{{{{}, {a_address() + warp * staging::bytes}}}, {row, 0}}, *this};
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

  TILE_DEVICE u32 a_address() const { return stripe_.stage * stripe_bytes + group_ * group_bytes; }
  TILE_DEVICE static u32 address_of(tile_cursor at) { return ring_address + at.stage * tile_bytes; }
  TILE_DEVICE tile_place<direct_access, scores> place_of(int i) const {
    return {{}, {work_.origin.row, work_.origin.col + i64{i} * Cols}};
  }

  // Fills the panels at `to` once their buffer is free: by TMA, by cp.async, or element by element.
  template <int Rows, int Width, class Source, class Cursor>
  TILE_DEVICE static void copy(const Source& from, const sliding_map<T>& map, int place, position origin, u32 to,
                               Cursor buffer) {
    const auto wait = [&] { buffer.empty().wait(buffer.parity ^ 1U); };
    if (!any_view<Source> && place >= 0 && map.can_load(origin.row + Rows, from.rows)) {
      wait();
      if (Target::thread_index() != consumers) return;
      if constexpr (std::is_same_v<Cursor, stripe_cursor>)
        arch::fence_for_wgmma();  // a result left through this buffer
      buffer.full().expect(Rows * round_up(Width, panel_cols) * sizeof(T));
      TILE_UNROLL
      for (int col = 0; col < Width; col += panel_cols)
        arch::tma_load<false>(arch::shared_address(to + col * Rows * sizeof(T)), map.boxes,
                              static_cast<int>(origin.col) + col, static_cast<int>(origin.row), place, buffer.full(),
                              0);
      return;
    }
    if (!has_whole_runs<Target>(from)) {
      wait();
      copy_by_element<Target, swizzled_panels(Rows, ceil_div(Width, panel_cols)), Rows, Width>(
          from, origin, to, Target::thread_index() - consumers, arch::warpgroup_threads);
      arch::fence_block();
    } else if constexpr (any_view<Source>) {
      const swizzled_gather<Rows, Source> rows(from, origin.row);
      wait();
      TILE_UNROLL
      for (int col = 0; col < Width; col += panel_cols)
        rows.copy(from, origin.col + col, arch::shared_address(to + col * Rows * sizeof(T)));
    } else {
      wait();
      TILE_NO_UNROLL  // the producer has few registers
      for (int row = 0; row < Rows; row += 16) {
        const swizzled_gather<16, Source> rows(from, origin.row + row);
        TILE_UNROLL
        for (int col = 0; col < Width; col += panel_cols)
          rows.copy(from, origin.col + col,
                    arch::shared_address(to + col * Rows * sizeof(T) + row * arch::swizzled_row_bytes));
      }
    }
    // With matrices this is rare, so the producer waits, and spares the consumers a fence for every tile.
    if constexpr (!has_views) {
      arch::wait_for_all_copies();
      arch::fence_for_wgmma();
    }
  }

  TILE_DEVICE tile_cursor arrived() {
    const tile_cursor at = tile_;
    at.full().wait(at.parity);
    if constexpr (has_views) arch::fence_for_wgmma();
    tile_.advance();
    return at;
  }

  // How far a descriptor of Rows rows moves for k, if k is contiguous.
  template <int Rows> static constexpr int along_k(int k) {
    return (k / panel_cols * Rows * arch::swizzled_row_bytes + k % panel_cols * sizeof(T)) / 16;
  }

  TILE_DEVICE void start_first(scores& tile, tile_cursor b_at) const {
    u64 a = arch::wgmma_descriptor(arch::shared_address(a_address()), 0);
    asm volatile("" : "+l"(a));  // or every step's descriptor is kept in registers through the loop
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
    for (int i = 0; i < tiles * (has_second ? 2 : 1); ++i, tile_.advance()) {
      tile_.full().wait(tile_.parity);
      arch::wait_at<arch::warpgroup_threads>(1 + Groups + group_);
      release(tile_);
      if (!has_second || i % 2 == 0) {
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
  using plan_type = stripe_plan<64 * Groups, Cols, 64>;

  template <class Target, class Kernel> struct program {
    using target_type = Target;
    using engine = warpgroup_sweep_engine<Target, feed_of<Kernel>, Groups, Cols>;
    static constexpr int threads = engine::consumers + arch::warpgroup_threads;
    static constexpr int lds_bytes = engine::lds_bytes;
    static constexpr bool starts_early = true;
    static constexpr int producer_registers = engine::has_views ? 56 : Groups == 2 ? 40 : 32;

    typename engine::operand_maps maps;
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
        for_each([&](const auto& problem, const stripe& work) { mine.produce(maps, problem.feed(), work); });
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
    using engine = typename program<Target, Kernel>::engine;
    if (blocks > 0)
      context.run(program<Target, Kernel>{engine::describe(context.device(), kernel.feed()), kernel, plan, blocks},
                  blocks);
  }
};

}  // namespace tile
