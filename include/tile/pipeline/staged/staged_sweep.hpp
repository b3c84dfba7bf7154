// A sweep for every target. Each wave keeps its rows of A in registers. While one tile of B and C is multiplied from
// LDS, the next is on its way through registers.
#pragma once

#include <tile/pipeline/plain_tiles.hpp>
#include <tile/pipeline/staged/block_mma.hpp>
#include <tile/pipeline/staged/operand_stream.hpp>
#include <tile/pipeline/sweep.hpp>

namespace tile {

template <class Target, class Feed, int Rows, int Cols, int Waves> class staged_sweep_engine {
  using T = typename Feed::value_type;
  static constexpr int threads = Waves * Target::wave_size;
  static constexpr int out_width = greater(Feed::out_width, 32);
  static constexpr bool c_is_along_k = decltype(Feed::c)::storage == col_major;

  // The first result's columns are dealt to the lanes as the second product wants its k.
  using first =
      block_mma<Target, T, T, tile_shape{Rows, Cols, Feed::width, Waves}, default_policies,
                std::conditional_t<Target::operand_read_bytes == max_access_bytes, interleaved_columns, blocked_waves>>;
  // The second is made in panels of columns where a slice of all would take too many registers, as on gfx11.
  template <int Width>
  using product_of = block_mma<Target, T, T, tile_shape{Rows, Width, Cols, Waves}, default_policies>;
  static constexpr int panel_cols = sizeof(typename product_of<out_width>::right_slice) > 128 ? 32 : out_width;
  static constexpr int panels = out_width / panel_cols;
  using second = product_of<panel_cols>;

  static constexpr distribution all_panels(distribution panel, coord step) {
    panel.registers.append(stepping(panels, step));
    return panel;
  }

  template <class Slice, order Order, int K>
  using stream =
      register_stream<Slice, Order,
                      coalesced_copy(Slice::layout.rows(), K, Waves,
                                     {Order == row_major ? copy_style::along_k : copy_style::transposed_in_registers,
                                      bits_of<T>, Target::wave_size}),
                      false>;
  using b_stream = stream<typename first::right_slice, row_major, Feed::width>;
  using c_stream = stream<register_tile<Target, T, all_panels(second::right_slice::layout, {panel_cols, 0})>,
                          c_is_along_k ? row_major : col_major, Cols>;
  static constexpr u32 c_address = b_stream::buffer_bytes;

 public:
  static constexpr bool has_second = Feed::out_width > 0;
  static constexpr int lds_bytes = c_address + (has_second ? c_stream::buffer_bytes : 0);
  using scores = typename first::result;
  using second_operand = register_tile<Target, T, whole_step(second::left_slice::layout, Cols)>;
  using result =
      std::conditional_t<has_second, register_tile<Target, f32, all_panels(second::result::layout, {0, panel_cols})>,
                         scores>;
  using access = widening_access;

  TILE_FN staged_sweep_engine(const Feed& feed, const stripe& work) : feed_(feed), work_(work) {}

  template <class Visit> TILE_FN void for_each_tile(Visit visit) const {
    const auto a =
        load<Target, whole_step(first::left_slice::layout, Feed::width)>(window(feed_.a, {work_.origin.row, 0}));
    const bool in_runs = has_whole_runs<Target>(feed_.b) && (!has_second || has_whole_runs<Target>(feed_.c));
    constexpr int step = Feed::is_backwards ? -Cols : Cols;
    position origin = work_.tile_at<Feed, Cols>(0);
    fetched_tile next{};
    if (in_runs && work_.tiles > 0) next = fetch(origin.col);
    for (int left = work_.tiles; left > 0; --left, origin.col += step) {
      Target::sync_block();
      if (in_runs) {
        b_stream::write(0, next.b);
        if constexpr (has_second) c_stream::write(c_address, next.c);
        if (left > 1) next = fetch(origin.col + step);
      } else {
        copy_slowly(origin.col);
      }
      Target::sync_block();
      typename first::accumulator sum;
      multiply<first, b_stream>(sum, a, 0, 0);
      TILE_INLINE_CALL visit(sum.get(), tile_place<direct_access, scores>{{}, origin});
    }
  }

  template <class Change> TILE_FN result accumulate(Change change) const {
    typename second::accumulator sums[panels];
    for_each_tile([&](const scores& tile, auto place) { add_changed(sums, change, tile, place); });
    result all{};
    TILE_UNROLL
    for (int i = 0; i < panels; ++i) all.values.set_run(i, sums[i].get().values);
    return all;
  }

 private:
  struct fetched_tile {
    typename b_stream::step b;
    typename c_stream::step c;
  };

  TILE_FN fetched_tile fetch(i64 first_row) const {
    fetched_tile fetched{load_whole_runs<Target, b_stream::step::layout>(window(feed_.b, {first_row, 0})), {}};
    if constexpr (has_second)
      fetched.c =
          transposed(load_whole_runs<Target, transposed(c_stream::step::layout)>(window(feed_.c, {first_row, 0})));
    return fetched;
  }

  TILE_FN void copy_slowly(i64 first_row) const {
    copy_by_element<Target, b_stream::layout, Cols, Feed::width>(feed_.b, {first_row, 0}, 0, Target::thread_index(),
                                                                 threads);
    if constexpr (has_second)
      copy_by_element<Target, c_stream::layout, Cols, out_width, true>(feed_.c, {first_row, 0}, c_address,
                                                                       Target::thread_index(), threads);
  }

  template <class Sum, class Change, class Place>
  TILE_FN static void add_changed(Sum (&sums)[panels], Change& change, const scores& tile, const Place& place) {
    decltype(change(tile, place)) changed;
    TILE_INLINE_CALL changed = change(tile, place);
    if constexpr (!any_tile<decltype(changed)>) {
      if (changed.is_needed) {
        TILE_UNROLL
        for (int i = 0; i < panels; ++i) sums[i].scale_rows(changed.factors);
      }
    }
    const auto left = convert<second_operand::layout>(cast<T>(tile_in(changed)));
    TILE_UNROLL
    for (int i = 0; i < panels; ++i) multiply<second, c_stream>(sums[i], left, c_address, i * panel_cols);
  }

  template <class Product, class Stream, class Left>
  TILE_FN static void multiply(typename Product::accumulator& sum, const Left& left, u32 address, int first_row) {
    using slice = typename Product::left_slice;
    TILE_UNROLL
    for (int part = 0; part < Product::slices; ++part) {
      sum.add_product(slice{left.values.template run<slice::size>(part)},
                      load<Product::right_slice::layout>(shared_tile<Target, T, Stream::layout>{address},
                                                         {first_row, part * Product::slice_k}));
      Target::keep_order();  // or the compiler reads every slice first, and spills
    }
  }

  Feed feed_;
  stripe work_;
};

// Rows of A in a block, rows of B in a tile, and the waves that share A's rows.
template <int Rows, int Cols, int Waves> struct staged_sweep {
  template <class Target, class Kernel> struct program {
    using target_type = Target;
    using engine = staged_sweep_engine<Target, feed_of<Kernel>, Rows, Cols, Waves>;
    static constexpr int threads = Waves * Target::wave_size;
    static constexpr int lds_bytes = engine::lds_bytes;
    static constexpr bool starts_early = true;
    static_assert(lds_bytes <= Target::lds_bytes, "The tile needs more LDS than the target has: reduce Cols.");

    Kernel kernel;
    stripe_plan<Rows, Cols> plan;
    u32 first_block;

    TILE_FN void operator()() const {
      Target::follow_previous_kernel();
      plan.with_stripe(kernel, first_block + Target::block_index(), [](const auto& problem, const stripe& work) {
        engine mine(problem.feed(), work);
        sweep_block<engine> block{{{}, {work.origin.row, 0}}, mine};
        problem.run(block);
      });
    }
  };

  template <class Target, class Context, class Kernel> static void launch(Context& context, const Kernel& kernel) {
    const auto plan = stripe_plan<Rows, Cols>::of(kernel);
    run_blocks(context, plan.count, [&](u32 first) { return program<Target, Kernel>{kernel, plan, first}; });
  }
};

}  // namespace tile
