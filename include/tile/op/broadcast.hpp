#pragma once

#include <tile/op/global_access.hpp>
#include <tile/op/map.hpp>

namespace tile {
namespace detail {

// Registers that stay within one group hold copies. Drops their digits, or keeps them as copies.
constexpr distribution merge_groups(distribution layout, coord group, bool keep) {
  digits registers;
  for (const digit& d : layout.registers) {
    const int size = d.step.row != 0 ? group.row : group.col;
    if (size != 0 && d.step.row + d.step.col >= size)
      registers.push(d);
    else if (keep)
      registers.push({d.radix, {}});
  }
  layout.registers = registers;
  return layout;
}

}  // namespace detail

// Reads tiles in which each Group of elements shares one value of a smaller matrix. `origin` is the tile's, and must
// not cut a group unevenly; along an axis whose group is 0, all share the value at origin itself. The matrix's last row
// and column go on for ever, so one value serves as a whole vector.
template <class Target, distribution Layout, coord Group, class T, order Order> class broadcast_reader {
  using distinct = register_tile<Target, std::remove_const_t<T>, detail::merge_groups(Layout, Group, false)>;

 public:
  TILE_FN broadcast_reader(const matrix<T, Order>& from, position origin) {
    // Offsets within the tile are 32-bit, and held to what is left of the matrix.
    const auto first = [](i64 start, int group, i64 count) {
      return lesser<i64>(static_cast<u64>(start) / greater(group, 1), count - 1);
    };
    constexpr coord group = Group;
    corner_ = window(from, {first(origin.row, group.row, from.rows), first(origin.col, group.col, from.cols)});
    constexpr coord size{Layout.rows(), Layout.cols()};
    const coord visible = corner_.visible(size.row, size.col);
    const auto offset = [](int at, int group, int count) {
      return group == 0 ? 0 : lesser<u32>(u32(at) / group, count - 1);
    };
    TILE_UNROLL
    for (int i = 0; i < distinct::size; ++i) {
      const coord at = distinct::coord_of(i);
      data_[i] =
          corner_.data() + from.offset(offset(at.row, group.row, visible.row), offset(at.col, group.col, visible.col));
    }
  }

  // The values that lie `rows` and `cols` further on, which must be inside the matrix.
  TILE_FN register_tile<Target, std::remove_const_t<T>, Layout> read(i64 rows, i64 cols, call_site site = {}) const {
    TILE_TRACE(site, traced(corner_));
    const i64 offset = corner_.view.offset(rows, cols);
    distinct values{};
    TILE_UNROLL
    for (int i = 0; i < distinct::size; ++i) values.values.set(i, read_element(data_[i] + offset));
    return {convert<detail::merge_groups(Layout, Group, true)>(values).values};
  }

 private:
  tile_window<T, Order> corner_;
  T* data_[distinct::size];
};

template <class Target, distribution Layout, coord Group, class T, order Order>
TILE_FN auto load_broadcast(const matrix<T, Order>& from, position origin, call_site site = {}) {
  return broadcast_reader<Target, Layout, Group, T, Order>(from, origin).read(0, 0, site);
}

// The same for a value in each column, from one contiguous row: a lane loads its runs whole.
template <class Target, distribution Layout, class T>
TILE_FN register_tile<Target, std::remove_const_t<T>, Layout> load_row(const matrix<T>& from, position origin,
                                                                       call_site site = {}) {
  TILE_TRACE(site, traced(from, origin));
  using row_tile = register_tile<Target, std::remove_const_t<T>, one_per_col(Layout)>;
  constexpr int length = detail::global_run<T>(row_tile::layout);
  constexpr int cols = Layout.cols();
  const matrix<T> line{&from(lesser(origin.row, from.rows - 1), 0), 1, from.cols, 0};
  register_tile<Target, std::remove_const_t<T>, columns_first(row_tile::layout, length)> values{};
  if (origin.col + cols <= line.cols && (!Target::needs_aligned_vectors || is_aligned(line, length * sizeof(T)))) {
    const T* const mine = line.data + origin.col + values.coord_of(0).col;
    TILE_UNROLL
    for (int i = 0; i < values.size / length; ++i)
      values.values.set_run(i, Target::template global_load<vector<std::remove_const_t<T>, length>>(
                                   mine + coord_at<decltype(values)::layout.registers>(i * length).col));
  } else {
    TILE_UNROLL
    for (int i = 0; i < values.size / length; ++i) {
      vector<std::remove_const_t<T>, length> run{};
      TILE_NO_UNROLL
      for (int e = length - 1; e >= 0; --e) {
        if constexpr (length > 1) detail::shift_up(run);
        run.set(0, read_element(line.data + lesser(origin.col + values.coord_of(i * length).col + e, line.cols - 1)));
      }
      values.values.set_run(i, run);
    }
  }
  return broadcast<Layout>(values);
}

}  // namespace tile
