// Kernels that keep a stripe of A's rows on chip and sweep over B's rows, a tile at a time. Each tile of A times B
// transposed goes to the kernel, and what it makes of it can feed a second product with the same rows of C.
#pragma once

#include <tile/op/arithmetic.hpp>
#include <tile/op/shared_access.hpp>
#include <tile/pipeline/place.hpp>
#include <tile/pipeline/product.hpp>

namespace tile {

struct default_sweep;

// A is M x K and B is N x K, with K up to Width. C, if OutWidth is not 0, is N x L with L up to OutWidth.
template <int Width, int OutWidth, class A, class B, class C> struct sweep_feed {
  using value_type = typename A::value_type;
  using own_pipeline = default_sweep;
  static constexpr int width = Width, out_width = OutWidth;
  static constexpr bool is_backwards = false;
  static_assert(one_of<value_type, f16, bf16> && one_of<value_type, typename B::value_type> &&
                    one_of<value_type, typename C::value_type>,
                "Give all operands of a sweep one type, f16 or bf16.");
  static_assert(A::storage == row_major && B::storage == row_major, "Make A and B of a sweep row-major.");
  static_assert(Width > 0 && Width % 32 == 0 && OutWidth % 32 == 0 && greater(Width, OutWidth) <= 256,
                "Make the widths multiples of 32, up to 256. Operands may be narrower.");

  A a;
  B b;
  C c;

  void check() const {
    check_matrix("a", a);
    check_size("b", b, b.rows, a.cols);
    if (a.cols > Width) throw error("a has ", a.cols, " columns, but the kernel is built for up to ", Width);
    if (b.rows >= i64{1} << 34) throw error("b has ", b.rows, " rows, and a sweep takes fewer than 2^34");
    if constexpr (OutWidth > 0) {
      check_size("c", c, b.rows, c.cols);
      if (c.cols > OutWidth) throw error("c has ", c.cols, " columns, but the kernel is built for up to ", OutWidth);
    }
  }
};

template <int Width, class A, class B> constexpr auto sweep(const A& a, const B& b) {
  return sweep_feed<Width, 0, read_only<A>, read_only<B>, matrix<const typename A::value_type>>{a, b, {}};
}

template <int Width, int OutWidth = Width, class A, class B, class C>
constexpr auto back_to_back(const A& a, const B& b, const C& c) {
  return sweep_feed<Width, OutWidth, read_only<A>, read_only<B>, read_only<C>>{a, b, c};
}

// The same tiles, from right to left.
template <class Feed> struct backwards : Feed {
  static constexpr bool is_backwards = true;
};
template <class Feed> backwards(Feed) -> backwards<Feed>;

// A tile for the second product, and a factor for each row of the sum so far.
template <class Tile, class Factors> struct rescaled {
  Tile tile;
  Factors factors;
  bool is_needed = true;  // may be false where a wave's factors are all 1
};
template <class Tile, class Factors, class... Flag> rescaled(Tile, Factors, Flag...) -> rescaled<Tile, Factors>;

template <class Changed> TILE_FN const auto& tile_in(const Changed& changed) {
  if constexpr (any_tile<Changed>)
    return changed;
  else
    return changed.tile;
}

struct interval {
  i64 first = 0;
  i64 end = 0;
};

// One block's work.
struct stripe {
  position origin;  // of its leftmost tile
  int tiles;

  template <class Feed, int Cols> TILE_FN position tile_at(int step) const {
    return {origin.row, origin.col + i64{Feed::is_backwards ? tiles - 1 - step : step} * Cols};
  }
};

template <int Cols, class Problem> TILE_FN stripe stripe_of(const Problem& problem, i64 row, int rows) {
  const auto feed = problem.feed();
  interval wanted{0, feed.b.rows};
  if constexpr (requires { problem.columns(wanted); })
    wanted = problem.columns({greater<i64>(row, 0), lesser(row + rows, feed.a.rows)});
  const i64 first = static_cast<u64>(greater<i64>(wanted.first, 0)) / Cols * Cols;
  const i64 length = greater<i64>(lesser(wanted.end, feed.b.rows) - first, 0);
  return {{row, first}, static_cast<int>(ceil_div<u64>(length, Cols))};
}

// The part without the tiles that the whole lacks.
template <int Cols> TILE_FN stripe within(const stripe& whole, const stripe& part) {
  const i64 end = whole.origin.col + i64{whole.tiles} * Cols;
  const i64 first = lesser(greater(part.origin.col, whole.origin.col), end);
  const i64 length = greater<i64>(lesser(part.origin.col + i64{part.tiles} * Cols, end) - first, 0);
  return {{part.origin.row, first}, static_cast<int>(static_cast<u64>(length) / Cols)};
}

// A kernel of several problems has problems() and problem(index), if none has more rows than feed(). Else it counts its
// stripes(rows) itself, and stripe_at(index, rows) gives one of these. A row beyond the problem's means no work.
template <class Problem> struct located {
  Problem problem;
  i64 row;
};
template <class Problem> located(Problem, i64) -> located<Problem>;

// Stripes are numbered through the problems, and from the last rows up, which under a causal mask have the most tiles.
// If a block can leave out Units of rows, the short stripe is the first, and starts before row 0.
template <int Rows, int Cols, int Unit = Rows> struct stripe_plan {
  u32 in_problem = 0;
  u32 count = 0;

  template <class Kernel> static stripe_plan of(const Kernel& kernel) {
    i64 problems = 1;
    if constexpr (requires { kernel.problems(); }) problems = kernel.problems();
    i64 stripes = ceil_div<i64>(kernel.feed().a.rows, Rows);
    if constexpr (requires { kernel.stripes(Rows); }) stripes = kernel.stripes(Rows);
    if (problems < 0 || static_cast<f64>(problems) * static_cast<f64>(stripes) > 0x1p30)
      throw error("a sweep takes 0 to 2^30 stripes of ", Rows, " rows, not ", problems, " times ", stripes);
    return {static_cast<u32>(stripes), static_cast<u32>(stripes * problems)};
  }

  // Calls visit(problem, stripe), unless this problem has too few rows.
  template <class Kernel, class Visit> TILE_FN void with_stripe(const Kernel& kernel, u32 index, Visit visit) const {
    const i64 row = i64{in_problem - 1 - index % in_problem} * Rows;
    if constexpr (requires { kernel.stripes(Rows); }) {
      const auto found = kernel.stripe_at(index, Rows);
      visit_at(found.problem, found.row, visit);
    } else if constexpr (requires { kernel.problems(); }) {
      visit_at(kernel.problem(index / in_problem), row, visit);
    } else {
      visit_at(kernel, row, visit);
    }
  }

  template <class Problem, class Visit> TILE_FN static void visit_at(const Problem& problem, i64 row, Visit visit) {
    const i64 rows = problem.feed().a.rows;
    if (row >= rows) return;
    const u32 spare_units = Rows / Unit - 1 - static_cast<u64>(rows - 1) / Unit % (Rows / Unit);
    TILE_INLINE_CALL visit(problem, stripe_of<Cols>(problem, row - spare_units * Unit, Rows));
  }
};

// What such a kernel's run() is given. It is also the place of the second product's result.
template <class Engine> struct sweep_block : tile_place<typename Engine::access, typename Engine::result> {
  Engine& engine;

  // A tile of the first product, with zeros.
  TILE_FN static typename Engine::scores scores() { return {}; }

  // For a sweep(): calls visit(tile, place) for each in turn. Columns beyond B's rows are zero.
  template <class Visit> TILE_FN void for_each_tile(Visit visit) {
    static_assert(!Engine::has_second, "This kernel feeds two products: call accumulate.");
    engine.for_each_tile(visit);
  }

  // For back_to_back(): the sum of change(tile, place) times C. `change` returns a tile, which is rounded to C's type,
  // or rescaled{tile, factors}.
  template <class Change> TILE_FN auto accumulate(Change change) {
    static_assert(Engine::has_second, "This kernel feeds one product: call for_each_tile.");
    auto sum = engine.accumulate(change);
    if constexpr (requires { this->access.is_free; }) this->access.is_free = true;
    return sum;
  }
};

// The slow way into LDS, for an operand whose runs are not whole or not aligned. Turned swaps rows and columns.
template <class Target, shared_layout Shared, int Rows, int Cols, bool Turned = false, class Source>
TILE_FN void copy_by_element(const Source& from, position origin, u32 to, u32 thread, u32 threads) {
  using T = typename Source::value_type;
  TILE_NO_UNROLL
  for (u32 i = thread; i < Rows * Cols; i += threads) {
    const coord at{static_cast<int>(i / Cols), static_cast<int>(i % Cols)};
    const position source = origin + at;
    vector<T, 1> value{};
    if (source.row < from.rows && source.col < from.cols) value.set(0, element_of(from, source));
    Target::lds_store(to + detail::swizzled_offset<Shared, bits_of<T>>(Turned ? coord{at.col, at.row} : at), value);
  }
}

}  // namespace tile
