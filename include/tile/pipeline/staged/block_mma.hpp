// A block's product, composed of one instruction, the stages around it and a distribution policy.
#pragma once

#include <arch/core/carried.hpp>
#include <tile/op/microscale.hpp>
#include <tile/pipeline/staged/instruction_choice.hpp>
#include <tile/pipeline/staged/policies.hpp>

namespace tile {

namespace detail {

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

// WideReads asks for 16 bytes of each row along K in a lane, even where the target's LDS has a better way.
template <class Target, class A, class B, tile_shape Shape, class Policies, class Waves = typename Policies::waves,
          bool WideReads = false, slice_work Work = slice_work::none>
struct block_mma {
  using instruction = typename decltype(choose_instruction<Target, A, B, Work, Shape>())::type;
  using sum_value = typename instruction::CType;
  using pre = typename Policies::pre;
  using post = typename Policies::post;

  // One instruction's operands before pre, both as rows by K, and its result after post.
  static constexpr distribution left_fragment = pre::outer(instruction::a_layout);
  static constexpr distribution right_fragment = pre::outer(transposed(instruction::b_layout));
  static constexpr distribution result_fragment = post::outer(instruction::c_layout);

  // A step is multiplied in slices: as many instructions along K as share one load.
  static constexpr bool widens = !std::is_same_v<B, typename instruction::BType>;
  static constexpr int k_run =
      widens ? 8 * max_access_bytes / bits_of<B>
             : 8 * (WideReads || bits_of<A> >= 32 ? max_access_bytes : Target::operand_read_bytes) / bits_of<A>;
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
  static constexpr distribution tile_result(const distribution& fragment) {
    return detail::tile_fragment(fragment, along_m, along_n, along_n.waves, detail::as_rows(along_m.waves));
  }
  using result = register_tile<Target, sum_value, tile_result(result_fragment)>;

  // A sum of products in the instruction's own layout. It starts at zero, and get() is the only way to read it.
  class accumulator {
    using a_vector = typename instruction::AVecType;
    using b_vector = typename instruction::BVecType;
    using c_vector = typename instruction::CVecType;

   public:
    using value_type = sum_value;
    using scale_tile = register_tile<Target, sum_value, tile_result(instruction::c_layout)>;

    TILE_FN accumulator() { pin(); }

    template <class Left, class Right> TILE_FN void add_product(const Left& left, const Right& right) {
      TILE_UNROLL
      for (int k = 0; k < repeats_k; ++k) {
        a_vector a[repeats_m];
        b_vector b[repeats_n];
        prepare<instruction::a_layout>(a, left, k);
        prepare<transposed(instruction::b_layout)>(b, right, k);
        Policies::mma::template issue<instruction>(sums_, a, b);
      }
    }

    // One row of instructions at a time, so that their products need few registers.
    template <class Left, class Right, std::same_as<scale_tile>... More>
    TILE_FN void add_product(const Left& left, const Right& right, const scale_tile& scales, const More&... more) {
      TILE_UNROLL
      for (int m = 0; m < repeats_m; ++m) {
        c_vector products[1][repeats_n]{};
        TILE_UNROLL
        for (int k = 0; k < repeats_k; ++k) {
          a_vector a[1];
          b_vector b[repeats_n];
          prepare<instruction::a_layout>(a, left, m * repeats_k + k);
          prepare<transposed(instruction::b_layout)>(b, right, k);
          Policies::mma::template issue<instruction>(products, a, b);
        }
        TILE_UNROLL
        for (int i = 0; i < repeats_n * c_vector::size; ++i) {
          auto& sum = sums_[m][i / c_vector::size];
          const int e = i % c_vector::size;
          const int at = m * repeats_n * c_vector::size + i;
          sum.set(e, sum[e] + products[0][i / c_vector::size][e] * (scales.values[at] * ... * more.values[at]));
        }
      }
    }

    // Microscaling. The windows are onto rows by blocks of 32 k, but their origins are the slice's row and k.
    template <order AOrder, order BOrder>
    TILE_FN void add_product(const left_slice& left, const right_slice& right,
                             const tile_window<const e8m0, AOrder>& a_scales,
                             const tile_window<const e8m0, BOrder>& b_scales) {
      if constexpr (instruction::controls.form == arch::mma_form::scaled) {
        static_assert(repeats_k == 1);
        const auto a_bytes = scales_by_lane<left_slice, repeats_m>(a_scales);
        const auto b_bytes = scales_by_lane<right_slice, repeats_n>(b_scales);
        TILE_UNROLL
        for (int i = 0; i < repeats_m * repeats_n; ++i) {
          const int m = i / repeats_n;
          const int n = i % repeats_n;
          sums_[m][n] = instruction::exec(left.values.template run<a_vector::size>(m),
                                          right.values.template run<b_vector::size>(n), sums_[m][n],
                                          vector<e8m0, 4>{{a_bytes.field(m)}}, vector<e8m0, 4>{{b_bytes.field(n)}});
        }
      } else {
        add_product(microscaled(left, a_scales), microscaled(right, b_scales));
      }
    }

    template <class Factors> TILE_FN void scale_rows(const Factors& factors) {
      const auto each = broadcast<scale_tile::layout>(factors).values;
      TILE_UNROLL
      for (int i = 0; i < scale_tile::size; ++i) {
        auto& sum = sums_[i / c_vector::size / repeats_n][i / c_vector::size % repeats_n];
        sum.set(i % c_vector::size, sum[i % c_vector::size] * each[i]);
      }
    }

    TILE_FN result get() {
      pin();
      using fragment = register_tile<Target, sum_value, instruction::c_layout>;
      result tile{};
      TILE_UNROLL
      for (int i = 0; i < repeats_m * repeats_n; ++i)
        tile.values.set_run(i, post::template apply<result_fragment>(
                                   fragment{static_cast<c_vector>(sums_[i / repeats_n][i % repeats_n])})
                                   .values);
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

    // The operands of Count instructions down the slice, from fragment `first` on.
    template <distribution Inner, class Vector, int Count, class Slice>
    TILE_FN static void prepare(Vector (&operands)[Count], const Slice& slice, int first) {
      using fragment = register_tile<Target, typename Slice::value_type, pre::outer(Inner)>;
      TILE_UNROLL
      for (int i = 0; i < Count; ++i) {
        const fragment stored{slice.values.template run<fragment::size>(first + i * repeats_k)};
        operands[i] = pre::template apply<Inner>(cast<typename Vector::value_type>(stored)).values;
      }
    }

    // A scaled instruction takes the scale of row r and block b from lane r + b * kM.
    template <class Slice, int Repeats, class Window>
    TILE_FN static vector<e8m0, Repeats> scales_by_lane(const Window& scales) {
      const i64 block = static_cast<u64>(scales.origin.col) / 32 + lane_index<Target>() / instruction::kM;
      vector<e8m0, Repeats> bytes{};
      TILE_UNROLL
      for (int i = 0; i < Repeats; ++i) {
        const i64 row = scales.origin.row + Slice::coord_of(i * Slice::size / Repeats).row;
        bytes.set(i, scales.view(lesser(row, scales.view.rows - 1), lesser(block, scales.view.cols - 1)));
      }
      return bytes;
    }

    arch::carried<c_vector> sums_[repeats_m][repeats_n]{};
  };
};

}  // namespace tile
