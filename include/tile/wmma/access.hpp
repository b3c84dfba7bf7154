// Loads and stores of fragments, from global memory or LDS straight into the instruction's layout.
#pragma once

#include <tile/op/global_access.hpp>
#include <tile/wmma/fragment.hpp>
#include <tile/wmma/matrix_loads.hpp>

namespace tile::wmma {

enum layout_t { mem_row_major, mem_col_major };

// How much of the matrix there is from the pointer on. Beyond it, loads give zeros and stores write nothing.
struct bounds {
  i64 rows;
  i64 cols;
};

namespace detail {

// Stands in for bounds where the whole fragment is inside. As in nvcuda::wmma, the caller then vouches for alignment.
struct whole {};

template <class Lanes, class Bounds>
using accessor = std::conditional_t<one_of<Bounds, whole>, tile::detail::unchecked<Lanes>, Lanes>;

// The window of a row-major matrix, in units of PerUnit elements. Constant bounds fold the checks away.
template <distribution Layout, int PerUnit, class T, class Bounds>
TILE_FN auto window_at(T* data, i64 stride, Bounds limit) {
  if constexpr (one_of<Bounds, whole>) {
    constexpr coord size{Layout.rows(), Layout.cols()};
    return window(matrix<T>{data, size.row, size.col, stride / PerUnit});
  } else {
    return window(matrix<T>{data, limit.rows, ceil_div<i64>(limit.cols, PerUnit), stride / PerUnit});
  }
}

TILE_FN whole swapped(whole limit) { return limit; }
TILE_FN bounds swapped(bounds limit) { return {limit.cols, limit.rows}; }

// 4-bit values move as bytes, so each lane first takes both values of a byte.
constexpr distribution with_whole_bytes(distribution layout) {
  const int lane_bit = layout.lanes.find(col_bit(1));
  if (lane_bit >= 0) {
    layout.lanes[lane_bit] = layout.registers[0];
    layout.registers[0] = col_bit(1);
  }
  return columns_first(layout, 2);
}

template <class Lanes, distribution Layout, class Number, class Bounds>
TILE_FN register_tile<Lanes, Number, Layout> load_rows(const void* data, i64 stride, Bounds limit) {
  using from = accessor<Lanes, Bounds>;
  if constexpr (bits_of<Number> == 4) {
    constexpr distribution bytes = in_pairs(with_whole_bytes(Layout));
    const auto loaded = load<from, bytes>(window_at<bytes, 2>(static_cast<const u8*>(data), stride, limit));
    auto pairs = bit_cast<register_tile<Lanes, Number, with_whole_bytes(Layout)>>(loaded);
    if constexpr (one_of<Bounds, bounds>) {
      TILE_UNROLL
      for (int i = 1; i < pairs.size; i += 2)
        if (pairs.coord_of(i).col == limit.cols) pairs.values.set_field(i, 0);
    }
    return convert<Layout>(pairs);
  } else if constexpr (one_of<Bounds, whole> && loads_as_matrices<Lanes>(Layout, bits_of<Number>)) {
    return {load_matrices<from, Layout>(static_cast<const Number*>(data), stride).values};
  } else {
    return {load<from, Layout>(window_at<Layout, 1>(static_cast<const Number*>(data), stride, limit)).values};
  }
}

template <class Lanes, class Number, distribution Layout, class Bounds>
TILE_FN void store_rows(void* data, i64 stride, const register_tile<Lanes, Number, Layout>& tile, Bounds limit) {
  using to = accessor<Lanes, Bounds>;
  if constexpr (bits_of<Number> == 4) {
    static_assert(one_of<Bounds, whole>, "A bound could split a byte, so 4-bit values are stored without bounds.");
    constexpr distribution bytes = in_pairs(with_whole_bytes(Layout));
    store(window_at<bytes, 2>(static_cast<u8*>(data), stride, limit),
          bit_cast<register_tile<to, u8, bytes>>(convert<with_whole_bytes(Layout)>(tile)));
  } else {
    store(window_at<Layout, 1>(static_cast<Number*>(data), stride, limit),
          register_tile<to, Number, Layout>{tile.values});
  }
}

// Memory of the fragment's own element type is taken as it is. Any other is converted.
template <class Fragment, class Stored>
using number_in_memory = std::conditional_t<one_of<Stored, typename Fragment::storage_element_type>,
                                            typename Fragment::number_type, number_of<Stored>>;

// An emulated lane runs alone until it meets its wave, so it must not overtake its neighbours' accesses. On NVIDIA this
// also keeps ptxas from sinking global loads to their uses. Whole accesses to LDS are faster without it.
template <class Target, class Bounds> TILE_FN void stay_in_step([[maybe_unused]] const void* data) {
#ifdef TILE_BACKEND_EMULATOR
  emu::workgroup::active().expect_target(Target::family, Target::wave_size, Target::name);
  Target::sync_wave();
#elif defined(TILE_BACKEND_CUDA)
  if (!one_of<Bounds, whole> || !Target::is_in_lds(data)) Target::sync_wave();
#endif
}

// Layout is the fragment's, or a part of it.
template <class Fragment, distribution Layout, class DataLayout, class Stored, class Bounds>
TILE_FN auto load_part(const Stored* data, i64 stride, Bounds limit) {
  static_assert(bits_of<Stored> != 4, "4-bit values lie in memory as tile::packed<T>.");
  using lanes = typename Fragment::tile_type::target_type;
  using number = number_in_memory<Fragment, Stored>;
  register_tile<lanes, number, Layout> tile;
  stay_in_step<lanes, Bounds>(data);
  if constexpr (one_of<DataLayout, row_major>)
    tile = load_rows<lanes, Layout, number>(data, stride, limit);
  else
    tile = transposed(load_rows<lanes, transposed(Layout), number>(data, stride, swapped(limit)));
  stay_in_step<lanes, Bounds>(data);
  return cast<typename Fragment::number_type>(tile);
}

// The fences let the wave read back what its other lanes wrote.
template <class Fragment, class DataLayout, class Stored, class Tile, class Bounds>
TILE_FN void store_part(Stored* data, i64 stride, const Tile& part, Bounds limit) {
  static_assert(bits_of<Stored> != 4, "4-bit values lie in memory as tile::packed<T>.");
  const auto tile = cast<number_in_memory<Fragment, Stored>>(part);
  stay_in_step<typename Tile::target_type, Bounds>(data);
  Tile::target_type::sync_wave();
  if constexpr (one_of<DataLayout, row_major>)
    store_rows(data, stride, tile, limit);
  else
    store_rows(data, stride, transposed(tile), swapped(limit));
  Tile::target_type::sync_wave();
}

template <class Fragment> constexpr void expect_data_layout() {
  static_assert(!one_of<typename Fragment::data_layout, void>,
                "Give the fragment a data layout, or pass mem_row_major or mem_col_major.");
}

template <class Bounds>
concept extent = one_of<Bounds, whole, bounds>;

}  // namespace detail

// `ldm` is the distance in elements from one row to the next, or from one column if the data is column-major.
template <any_fragment Fragment, class Stored, detail::extent Bounds = detail::whole>
TILE_FN void load_matrix_sync(Fragment& to, const Stored* data, i64 ldm, Bounds limit = {}, call_site site = {}) {
  TILE_TRACE(site);
  detail::expect_data_layout<Fragment>();
  to.assign(convert<Fragment::layout>(
      detail::load_part<Fragment, Fragment::layout_as_issued, typename Fragment::data_layout>(data, ldm, limit)));
}

template <any_fragment Fragment, class Stored, detail::extent Bounds = detail::whole>
TILE_FN void load_matrix_sync(Fragment& to, const Stored* data, i64 ldm, layout_t layout, Bounds limit = {},
                              call_site site = {}) {
  TILE_TRACE(site);
  to.assign(layout == mem_row_major ? detail::load_part<Fragment, Fragment::layout, row_major>(data, ldm, limit)
                                    : detail::load_part<Fragment, Fragment::layout, col_major>(data, ldm, limit));
}

template <any_fragment Fragment, class Stored, detail::extent Bounds = detail::whole>
TILE_FN void store_matrix_sync(Stored* data, const Fragment& from, i64 ldm, Bounds limit = {}, call_site site = {}) {
  TILE_TRACE(site);
  detail::expect_data_layout<Fragment>();
  detail::store_part<Fragment, typename Fragment::data_layout>(data, ldm, from.as_tile(), limit);
}

template <any_fragment Fragment, class Stored, detail::extent Bounds = detail::whole>
TILE_FN void store_matrix_sync(Stored* data, const Fragment& from, i64 ldm, layout_t layout, Bounds limit = {},
                               call_site site = {}) {
  TILE_TRACE(site);
  if (layout == mem_row_major)
    detail::store_part<Fragment, row_major>(data, ldm, from.as_tile(), limit);
  else
    detail::store_part<Fragment, col_major>(data, ldm, from.as_tile(), limit);
}

}  // namespace tile::wmma
