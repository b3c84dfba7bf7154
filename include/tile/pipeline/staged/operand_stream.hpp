// The ways of one operand from global memory to the registers that the instruction reads. All tiles here are rows by k,
// and Slice is the register tile that the block's product takes.
#pragma once

#include <tile/op/shared_access.hpp>
#include <tile/pipeline/staged/step_reader.hpp>

namespace tile {

// The tile with its contiguous axis along the columns.
constexpr distribution as_in_memory(order storage, const distribution& layout) {
  return storage == row_major ? layout : transposed(layout);
}

template <class Slice, class Stored>
using stored_slice = register_tile<typename Slice::target_type, Stored,
                                   bits_of<typename Slice::value_type> == 4 ? in_pairs(Slice::layout) : Slice::layout>;

// From global memory into registers, in the distribution Copy.
template <class Target, class T, order Order, distribution Copy, bool Transposing = false> class register_fetch {
  static constexpr distribution in_memory = as_in_memory(Order, Copy);
  static constexpr int length = Transposing ? 8 : detail::global_run<T>(in_memory);
  static constexpr distribution ordered = Transposing ? in_memory : columns_first(in_memory, length);

 public:
  using step = register_tile<Target, T, as_in_memory(Order, ordered)>;
  static constexpr int loads = step::size / length;
  using reader = step_reader<Target, T, Order, coord{Copy.rows(), Copy.cols()}, length, loads>;

  TILE_FN static reader open(const tile_window<const T, Order>& from) {
    return reader(
        from,
        [](int run) {
          if constexpr (Transposing) {
            constexpr distribution pointing{
                {}, transposing_lanes(ordered, length, Target::transposing_load_lanes), ordered.waves};
            return thread_origin<Target, transposed(pointing)>() + coord_at<step::layout.registers>(run * length);
          } else {
            return step::coord_of(run * length);
          }
        },
        Transposing ? 0 : Target::reader::skip);
  }

  TILE_FN static step fetch(reader& from, bool live) {
    const step tile{from.template read<Transposing>(live)};
    from.advance();
    return tile;
  }
};

// The slices of one step, one after the other.
constexpr distribution whole_step(distribution slice, int step_k) {
  slice.registers.append(stepping(step_k / slice.cols(), {0, slice.cols()}));
  return slice;
}

// No LDS: each wave loads its own slices.
template <class Slice, order Order, int StepK>
struct direct_stream
    : register_fetch<typename Slice::target_type, typename Slice::value_type, Order, whole_step(Slice::layout, StepK)> {
  using slice_type = Slice;
  static constexpr int buffer_bytes = 0;

  template <class Step> TILE_FN static Slice slice_of(const Step& fetched, int part) {
    return {convert<whole_step(Slice::layout, StepK)>(fetched).values.template run<Slice::size>(part)};
  }
};

// An operand's buffers in LDS. If Transposed, their lines run along the operand's rows.
template <class Slice, shared_layout Layout, bool Transposed> struct operand_buffers {
  using target_type = typename Slice::target_type;
  using value_type = typename Slice::value_type;
  using slice_type = Slice;
  static constexpr shared_layout layout = Layout;
  static constexpr int buffer_bytes = Layout.bytes();
  static constexpr int reads =
      Slice::size / target_type::plan_transfer(as_in_memory(Transposed ? col_major : row_major, Slice::layout),
                                               bits_of<value_type>, direction::read)
                        .length;

  template <class Step> TILE_FN static void write(u32 address, const Step& fetched) {
    const shared_tile<target_type, value_type, Layout> buffer{address};
    if constexpr (Transposed)
      store(buffer, transposed(fetched));
    else
      store(buffer, fetched);
  }

  TILE_FN static Slice read(u32 address, int part) {
    const shared_tile<target_type, value_type, Layout> buffer{address};
    constexpr int slice_k = Slice::layout.cols();
    if constexpr (Transposed)
      return transposed(load<transposed(Slice::layout)>(buffer, {part * slice_k, 0}));
    else
      return load<Slice::layout>(buffer, {0, part * slice_k});
  }
};

// Through registers into LDS, where k is always contiguous.
template <class Slice, order Order, distribution Copy, bool Transposing, class Target = typename Slice::target_type,
          class T = typename Slice::value_type>
struct register_stream : register_fetch<Target, T, Order, Copy, Transposing>,
                         operand_buffers<Slice, shared_layout_for<Target, T>(Copy, Slice::layout), false> {
  static constexpr int writes =
      Copy.register_count() / Target::plan_transfer(Copy, bits_of<T>, direction::write).length;
};

namespace detail {

// Lanes land one after the other, so a panel is as wide as the lanes of `lines` reach.
template <class Target, class T>
constexpr shared_layout landing_layout(const distribution& lines, const distribution& read) {
  int pitch = Target::lds_copy_bytes;
  for (const digit& d : lines.lanes) pitch *= d.step.col != 0 ? 2 : 1;
  const lds_access reading = access_of<Target, T>(read, direction::read);
  return swizzled_for({lines.rows(), pitch, lines.cols() * bits_of<T> / 8 / pitch}, bits_of<T>, reading, reading);
}

}  // namespace detail

// Straight into LDS, as it lies in global memory. The copy cannot swizzle where a lane lands, so each lane fetches
// whatever belongs there.
template <class Slice, order Order, distribution Copy, class Target = typename Slice::target_type,
          class T = typename Slice::value_type>
class async_stream
    : public operand_buffers<
          Slice, detail::landing_layout<Target, T>(as_in_memory(Order, Copy), as_in_memory(Order, Slice::layout)),
          Order == col_major> {
  static constexpr distribution lines = as_in_memory(Order, Copy);
  static constexpr shared_layout swizzled = async_stream::layout;
  static constexpr int length = Target::lds_copy_bytes / sizeof(T);
  static constexpr u32 pitch = swizzled.pitch, rows = swizzled.rows;
  static_assert(!Target::lds_copy_is_per_wave || lines.lanes.find(copy_bit()) < 0,
                "A piece is too small to fill a wave's copy into LDS: use a larger k or a coarser mapping.");

  TILE_FN static u32 landing(coord at) { return panel_offset(rows, pitch, at.row, at.col * sizeof(T)); }

 public:
  using step = register_tile<Target, T, Copy>;
  static constexpr int loads = step::size / length;
  static constexpr int writes = 0;

  struct reader : step_reader<Target, T, Order, coord{Copy.rows(), Copy.cols()}, length, loads> {
    u32 lands_at;
  };

  TILE_FN static reader open(const tile_window<const T, Order>& from) {
    const auto source_of = [](int run) {
      const u32 linear =
          unswizzle<swizzled>(landing(thread_origin<Target, lines>() + coord_at<lines.registers>(run * length)));
      const int line = linear / pitch % rows;
      const int along = (linear / (pitch * rows) * pitch + linear % pitch) / sizeof(T);
      return Order == row_major ? coord{line, along} : coord{along, line};
    };
    const u32 mine = landing(thread_origin<Target, lines>());
    return {{from, source_of, Target::reader::skip}, Target::lds_copy_is_per_wave ? Target::uniform(mine) : mine};
  }

  TILE_FN static void start_copy(reader& from, u32 address, bool live) {
    TILE_UNROLL
    for (int i = 0; i < loads; ++i)
      from.copy_to_lds(i, address + from.lands_at + landing(coord_at<lines.registers>(i * length)), live);
    from.advance();
  }
};

}  // namespace tile
