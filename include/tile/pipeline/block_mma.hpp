// A block's product, composed of one instruction, the stages around it and a distribution policy.
#pragma once

#include <tile/pipeline/policies.hpp>
#include <tile/pipeline/tile_shape.hpp>

namespace tile {

// Computes D's transpose from B's and A's. On AMD this turns a lane's run of rows into a run of columns.
template <class Mma> struct transposed_mma {
  using CType = typename Mma::CType;
  using AVecType = typename Mma::BVecType;
  using BVecType = typename Mma::AVecType;
  using CVecType = typename Mma::CVecType;
  static constexpr int kM = Mma::kN, kN = Mma::kM, kK = Mma::kK;
  static constexpr distribution a_layout = transposed(Mma::b_layout);
  static constexpr distribution b_layout = transposed(Mma::a_layout);
  static constexpr distribution c_layout = transposed(Mma::c_layout);

  TILE_FN static CVecType exec(const AVecType& a, const BVecType& b, const CVecType& c) { return Mma::exec(b, a, c); }
};

namespace detail {

template <class Target, class A, class B, tile_shape Shape> constexpr auto row_major_instruction() {
  static_assert(Shape.m % Shape.waves_m == 0 && Shape.n % Shape.waves_n == 0,
                "The waves do not cover the tile: make m a multiple of waves_m, and n of waves_n.");
  constexpr arch::wave_tile tile{Shape.m / Shape.waves_m, Shape.n / Shape.waves_n, Shape.k, Shape.instruction};
  using direct = arch::select_mma<Target, A, B, sum_type<A>, tile>;
  static_assert(arch::mma_instruction<direct>,
                "No matrix instruction of this target has these types and divides (m / waves_m, n / waves_n, k).");
  if constexpr (direct::c_layout.registers[0].step.row == 0)
    return std::type_identity<direct>{};
  else
    return std::type_identity<
        transposed_mma<typename Target::template mma<B, A, sum_type<A>, direct::kN, direct::kM, direct::kK>>>{};
}

constexpr digits as_rows(digits index) {
  for (digit& d : index) d.step = {d.step.col, 0};
  return index;
}

constexpr digits as_copies(digits index) {
  for (digit& d : index) d.step = {};
  return index;
}

// Registers run over a fragment, then across, then down. Waves run along N, then along M.
constexpr distribution tile_fragment(const distribution& fragment, const axis_placement& rows,
                                     const axis_placement& cols, const digits& waves_n, const digits& waves_m) {
  distribution layout = map_steps(fragment, [&](coord s) { return coord{rows.place(s.row), cols.place(s.col)}; });
  layout.registers.append(cols.repeats);
  layout.registers.append(as_rows(rows.repeats));
  layout.waves.append(waves_n);
  layout.waves.append(waves_m);
  return layout;
}

}  // namespace detail

// ReadBytes is how much of a row along K a lane can get with one load.
template <class Target, class A, class B, tile_shape Shape, class Policies, class Waves = typename Policies::waves,
          int ReadBytes = Target::operand_read_bytes>
struct block_mma {
  using instruction = typename decltype(detail::row_major_instruction<Target, A, B, Shape>())::type;
  using pre = typename Policies::pre;
  using post = typename Policies::post;

  // One instruction's operands before pre, both as rows by K, and its result after post.
  static constexpr distribution left_fragment = pre::outer(instruction::a_layout);
  static constexpr distribution right_fragment = pre::outer(transposed(instruction::b_layout));
  static constexpr distribution result_fragment = post::outer(instruction::c_layout);

  // A step is multiplied in slices: as many instructions along K as share one load.
  static constexpr int k_run = 8 * ReadBytes / bits_of<A>;
  static constexpr int repeats_m = Shape.m / (Shape.waves_m * instruction::kM);
  static constexpr int repeats_n = Shape.n / (Shape.waves_n * instruction::kN);
  static constexpr int repeats_k =
      lesser(Shape.k / instruction::kK, greater(k_run / left_fragment.register_count(), 1));
  static constexpr int slice_k = repeats_k * instruction::kK;
  static constexpr int slices = Shape.k / slice_k;

  static constexpr axis_placement along_m = Waves::place_m(result_fragment, repeats_m, Shape.waves_m);
  static constexpr axis_placement along_n = Waves::place_n(result_fragment, repeats_n, Shape.waves_n);
  static constexpr axis_placement along_k = place_along_columns(left_fragment, repeats_k, 1, k_run);

  using left_slice =
      register_tile<Target, A,
                    detail::tile_fragment(left_fragment, along_m, along_k, detail::as_copies(along_n.waves),
                                          detail::as_rows(along_m.waves))>;
  using right_slice =
      register_tile<Target, B,
                    detail::tile_fragment(right_fragment, along_n, along_k, detail::as_rows(along_n.waves),
                                          detail::as_copies(along_m.waves))>;
  using result = register_tile<Target, typename instruction::CType,
                               detail::tile_fragment(result_fragment, along_m, along_n, along_n.waves,
                                                     detail::as_rows(along_m.waves))>;

  // A sum of products in the instruction's own layout. It starts at zero, and get() is the only way to read it.
  class accumulator {
   public:
    TILE_FN accumulator() { pin(); }

    TILE_FN void add_product(const left_slice& left, const right_slice& right) {
      TILE_UNROLL
      for (int k = 0; k < repeats_k; ++k) {
        typename instruction::AVecType a[repeats_m];
        typename instruction::BVecType b[repeats_n];
        prepare<instruction::a_layout>(a, left, k);
        prepare<transposed(instruction::b_layout)>(b, right, k);
        Policies::mma::template issue<instruction>(sums_, a, b);
      }
    }

    TILE_FN result get() {
      pin();
      using fragment = register_tile<Target, typename instruction::CType, instruction::c_layout>;
      result tile{};
      TILE_UNROLL
      for (int i = 0; i < repeats_m * repeats_n; ++i)
        tile.values.set_run(
            i, post::template apply<result_fragment>(fragment{sums_[i / repeats_n][i % repeats_n]}).values);
      return tile;
    }

   private:
    // Unless told where the sum is before and after the loop, clang moves it between register files in every step.
    TILE_FN void pin() {
      if constexpr (Target::uses_accumulator_file(sizeof(sums_) / 4, Shape.waves())) {
        TILE_UNROLL
        for (int i = 0; i < repeats_m * repeats_n; ++i)
          Target::keep_in_accumulator_file(sums_[i / repeats_n][i % repeats_n]);
      }
    }

    template <distribution Inner, class Vector, int Count, class Slice>
    TILE_FN static void prepare(Vector (&operands)[Count], const Slice& slice, int k) {
      using fragment = register_tile<Target, typename Slice::value_type, pre::outer(Inner)>;
      TILE_UNROLL
      for (int i = 0; i < Count; ++i)
        operands[i] =
            pre::template apply<Inner>(fragment{slice.values.template run<fragment::size>(i * repeats_k + k)}).values;
    }

    typename instruction::CVecType sums_[repeats_m][repeats_n]{};
  };
};

}  // namespace tile
