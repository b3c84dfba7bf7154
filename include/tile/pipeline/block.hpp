// What a kernel's run() is given if it feeds a product. It is the same on every pipeline.
#pragma once

#include <tile/op/reduce.hpp>
#include <tile/pipeline/place.hpp>
#include <tile/pipeline/schedulers.hpp>

namespace tile {

// Adds one slice of the product to an accumulator.
template <class Accumulator, class Left, class Right>
TILE_FN void mma(Accumulator& sum, const Left& a, const Right& b, call_site site = {}) {
  TILE_TRACE(site);
  sum.add_product(a, b);
}

// Further arguments scale it: see docs/fused.md.
template <class Accumulator, class Left, class Right, class First, class... More>
TILE_FN void mma(Accumulator& sum, const Left& a, const Right& b, const First& scales, const More&... more) {
  sum.add_product(a, b, scales, more...);
}

// A kernel that reduces each row of its product says how the parts of a row combine: see docs/fused.md.
template <class Kernel>
concept reduces_rows = requires { typename Kernel::row_value; };

// With two B operands, the bit of a result's column that says whose it is: the highest that is in registers.
constexpr int operand_bit(const distribution& result) {
  int bit = 0;
  for (const digit& d : result.registers) bit = d.radix == 2 ? greater(bit, d.step.col) : bit;
  return bit;
}

constexpr distribution of_one_operand(distribution result) {
  const int bit = operand_bit(result);
  result.registers.take(result.registers.find(col_bit(bit)));
  return map_steps(result, [bit](coord step) { return coord{step.row, step.col > bit ? step.col / 2 : step.col}; });
}

// The size nearest to `limit` of pieces that cut no row.
constexpr int whole_rows(distribution layout, int limit) {
  while (layout.register_count() > limit && layout.registers[layout.registers.size - 1].step.col == 0)
    layout.registers.take(layout.registers.size - 1);
  return layout.register_count();
}

// Engine is the pipeline's side: it moves the operands and knows how to store.
template <class Engine, class Kernel, bool MaySplit> class block {
  using accumulator_type = typename Engine::accumulator;
  using value = typename accumulator_type::value_type;
  using access = decltype(Engine::access());
  static constexpr bool has_two_b = feed_of<Kernel>::has_two_b;
  static constexpr int piece_limit = Engine::piece_limit / (has_two_b ? 2 : 1);

 public:
  // `within` is this block's or wave's place in the plan's tile.
  TILE_FN block(Engine& engine, const Kernel& kernel, const work_plan& plan, const work_item& item, coord within)
      : engine_(engine), kernel_(kernel), plan_(plan), origin_(plan.corner(item) + within) {
    if (MaySplit && item.part >= 0) {
      // Only what is inside D is written.
      const auto feed = kernel.feed();
      part_ = window(plan.part<value>(item.part), position{} + within);
      part_.view.rows = lesser(part_.view.rows, feed.a.rows - plan.corner(item).row);
      part_.view.cols = lesser(part_.view.cols, round_up<i64>(feed.b.cols - plan.corner(item).col, 8));
    }
  }

  TILE_FN position origin() const { return {origin_.row, has_two_b ? origin_.col >> 1 : origin_.col}; }
  TILE_FN accumulator_type accumulator() const { return {}; }

  // Where the values of an accumulator lie, for loading the scales that mma takes.
  TILE_FN tile_place<direct_access, typename accumulator_type::scale_tile> sum_place() const { return {{}, origin_}; }

  // Asks for this block's tile of an epilogue's input to be brought into the cache while the product runs.
  template <class T, order Order> TILE_FN void prefetch(const matrix<T, Order>& from) const {
    engine_.prefetch(window(from, origin()));
  }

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

  // Calls multiply(a, b, fetch(k)), and fetches a slice early where the pipeline has the registers. k may be beyond K.
  template <class Fetch, class Multiply> TILE_FN void for_each_slice(Fetch fetch, Multiply multiply) {
    if constexpr (requires { engine_.for_each_slice(fetch, multiply); })
      engine_.for_each_slice(fetch, multiply);
    else
      for_each_slice([&](const auto& a, const auto& b, i64 k) { TILE_INLINE_CALL multiply(a, b, fetch(k)); });
  }

  // The plain product: an accumulator to which every slice has been added.
  TILE_FN accumulator_type multiply() {
    accumulator_type sum;
    for_each_slice([&](const auto& a, const auto& b) { mma(sum, a, b); });
    return sum;
  }

  // Calls epilogue(piece, place) for pieces of a result that are small enough to leave registers for other inputs.
  template <class Tile, class Epilogue> TILE_FN void for_each_piece(const Tile& result, Epilogue epilogue) const {
    if constexpr (in_flight<Tile>)
      refuse_in_flight(result);
    else
      visit_pieces<piece_limit>(Engine::access(), result, origin(), epilogue);
  }

  template <class Destination, class Tile>
  TILE_FN void store(const Destination& to, const Tile& result, call_site site = {}) const {
    TILE_TRACE(site);
    if constexpr (in_flight<Tile>)
      refuse_in_flight(result);
    else
      for_each_piece(result, [&](const auto& piece, auto place) { place.store(to, piece); });
  }

  // The same for an accumulator, with two pieces if there are two B operands. If the tile is split along K, the
  // epilogue runs later, on the sum of the parts.
  template <class Epilogue> TILE_FN void finish(accumulator_type& sum, Epilogue epilogue) const {
    finish(
        sum, [](auto /*place*/) { return 0; },
        [&](int /*nothing*/, auto place, const auto&... pieces) { TILE_INLINE_CALL epilogue(pieces..., place); });
  }

  // Calls epilogue(fetch(place), place, pieces...), and fetches early enough that the loads overlap other work.
  template <class Fetch, class Epilogue>
  TILE_FN void finish(accumulator_type& sum, Fetch fetch, Epilogue epilogue) const {
    const auto result = sum.get();
    using result_type = std::remove_const_t<decltype(result)>;
    if constexpr (MaySplit) {
      if (part_.view.data != nullptr)
        return visit_pieces<piece_limit>(Engine::access(), result, part_.origin,
                                         [&](const auto& piece, auto place) { place.store(part_.view, piece); });
    }
    if constexpr (has_two_b) {
      using half = register_tile<typename result_type::target_type, value, of_one_operand(result_type::layout)>;
      const auto both =
          convert<detail::register_last(result_type::layout, col_bit(operand_bit(result_type::layout)))>(result).values;
      finish_pieces<half>(fetch, epilogue, both.template run<half::size>(0), both.template run<half::size>(1));
    } else {
      finish_pieces<result_type>(fetch, epilogue, result.values);
    }
  }

  // Calls reduce(tile, place) on rows of the columns that one wave holds. It returns a row_value for each row. The
  // kernel's finish_row later gets the combination of all of a row's values.
  template <class Reduce> TILE_FN void reduce_rows(accumulator_type& sum, Reduce reduce) const {
    static_assert(reduces_rows<Kernel> && !has_two_b, "Give the kernel one B, and a row_value: see docs/fused.md.");
    const auto result = sum.get();
    using result_type = std::remove_const_t<decltype(result)>;
    using target = typename result_type::target_type;
    constexpr int cols = result_type::layout.cols();
    constexpr int waves = index_count(detail::column_digits(result_type::layout.waves));
    const int wave = coord_at<detail::wave_results(result_type::layout, false).waves>(wave_index<target>()).col;
    const auto feed = kernel_.feed();
    const register_tile<target, value, distribution{result_type::layout.registers, result_type::layout.lanes}> of_wave{
        result.values};
    const position first = origin_ + coord_at<result_type::layout.waves>(wave_index<target>());
    visit_pieces<whole_rows(result_type::layout, piece_limit)>(
        direct_access{}, of_wave, first, [&](const auto& piece, auto place) {
          auto values = place.each_row(Kernel::no_columns());
          if (first.col < feed.b.cols) TILE_INLINE_CALL
            values = reduce(piece, place);
          place.store_per_row(plan_.row_values<typename Kernel::row_value>(feed.a.rows), values,
                              static_cast<u64>(origin_.col) / cols * waves + wave);
        });
  }

 private:
  template <class Tile, class Fetch, class Epilogue, class... Values>
  TILE_FN void finish_pieces(Fetch fetch, Epilogue epilogue, const Values&... results) const {
    using piece = register_tile<typename Tile::target_type, value, first_piece(Tile::layout, piece_limit)>;
    constexpr int count = Tile::size / piece::size;
    const auto place_of = [first = origin()](int i) {
      return tile_place<access, piece>{Engine::access(), first + coord_at<Tile::layout.registers>(i * piece::size)};
    };
    auto fetched = fetch(place_of(0));
    TILE_UNROLL
    for (int i = 0; i < count; ++i) {
      const auto current = fetched;
      if (access::pieces_ahead == 1 && i + 1 < count) TILE_INLINE_CALL
        fetched = fetch(place_of(i + 1));
      TILE_INLINE_CALL epilogue(current, place_of(i), piece{results.template run<piece::size>(i)}...);
      Tile::target_type::keep_order();  // or the compiler loads for all pieces first, and spills
      if (access::pieces_ahead == 0 && i + 1 < count) TILE_INLINE_CALL
        fetched = fetch(place_of(i + 1));
    }
  }

  Engine& engine_;
  const Kernel& kernel_;
  const work_plan& plan_;
  position origin_;
  tile_window<value, row_major> part_{};
};

// Runs a kernel on one piece of work.
template <bool MaySplit, class Engine, class Kernel>
TILE_FN void run_item(Engine& engine, const Kernel& kernel, const work_plan& plan, const work_item& item,
                      coord within) {
  block<Engine, Kernel, MaySplit> mine(engine, kernel, plan, item, within);
  kernel.run(mine);
}

}  // namespace tile
