// A block's product on Hopper, straight from shared memory. Warpgroups share out one operand in blocks of 64 rows, and
// each takes all of the other. Usually they share out A. For a small M they share out B, and compute D's transpose.
#pragma once

#include <arch/nvptx/wgmma.hpp>
#include <tile/core/matrix.hpp>
#include <tile/core/register_tile.hpp>
#include <tile/op/convert.hpp>
#include <tile/pipeline/hopper/tma_validation.hpp>
#include <tile/pipeline/hopper/warpgroup_weights.hpp>
#include <tile/pipeline/tile_shape.hpp>

namespace tile {

// A boxed_operand in shared memory.
template <class T, order Order, int Rows> struct swizzled_operand {
  static constexpr bool along_rows = Order == col_major;
  static constexpr int width = boxed_operand::of<T>(Order, Rows).width;  // also the k of a step
  static constexpr int rows = boxed_operand::of<T>(Order, Rows).rows;
  static constexpr int bytes = rows * arch::swizzled_row_bytes;

  u64 descriptor;

  TILE_DEVICE static swizzled_operand at(u32 address) {
    return {arch::wgmma_descriptor(address, width * arch::swizzled_row_bytes)};
  }

  // `first_row` must be a multiple of 64, or of 8 if k is contiguous.
  TILE_DEVICE u64 descriptor_at(int first_row, int k) const {
    return descriptor +
           (first_row * arch::swizzled_row_bytes + k * (along_rows ? arch::swizzled_row_bytes : sizeof(T))) / 16;
  }
};

template <class Target, class A, class B, tile_shape Shape> struct warpgroup_mma {
  static constexpr bool swapped = Shape.waves_n > 1;
  static constexpr int shared_out = swapped ? Shape.n : Shape.m;
  static constexpr int taken_whole = swapped ? Shape.m : Shape.n;
  static constexpr bool has_weights = std::is_same_v<B, i4>;
  using weights = warpgroup_weights<Target, Shape.waves()>;
  using wide_b = std::conditional_t<has_weights, A, B>;

  using instruction =
      std::conditional_t<swapped, arch::wgmma<wide_b, A, taken_whole>, arch::wgmma<A, wide_b, taken_whole>>;
  static constexpr int warpgroups = Shape.waves() / 4;
  static constexpr int repeats = shared_out / (warpgroups * instruction::kM);

  // wgmma keeps only about 14 bits of an fp8 sum, so each step's product is added to the sum by ordinary instructions.
  static constexpr bool promotes = one_of<A, e4m3, e5m2>;

  static constexpr distribution result_layout() {
    distribution layout = instruction::c_layout;
    layout.registers.append(stepping(repeats, {warpgroups * instruction::kM, 0}));
    layout.waves.append(stepping(warpgroups, {instruction::kM, 0}));
    return swapped ? transposed(layout) : layout;
  }
  using result = register_tile<Target, typename instruction::CType, result_layout()>;

  // The hardware writes it at some time after add_product returns. get() waits for that.
  class accumulator {
    using c_vector = typename instruction::CVecType;

   public:
    using value_type = typename instruction::CType;
    using scale_tile = result;

    TILE_DEVICE accumulator() {
      if constexpr (!promotes) pin();
    }

    template <class Left, class Right, class... Scales>
    TILE_DEVICE void add_product(Left a, Right b, const Scales&... scales) {
      if constexpr (promotes || sizeof...(Scales) > 0) {
        TILE_UNROLL
        for (int r = 0; r < repeats; ++r) {
          c_vector product;
          arch::wgmma_fence();
          issue<false>(product, a, b, r, std::make_integer_sequence<int, 4>{});
          arch::wgmma_commit();
          arch::wgmma_wait<0>();
          arch::pin_registers(product);
          TILE_UNROLL
          for (int i = 0; i < c_vector::size; ++i)
            sums_[r].set(i, sums_[r][i] + product[i] * (value_type{1} * ... * scales.values[r * c_vector::size + i]));
        }
      } else {
        arch::wgmma_fence();
        TILE_UNROLL
        for (int r = 0; r < repeats; ++r) issue<true>(sums_[r], a, b, r, std::make_integer_sequence<int, 4>{});
      }
    }

    // `a` is the first of the slice's two swizzled rows.
    template <class Left, distribution Layout>
    TILE_DEVICE void add_product(Left a, const register_tile<Target, A, Layout>& b) {
      auto operands = convert<weights::in_operands()>(b).values;
      arch::pin_registers(operands);
      arch::wgmma_fence();
      TILE_UNROLL
      for (int k = 0; k < weights::slice_k; k += instruction::kK)
        instruction::template exec<false>(operands.template run<8>(k / instruction::kK),
                                          a.descriptor_at(k / Left::width * Left::rows, k % Left::width), sums_[0]);
      // This slice stays in flight while the next is widened, into the registers of the one before.
      arch::wgmma_commit();
      arch::wgmma_wait<1>();
    }

    TILE_DEVICE result get() {
      arch::wgmma_wait<0>();
      pin();
      result tile;
      TILE_UNROLL
      for (int r = 0; r < repeats; ++r) tile.values.set_run(r, sums_[r]);
      return tile;
    }

   private:
    template <bool Adds, class Left, class Right, int... K>
    TILE_DEVICE static void issue(c_vector& sum, Left a, Right b, int repeat,
                                  std::integer_sequence<int, K...> /*quarters*/) {
      const int row = repeat * warpgroups * instruction::kM;
      if constexpr (swapped)
        (instruction::template exec<(Adds || K > 0), Right::along_rows, Left::along_rows>(
             b.descriptor_at(row, K * instruction::kK), a.descriptor_at(0, K * instruction::kK), sum),
         ...);
      else
        (instruction::template exec<(Adds || K > 0), Left::along_rows, Right::along_rows>(
             a.descriptor_at(row, K * instruction::kK), b.descriptor_at(0, K * instruction::kK), sum),
         ...);
    }

    TILE_DEVICE void pin() {
      TILE_UNROLL
      for (c_vector& sum : sums_) arch::pin_registers(sum);
    }

    c_vector sums_[repeats]{};
  };
};

}  // namespace tile
