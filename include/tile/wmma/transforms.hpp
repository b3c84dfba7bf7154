// From one fragment to another, in registers.
#pragma once

#include <tile/op/reduce.hpp>
#include <tile/wmma/fragment.hpp>

namespace tile::wmma {
namespace detail {

template <class T, class One, class Other>
using exchanged = std::conditional_t<one_of<T, One>, Other, std::conditional_t<one_of<T, Other>, One, T>>;

// Shuffles move the narrower of the two types.
template <class Fragment, class Tile> TILE_FN Fragment from_tile(const Tile& tile) {
  using number = typename Fragment::number_type;
  Fragment result;
  if constexpr (bits_of<number> < bits_of<typename Tile::value_type>)
    result.assign(convert<Fragment::layout>(cast<number>(tile)));
  else
    result.assign(cast<number>(convert<Fragment::layout>(tile)));
  return result;
}

}  // namespace detail

// The same matrix as another fragment: of another element type, or an accumulator as the next product's operand.
template <any_fragment To, any_fragment From> TILE_FN To fragment_cast(const From& from) {
  static_assert(To::height() == From::height() && To::width() == From::width(), "The two fragments differ in size.");
  return detail::from_tile<To>(from.as_tile());
}

// A becomes B and B becomes A. The data layout turns too, so both fragments describe the same memory.
template <class Target, class Use, int M, int N, int K, class T, class DataLayout>
TILE_FN auto apply_transpose(const basic_fragment<Target, Use, M, N, K, T, DataLayout>& from) {
  using result = basic_fragment<Target, detail::exchanged<Use, matrix_a, matrix_b>, N, M, K, T,
                                detail::exchanged<DataLayout, row_major, col_major>>;
  return detail::from_tile<result>(transposed(from.as_tile()));
}

// Free, because registers hold the instruction's layout whatever memory's is. So the wave count does not matter.
template <class NewLayout, u32 WaveCount = 1, class Target, class Use, int M, int N, int K, class T, class DataLayout>
TILE_FN auto apply_data_layout(const basic_fragment<Target, Use, M, N, K, T, DataLayout>& from) {
  return fragment_cast<basic_fragment<Target, Use, M, N, K, T, NewLayout>>(from);
}

template <class Fragment> using apply_transpose_t = decltype(apply_transpose(Fragment{}));
template <class Fragment, class NewLayout>
using apply_data_layout_t = decltype(apply_data_layout<NewLayout>(Fragment{}));

// Each element becomes the combination of its row, computed in f32, i32 or f64.
template <any_fragment Fragment, class Combine> TILE_FN Fragment reduce_rows(const Fragment& from, Combine combine) {
  return detail::from_tile<Fragment>(
      reduce_rows(cast<sum_type<typename Fragment::number_type>>(from.as_tile()), combine));
}

template <any_fragment Fragment, class Combine> TILE_FN Fragment reduce_cols(const Fragment& from, Combine combine) {
  return detail::from_tile<Fragment>(
      reduce_cols(cast<sum_type<typename Fragment::number_type>>(from.as_tile()), combine));
}

}  // namespace tile::wmma
