// Kernels without a product: each block gets one tile of a matrix, spread so that its loads and stores coalesce.
#pragma once

#include <tile/op/reduce.hpp>
#include <tile/pipeline/copy_distribution.hpp>
#include <tile/pipeline/place.hpp>
#include <tile/pipeline/product.hpp>

namespace tile {

// One distribution for all element types, so that tiles of any types combine: runs of eight columns, if there are
// enough.
template <class Target, int Threads> constexpr distribution plain_distribution(int rows, int cols) {
  return coalesced_copy(rows, cols, Threads / Target::wave_size, {copy_style::along_k, 16, Target::wave_size});
}

// Trades a lane's run for the lane bits that step furthest, so that neighbouring lanes hold neighbouring values.
constexpr distribution value_by_value(distribution layout, order storage) {
  int lane = layout.lanes.size;
  for (digit& d : layout.registers) {
    const int step = storage == row_major ? d.step.col : d.step.row;
    if (d.radix != 2 || step == 0 || step >= 8) continue;
    const digit given = layout.lanes[--lane];
    layout.lanes[lane] = d;
    d = given;
  }
  return layout;
}

// A tile in another distribution, or of a column-major matrix, is turned first. Where wide accesses need an alignment
// that a matrix lacks, its inner tiles go value by value, which still coalesces.
template <int Threads, int LdsBytes> struct coalescing_access {
  template <class Target, distribution Layout, class Window> TILE_FN static auto load(const Window& from) {
    return convert<Layout>(load_lines<Target, in_memory<Target, Window>(Layout)>(from), lds_scratch<LdsBytes>{});
  }

  template <class Window, class Target, class T, distribution Layout>
  TILE_FN static void store(const Window& to, const register_tile<Target, T, Layout>& values) {
    constexpr distribution layout = in_memory<Target, Window>(Layout);
    const auto lines = convert<layout>(values, lds_scratch<LdsBytes>{});
    if constexpr (may_be_misaligned<Target, Window>) {
      constexpr distribution spread = value_by_value(layout, decltype(to.view)::storage);
      if (goes_by_values<Layout>(to))
        return tile::store(to, register_tile<detail::unchecked<Target>, T, spread>{convert<spread>(lines).values});
    }
    tile::store(to, lines);
  }

 private:
  template <class Target, class Window>
  static constexpr bool may_be_misaligned = Target::needs_aligned_vectors && !any_view<decltype(Window::view)>;

  template <distribution Layout, class T, order Order>
  TILE_FN static bool goes_by_values(const tile_window<T, Order>& at) {
    constexpr coord size{Layout.rows(), Layout.cols()};
    return !is_aligned(at, lesser<int>(8 * sizeof(T), max_access_bytes)) && at.visible(size.row, size.col) == size;
  }

  template <class Target, distribution Layout, class Window> TILE_FN static auto load_lines(const Window& from) {
    if constexpr (may_be_misaligned<Target, Window>) {
      constexpr distribution spread = value_by_value(Layout, decltype(from.view)::storage);
      using tile_type = register_tile<Target, typename decltype(from.view)::value_type, spread>;
      if (goes_by_values<Layout>(from))
        return convert<Layout>(tile_type{tile::load<detail::unchecked<Target>, spread>(from).values});
    }
    return tile::load<Target, Layout>(from);
  }

  template <class Target, class Window> static constexpr distribution in_memory(const distribution& layout) {
    if (decltype(Window::view)::storage == row_major)
      return plain_distribution<Target, Threads>(layout.rows(), layout.cols());
    return transposed(plain_distribution<Target, Threads>(layout.cols(), layout.rows()));
  }
};

template <class Target, int Rows, int Cols, int Threads, int LdsBytes>
struct plain_block : tile_place<coalescing_access<Threads, LdsBytes>,
                                register_tile<Target, f32, plain_distribution<Target, Threads>(Rows, Cols)>> {
  // For reductions and conversions across waves.
  TILE_FN static lds_scratch<LdsBytes> scratch() { return {}; }

  // The same threads at another tile.
  TILE_FN plain_block at(position other) const { return {{{}, other}}; }
};

template <class Target, class Kernel> struct plain_program {
  using target_type = Target;
  using feed = feed_of<Kernel>;
  static constexpr int threads = feed::threads;
  static constexpr int lds_bytes = feed::lds_bytes;
  static constexpr bool starts_early = true;
  static_assert(threads % 64 == 0 && threads <= 1024, "Make Threads a multiple of 64, up to 1024.");
  static_assert(lds_bytes <= Target::lds_bytes, "The block needs more LDS than the target has: reduce LdsBytes.");

  Kernel kernel;
  u32 first_block;
  u32 tiles_across;

  TILE_FN void operator()() const {
    Target::follow_previous_kernel();
    const u32 index = first_block + Target::block_index();
    plain_block<Target, feed::tile_rows, feed::tile_cols, threads, lds_bytes> block{
        {{}, {i64{index / tiles_across} * feed::tile_rows, i64{index % tiles_across} * feed::tile_cols}}};
    kernel.run(block);
  }
};

// Queues `blocks` blocks of the program that make(first_block) gives, in as many launches as it takes.
template <class Context, class Make, class... Size>
void run_blocks(Context& context, u32 blocks, Make make, Size... size) {
  constexpr u32 most_blocks = 1U << 21;  // HIP counts a grid's threads in 32 bits
  for (u32 first = 0; first < blocks; first += most_blocks)
    context.run(make(first), lesser(most_blocks, blocks - first), size...);
}

// The feed of such a kernel: the size of the matrix, and of a tile. The scratch must hold whatever crosses waves.
template <int Rows, int Cols, int Threads = 256, int LdsBytes = 2048> struct tiles {
  static constexpr int tile_rows = Rows, tile_cols = Cols, threads = Threads, lds_bytes = LdsBytes;

  i64 rows = 0;
  i64 cols = 0;

  void check() const {
    if (rows < 0 || cols < 0 ||
        static_cast<f64>(ceil_div<u64>(rows, Rows)) * static_cast<f64>(ceil_div<u64>(cols, Cols)) > 0x1p31)
      throw error("a matrix of ", rows, " x ", cols, " has a negative size or more than 2^31 tiles");
  }

  struct own_pipeline {
    template <class Target, class Context, class Kernel> static void launch(Context& context, const Kernel& kernel) {
      const auto across = static_cast<u32>(ceil_div<i64>(kernel.feed().cols, Cols));
      run_blocks(context, static_cast<u32>(ceil_div<i64>(kernel.feed().rows, Rows)) * across,
                 [&](u32 first) { return plain_program<Target, Kernel>{kernel, first, across}; });
    }
  };
};

}  // namespace tile
