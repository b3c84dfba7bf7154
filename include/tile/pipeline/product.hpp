#pragma once

#include <arch/core/numbers.hpp>
#include <tile/core/error.hpp>
#include <tile/core/matrix.hpp>
#include <tile/pipeline/tile_order.hpp>

namespace tile {

// The numbers in an element of a matrix, and how many.
template <class Stored> struct unpacked {
  using type = Stored;
  static constexpr int count = 1;
};
template <class T> struct unpacked<packed<T>> {
  using type = T;
  static constexpr int count = 2;
};

// What a kernel does to a slice beside multiplying it. It decides which instructions and tiles suit.
enum class slice_work {
  none,
  scales_sums,   // multiplies each slice's product by scales that hold for 128 k and 128 columns
  microscaling,  // gives both operands a power of two for every 32 k
};

// What a kernel feeds to its pipeline: A of M x K and B of K x N. A matrix of packed pairs has half the K.
template <class A, order AOrder, class B, order BOrder, slice_work Work = slice_work::none> struct product {
  using left_stored = std::remove_const_t<A>;
  using right_stored = std::remove_const_t<B>;
  using left_type = typename unpacked<left_stored>::type;
  using right_type = typename unpacked<right_stored>::type;
  static constexpr int left_packing = unpacked<left_stored>::count, right_packing = unpacked<right_stored>::count;
  static constexpr slice_work work = Work;
  // Pipelines treat both operands alike, as rows by K.
  static constexpr order left_order = AOrder, right_order = opposite(BOrder);
  static_assert((left_packing == 1 || left_order == row_major) && (right_packing == 1 || right_order == row_major),
                "Pairs are packed along K: make a packed A row-major and a packed B column-major.");

  matrix<const left_stored, AOrder> a;
  matrix<const right_stored, BOrder> b;

  template <slice_work Other> constexpr product<A, AOrder, B, BOrder, Other> with() const { return {a, b}; }

  constexpr auto left() const { return a; }
  constexpr auto right() const { return transposed(b); }
  constexpr i64 k() const { return a.cols * left_packing; }
  constexpr int steps(int step_k) const { return static_cast<int>(ceil_div<u64>(k(), step_k)); }

  constexpr tile_grid grid(coord tile) const {
    return {static_cast<u32>(ceil_div<u64>(a.rows, tile.row)), static_cast<u32>(ceil_div<u64>(b.cols, tile.col))};
  }

  // The part from first_k on, of at most `length`.
  constexpr product along_k(i64 first_k, i64 length) const {
    length = lesser(length, k() - first_k);
    return {{a.data + a.offset(0, first_k / left_packing), a.rows, length / left_packing, a.stride},
            {b.data + b.offset(first_k / right_packing, 0), length / right_packing, b.cols, b.stride}};
  }

  void check() const {
    check_matrix("a", a);
    check_matrix("b", b);
    if (k() != b.rows * right_packing)
      throw error("b has ", b.rows * right_packing, " rows, but a has ", k(), " columns");
  }
};

template <class A, order AOrder, class B, order BOrder>
product(matrix<A, AOrder>, matrix<B, BOrder>) -> product<A, AOrder, B, BOrder>;

template <class Kernel> using feed_of = decltype(std::declval<Kernel>().feed());

}  // namespace tile
