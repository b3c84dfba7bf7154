#pragma once

#include <arch/core/numbers.hpp>
#include <tile/core/view.hpp>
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

// Two B operands of one size. Pipelines multiply them as one of twice the width, and part the results in registers.
template <class T> struct two_operands {
  using value_type = T;
  static constexpr order storage = col_major;

  matrix<const T, col_major> first, second;
  i64 rows = first.rows;
  i64 cols = 2 * first.cols;
};

struct no_prologue {};

// Calls prologue(value) or prologue(value, row, col).
template <class Prologue, class T> TILE_FN T through_prologue(const Prologue& prologue, T value, i64 row, i64 col) {
  if constexpr (std::is_same_v<Prologue, no_prologue>)
    return value;
  else if constexpr (requires { prologue(sum_type<T>{}, row, col); })
    return number_cast<T>(prologue(number_cast<sum_type<T>>(value), row, col));
  else
    return number_cast<T>(prologue(number_cast<sum_type<T>>(value)));
}

// What a kernel feeds to its pipeline: A of M x K and B of K x N. A matrix of packed pairs has half the K.
// A may be a view, and B two_operands.
template <class A, class B, slice_work Work = slice_work::none, class OnA = no_prologue, class OnB = no_prologue>
struct product {
  using left_stored = typename A::value_type;
  using right_stored = typename B::value_type;
  using left_type = typename unpacked<left_stored>::type;
  using right_type = typename unpacked<right_stored>::type;
  static constexpr int left_packing = unpacked<left_stored>::count, right_packing = unpacked<right_stored>::count;
  static constexpr slice_work work = Work;
  static constexpr bool a_is_view = any_view<A>, has_two_b = std::is_same_v<B, two_operands<right_stored>>;
  static constexpr bool changes_a = !std::is_same_v<OnA, no_prologue>, changes_b = !std::is_same_v<OnB, no_prologue>;
  static constexpr bool is_two_matrices = !a_is_view && !has_two_b;
  // Pipelines treat both operands alike, as rows by K.
  static constexpr order left_order = A::storage, right_order = opposite(B::storage);
  static_assert((left_packing == 1 || left_order == row_major) && (right_packing == 1 || right_order == row_major),
                "Pairs are packed along K: make a packed A row-major and a packed B column-major.");
  static_assert(!(changes_a && left_packing > 1) && !(changes_b && (right_packing > 1 || has_two_b)),
                "A prologue takes neither packed numbers nor two B operands.");

  A a;
  B b;
  OnA on_a{};
  OnB on_b{};

  template <slice_work Other> constexpr product<A, B, Other, OnA, OnB> with() const { return {a, b, on_a, on_b}; }

  // Each element of the operand is replaced by prologue(value) or prologue(value, row, col), rounded to its type.
  template <class Prologue> constexpr product<A, B, Work, Prologue, OnB> with_a(Prologue prologue) const {
    return {a, b, prologue, on_b};
  }
  template <class Prologue> constexpr product<A, B, Work, OnA, Prologue> with_b(Prologue prologue) const {
    return {a, b, on_a, prologue};
  }

  constexpr auto left() const { return a; }
  constexpr auto right() const {
    if constexpr (has_two_b)
      return transposed(b.first);
    else
      return transposed(b);
  }
  constexpr i64 k() const { return a.cols * left_packing; }
  constexpr int steps(int step_k) const { return static_cast<int>(ceil_div<u64>(k(), step_k)); }

  constexpr tile_grid grid(coord tile) const {
    return {static_cast<u32>(ceil_div<u64>(a.rows, tile.row)), static_cast<u32>(ceil_div<u64>(b.cols, tile.col))};
  }

  // The part from first_k on, of at most `length`.
  constexpr product along_k(i64 first_k, i64 length) const {
    length = lesser(length, k() - first_k);
    return {{a.data + a.offset(0, first_k / left_packing), a.rows, length / left_packing, a.stride},
            {b.data + b.offset(first_k / right_packing, 0), length / right_packing, b.cols, b.stride},
            on_a,
            on_b};
  }

  void check() const {
    check_matrix("a", a);
    check_matrix("b", transposed(right()));
    if constexpr (has_two_b) {
      check_matrix("the second b", b.second);
      if (b.second.rows != b.first.rows || b.second.cols != b.first.cols)
        throw error("the second b is ", b.second.rows, " x ", b.second.cols, ", but the first is ", b.first.rows, " x ",
                    b.first.cols);
    }
    if (k() != b.rows * right_packing)
      throw error("b has ", b.rows * right_packing, " rows, but a has ", k(), " columns");
  }
};

template <class Operand> struct read_only_of : std::type_identity<Operand> {};
template <class T, order Order> struct read_only_of<matrix<T, Order>> : std::type_identity<matrix<const T, Order>> {};
template <class Operand> using read_only = typename read_only_of<Operand>::type;

template <class A, class B> product(A, B) -> product<read_only<A>, read_only<B>>;

// A times each of two matrices. block.finish then gives the epilogue a piece of both results.
template <class A, class T, order Order>
constexpr auto two_products(const A& a, const matrix<T, Order>& first, const matrix<T, Order>& second) {
  static_assert(Order == col_major, "Make both B operands column-major.");
  return product{a, two_operands<std::remove_const_t<T>>{first, second}};
}

// Two operands as one view of rows by K, which takes Run rows from each in turn.
template <class T, int Run> struct alternating_rows {
  using value_type = T;

  two_operands<T> both;
  i64 rows = 2 * round_up<i64>(both.first.cols, Run);
  i64 cols = both.rows;

  // Rows beyond the operands reach no result, so they repeat the last.
  TILE_FN const T* row_part(i64 row) const {
    const i64 within = lesser<i64>(static_cast<u64>(row) / (2 * Run) * Run + (row & (Run - 1)), both.first.cols - 1);
    return (row & Run) == 0 ? &both.first(0, within) : &both.second(0, within);
  }
  TILE_FN static i64 col_part(i64 col) { return col; }
  TILE_FN static const T* address(const T* row, i64 col) { return row + col; }
  TILE_FN bool has_runs(int length) const {
    return is_aligned(both.first, length * sizeof(T)) && is_aligned(both.second, length * sizeof(T));
  }
};

// How long a kernel's epilogue takes, where storing the product takes 1. Dispatch asks.
template <class Kernel> inline constexpr f32 epilogue_cost_of = 1;
template <class Kernel>
  requires requires { Kernel::epilogue_cost; }
inline constexpr f32 epilogue_cost_of<Kernel> = Kernel::epilogue_cost;

template <class Kernel> using feed_of = std::remove_cvref_t<decltype(std::declval<Kernel>().feed())>;

}  // namespace tile
