// The device side of the pipelines in which every wave both moves data and multiplies.
#pragma once

#include <tile/pipeline/block.hpp>
#include <tile/pipeline/staged/block_mma.hpp>
#include <tile/pipeline/staged/schedules.hpp>
#include <tile/pipeline/staged/staged_operands.hpp>
#include <tile/pipeline/staged/view_stream.hpp>

namespace tile {

// Which loops a kernel has: the schedule's, a slow one with bounds checks and 64-bit addresses, or both.
enum class loops { fast, checked, both };

// Shape is the part of the block that is fixed at compile time. The block is a grid of `copies` of it, chosen at
// launch.
template <class Target, class Feed, tile_shape Shape, class Schedule, class Policies, int MostCopies, loops Loops,
          bool MaySplit>
class staged_engine {
  static constexpr operand_path path = Schedule::path;
  static constexpr order a_order = Feed::left_order;
  static constexpr order b_order = Feed::right_order;

  // A transposing read of LDS needs neighbouring rows of B in neighbouring lanes.
  using waves = std::conditional_t<path == operand_path::straight_to_lds && b_order == col_major, blocked_waves,
                                   typename Policies::waves>;
  using composed = block_mma<Target, typename Feed::left_type, typename Feed::right_type, Shape, Policies, waves,
                             path == operand_path::direct, Feed::work>;
  using mapping_type = typename Policies::mapping;

  static constexpr mapping_type mapping_of(coord wave, coord grid, int k = Shape.k) {
    return {{composed::instruction::kM, composed::instruction::kN}, wave, grid, k};
  }

  template <class Unpacked, class Stored, side Side, order Order> static constexpr auto stream_for() {
    using slice = stored_slice<Unpacked, Stored>;
    constexpr int bits = bits_of<Stored>;
    constexpr int k = Shape.k / unpacked<Stored>::count;
    constexpr mapping_type fixed =
        mapping_of({Shape.m / Shape.waves_m, Shape.n / Shape.waves_n}, {Shape.waves_m, Shape.waves_n}, k);
    if constexpr (path == operand_path::direct) {
      return std::type_identity<direct_stream<slice, Order, k>>{};
    } else if constexpr (path == operand_path::straight_to_lds) {
      constexpr copy_style style = Order == row_major ? copy_style::along_k : copy_style::along_rows;
      return std::type_identity<
          async_stream<slice, Order, fixed.copy(Side, {style, bits, Target::wave_size, Target::lds_copy_bytes})>>{};
    } else {
      constexpr bool transposing = Order == col_major && Target::transposing_load_lanes > 0 &&
                                   Target::wave_size == 32 && !requires { Schedule::may_add_a_step; } &&
                                   (bits == 8 || bits == 16);
      constexpr copy_style style = Order == row_major ? copy_style::along_k
                                   : transposing      ? copy_style::transposed_by_load
                                                      : copy_style::transposed_in_registers;
      return std::type_identity<
          register_stream<slice, Order, fixed.copy(Side, {style, bits, Target::wave_size}), transposing>>{};
    }
  }

  template <bool IsView, class Stream, class View>
  using stream = std::conditional_t<IsView, view_stream<Stream, View>, Stream>;
  using both_b = alternating_rows<typename Feed::right_stored, greater(operand_bit(composed::result::layout), 1)>;
  static_assert(!Feed::has_two_b || operand_bit(composed::result::layout) > 0,
                "For two B operands, give each wave an even number of instructions along n.");
  using left = stream<Feed::a_is_view,
                      typename decltype(stream_for<typename composed::left_slice, typename Feed::left_stored,
                                                   side::left, a_order>())::type,
                      decltype(Feed::a)>;
  using right = stream<Feed::has_two_b,
                       typename decltype(stream_for<typename composed::right_slice, typename Feed::right_stored,
                                                    side::right, b_order>())::type,
                       both_b>;
  using buffers = staged_buffers<composed, left, right>;

 public:
  using accumulator = typename composed::accumulator;
  // Narrow waves have fewer registers to spare, and so has an epilogue beside a full accumulator file.
  static constexpr int piece_limit =
      Target::uses_accumulator_file(composed::result::size, Shape.waves()) && Shape.waves() >= 8
          ? 16
          : Target::wave_size / 2;
  static_assert(Feed::work != slice_work::scales_sums || composed::slice_k <= 128);

  // With fixed waves, `copies` is 1 x 1 and the distributions place the waves.
  TILE_FN staged_engine(const Feed& feed, const work_item& item, coord copies)
      : first_k_(i64{item.first_step} * Shape.k),
        feed_(part_of(feed, first_k_, item.steps)),
        mapping_(mapping_of({Shape.m, Shape.n}, copies)),
        tile_(item.tile),
        place_(MostCopies == 1 ? coord{} : mapping_.wave_place(Target::uniform(wave_index<Target>()))) {}

  TILE_FN coord offset() const { return mapping_.wave_offset(place_); }

  template <class Consume> TILE_FN void for_each_slice(Consume consume) const {
    const coord copies = mapping_.waves;
    const buffers lds{
        static_cast<u32>(Schedule::buffers * place_.row * left::buffer_bytes),
        static_cast<u32>(Schedule::buffers * (copies.row * left::buffer_bytes + place_.col * right::buffer_bytes))};

    const auto turn_of = [](int place, int count) {
      return path == operand_path::direct ? turn{} : turn{static_cast<u32>(place), static_cast<u32>(count)};
    };
    const int last = feed_.steps(Shape.k) - 1;
    if (Loops != loops::fast && last < 0) return;
    // Tells the kernel each slice's k, which goes round: the last step comes first.
    i64 k = 0;
    const auto multiply = [&](const typename left::slice_type& a, const typename right::slice_type& b) {
      const position corner = mapping_.write_d(tile_, place_);
      TILE_INLINE_CALL consume(
          with_prologue<false>(feed_.on_a, bit_cast<typename composed::left_slice>(a), {corner.row, k}, feed_.a.rows),
          with_prologue<true>(feed_.on_b, bit_cast<typename composed::right_slice>(b), {corner.col, k}, feed_.b.cols),
          first_k_ + k);
      k = k + composed::slice_k == (last + i64{1}) * Shape.k ? 0 : k + composed::slice_k;
    };

    if (Loops == loops::both ? is_readable_in_steps<Target>(feed_, Shape.m, Shape.n, Shape.k) : Loops == loops::fast)
        [[likely]] {
      // The last step may be partial, so it is loaded with bounds checks and goes first. The loop needs none.
      const staged_operands<composed, left, right> operands{lds,
                                                            left::open(a_at(0)),
                                                            right::open(b_at(0)),
                                                            turn_of(place_.col, copies.col),
                                                            turn_of(place_.row, copies.row),
                                                            Shape.waves() * copies.row * copies.col};
      k = i64{last} * Shape.k;
      Schedule::run(operands, load_checked(last), last + 1, multiply);
    } else {
      int step = 0;
      TILE_NO_UNROLL
      do {
        const typename buffers::fetched_step fetched = load_checked(step);
        if constexpr (path == operand_path::direct) {
          buffers::slices_of(fetched).multiply_with(multiply);
        } else {
          lds.write(0, fetched);
          Target::sync_block();
          TILE_NO_UNROLL
          for (int part = 0; part < buffers::slices; ++part) {
            const typename buffers::slice operands = lds.read(0, part);
            TILE_INLINE_CALL multiply(operands.a, operands.b);
          }
          Target::sync_block();
        }
      } while (++step <= last);
    }
  }

  TILE_FN static widening_access access() { return {}; }
  template <class Window> TILE_FN static void prefetch(const Window& /*from*/) {}

 private:
  TILE_FN static Feed part_of(const Feed& feed, i64 first_k, int steps) {
    if constexpr (MaySplit)
      return feed.along_k(first_k, i64{steps} * Shape.k);
    else
      return feed;
  }

  // The slice is rows by K. What is beyond K stays zero, and the prologue sees no coordinate outside its operand.
  template <bool IsB, class Prologue, class Slice>
  TILE_FN Slice with_prologue(const Prologue& prologue, const Slice& slice, position first, i64 rows) const {
    if constexpr (std::is_same_v<Prologue, no_prologue>) {
      return slice;
    } else {
      return map_at(
          [&](auto value, coord at) {
            const i64 row = lesser(first.row + at.row, rows - 1);
            const i64 k = first_k_ + lesser(first.col + at.col, feed_.k() - 1);
            const auto changed = through_prologue(prologue, value, IsB ? k : row, IsB ? row : k);
            return first.col + at.col < feed_.k() ? changed : value;
          },
          slice);
    }
  }

  TILE_FN auto a_at(int step) const {
    const position at = mapping_.read_a(tile_, place_, step);
    return window(feed_.left(), {at.row, at.col / Feed::left_packing});
  }
  TILE_FN auto b_at(int step) const {
    const position at = mapping_.read_b(tile_, place_, step);
    if constexpr (Feed::has_two_b)
      return window(both_b{feed_.b}, {at.col, at.row / Feed::right_packing});
    else
      return window(feed_.right(), {at.col, at.row / Feed::right_packing});
  }

  // With 64-bit addresses, for any stride and alignment.
  TILE_FN typename buffers::fetched_step load_checked(int step) const {
    return {load<Target, left::step::layout>(a_at(step)), load<Target, right::step::layout>(b_at(step))};
  }

  i64 first_k_;
  Feed feed_;
  mapping_type mapping_;
  coord tile_;
  coord place_;
};

}  // namespace tile
