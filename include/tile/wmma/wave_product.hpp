// One wave's product of any supported size, composed of one instruction and the stages around it.
#pragma once

#include <tile/op/arithmetic.hpp>
#include <tile/op/capability.hpp>
#include <tile/pipeline/staged/block_mma.hpp>

namespace tile::wmma::detail {

// Where a tile is smaller than the instruction, the spare rows and columns repeat the others.
constexpr distribution cut_to(const distribution& layout, int rows, int cols) {
  return map_steps(layout, [=](coord step) { return step.row >= rows || step.col >= cols ? coord{} : step; });
}

// Registers run over one instruction's tile, then across, then down.
constexpr distribution repeated(distribution layout, int rows, int cols) {
  const coord one{layout.rows(), layout.cols()};
  layout.registers.append(stepping(cols / one.col, {0, one.col}));
  layout.registers.append(stepping(rows / one.row, {one.row, 0}));
  return layout;
}

// One order for A's and B's registers, so that transposing one into the other moves nothing.
constexpr distribution k_then_rows(distribution layout) {
  digits ordered;
  for (const bool along_k : {true, false})
    for (const digit& d : layout.registers)
      if ((d.step.col != 0) == along_k) ordered.push(d);
  layout.registers = ordered;
  return layout;
}

template <class Target, class A, class B, class C, int M, int N, int K, class Flags = arch::default_flags>
inline constexpr bool is_supported = composition<Target, A, B, C, Flags>::offer.support({M, N, K}) != mma_support::none;

template <class Target, class A, class B, class C, int M, int N, int K, class Flags = arch::default_flags>
class wave_product {
  using types = composition<Target, A, B, C, Flags>;
  using sum = typename types::c_type;
  static constexpr mma_size size = types::offer.instruction_for({M, N, K});

  template <class Left, class Right>
  using mma = typename Target::template mma<Left, Right, sum, size.m, size.n, size.k, Flags>;
  using direct = mma<typename types::a_type, typename types::b_type>;
  // With a run of columns in each lane, an accumulator lies like the next product's A.
  using instruction = std::conditional_t<direct::c_layout.registers[0].step.row == 0, direct,
                                         transposed_mma<mma<typename types::b_type, typename types::a_type>>>;

  static constexpr int step_k = lesser(binary_factor(K), size.k);
  static constexpr int repeats_m = ceil_div(M, size.m), repeats_n = ceil_div(N, size.n), repeats_k = K / step_k;

  // Both operands are rows by K here.
  template <distribution Instruction, int Rows> struct operand {
    static constexpr distribution inner = cut_to(Instruction, Rows, size.k);
    static constexpr distribution outer = pad_k<step_k>::outer(inner);
    // Where ldmatrix can load it, one instruction's k keeps its order. Longer ones are renumbered for wide loads.
    static constexpr distribution issued = Target::operand_read_bytes == 4 && K == size.k && bits_of<A> < 64
                                               ? repeated(inner, Rows, K)
                                               : own_k_first(repeated(outer, Rows, K));
    static constexpr distribution held = k_then_rows(issued);

    template <class Vector, int Count, class Tile>
    TILE_FN static void prepare(Vector (&operands)[Count], const Tile& tile, int k) {
      using piece = register_tile<typename Tile::target_type, typename Tile::value_type, outer>;
      const auto values = convert<issued>(tile).values;
      TILE_UNROLL
      for (int i = 0; i < Count; ++i) {
        const piece one{values.template run<piece::size>(i * repeats_k + k)};
        operands[i] = pad_k<step_k>::template apply<inner>(cast<typename Vector::value_type>(one)).values;
      }
    }
  };

  using left = operand<instruction::a_layout, M>;
  using right = operand<transposed(instruction::b_layout), N>;

 public:
  static constexpr distribution a_layout = left::held;
  static constexpr distribution b_layout = transposed(right::held);
  static constexpr distribution a_as_issued = left::issued;
  static constexpr distribution c_layout = repeated(cut_to(instruction::c_layout, M, N), M, N);

  static constexpr int c_spacing = direct::kCSpacing;
  using registers = vector<C, c_layout.register_count() * c_spacing>;

  template <class Lanes>
  TILE_FN static registers multiply(const register_tile<Lanes, A, a_layout>& a,
                                    const register_tile<Lanes, B, b_layout>& b, const registers& c) {
    if constexpr (std::is_same_v<C, sum>) {
      return accumulate(a, b, c);
    } else {
      const auto wide = cast<sum>(register_tile<Lanes, C, c_layout>{c});
      return cast<C>(decltype(wide){accumulate(a, b, wide.values)}).values;
    }
  }

 private:
  template <class Left, class Right, class Sums> TILE_FN static Sums accumulate(const Left& a, const Right& b, Sums c) {
    using one_sum = typename instruction::CVecType;
    one_sum sums[repeats_m][repeats_n];
    TILE_UNROLL
    for (int i = 0; i < repeats_m * repeats_n; ++i)
      sums[i / repeats_n][i % repeats_n] = c.template run<one_sum::size>(i);
    TILE_UNROLL
    for (int k = 0; k < repeats_k; ++k) {
      typename instruction::AVecType rows[repeats_m];
      typename instruction::BVecType cols[repeats_n];
      left::prepare(rows, a, k);
      right::prepare(cols, transposed(b), k);
      issue_by_rows::issue<instruction>(sums, rows, cols);
    }
    TILE_UNROLL
    for (int i = 0; i < repeats_m * repeats_n; ++i) c.set_run(i, sums[i / repeats_n][i % repeats_n]);
    return c;
  }
};

}  // namespace tile::wmma::detail
