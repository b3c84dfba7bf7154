// A block's product on Hopper: each warpgroup multiplies 64 rows by the whole width, straight from shared memory.
#pragma once

#include <arch/nvptx/wgmma.hpp>
#include <tile/core/matrix.hpp>
#include <tile/core/register_tile.hpp>
#include <tile/pipeline/tile_shape.hpp>

namespace tile {

// An operand's tile of Rows x k in shared memory. TMA writes it in boxes one swizzled row wide: one box if k is
// contiguous, else one for each panel of rows.
template <class T, order Order, int Rows> struct swizzled_operand {
  static constexpr bool along_rows = Order == col_major;
  static constexpr int width = arch::swizzled_row_bytes / sizeof(T);  // also the k of a step
  static constexpr int bytes = Rows * arch::swizzled_row_bytes;

  u64 descriptor;

  TILE_DEVICE static swizzled_operand at(u32 address) {
    return {arch::wgmma_descriptor(address, width * arch::swizzled_row_bytes)};
  }

  // `rows` must be a multiple of the width.
  TILE_DEVICE swizzled_operand moved(int rows, int k) const {
    const u32 distance = rows * arch::swizzled_row_bytes + k * (along_rows ? arch::swizzled_row_bytes : sizeof(T));
    return {descriptor + distance / 16};
  }
};

template <class Target, class T, tile_shape Shape> struct warpgroup_mma {
  using instruction = arch::wgmma<T, Shape.n>;
  static_assert(arch::mma_instruction<instruction>, "wgmma takes f16 or bf16, and an n of 64, 128, 192 or 256.");
  static_assert(Shape.waves_n == 1 && Shape.waves_m % 4 == 0 && Shape.m % (16 * Shape.waves_m) == 0,
                "Warpgroups split only M: make waves_n 1, waves_m a multiple of 4, and m a multiple of 16 * waves_m.");

  static constexpr int warpgroups = Shape.waves_m / 4;
  static constexpr int repeats = Shape.m / (warpgroups * instruction::kM);

  using result = register_tile<Target, f32, [] {
    distribution layout = instruction::c_layout;
    layout.registers.append(stepping(repeats, {warpgroups * instruction::kM, 0}));
    layout.waves.append(stepping(warpgroups, {instruction::kM, 0}));
    return layout;
  }()>;

  // The hardware writes it at some time after add_product returns. get() waits for that.
  class accumulator {
   public:
    TILE_DEVICE accumulator() { pin(); }

    template <class Left, class Right> TILE_DEVICE void add_product(Left a, Right b) {
      TILE_UNROLL
      for (int r = 0; r < repeats; ++r)
        instruction::template exec<Left::along_rows, Right::along_rows>(
            a.moved(r * warpgroups * instruction::kM, 0).descriptor, b.descriptor, sums_[r]);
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
    TILE_DEVICE void pin() {
      TILE_UNROLL
      for (auto& sum : sums_) arch::pin_registers(sum);
    }

    typename instruction::CVecType sums_[repeats]{};
  };
};

}  // namespace tile
