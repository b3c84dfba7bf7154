// The sweep that suits a target and a kernel's widths.
#pragma once

#include <tile/pipeline/staged/staged_sweep.hpp>
#ifdef TILE_BACKEND_CUDA
#include <tile/pipeline/hopper/warpgroup_sweep.hpp>
#endif

namespace tile {

// A kernel may say which it is, as `static constexpr sweep_work work`.
enum class sweep_work {
  light,     // little arithmetic between the products
  softmax,   // an exponential of each element
  heavy,     // more than that
  few_rows,  // problems of up to 64 rows, whose time is that of reading B and C
};

template <class Kernel> inline constexpr sweep_work work_of = sweep_work::light;
template <class Kernel>
  requires requires { Kernel::work; }
inline constexpr sweep_work work_of<Kernel> = Kernel::work;

template <class Target, class Kernel, sweep_work Work = work_of<Kernel>> constexpr auto default_sweep_for() {
  constexpr int widest = greater(feed_of<Kernel>::width, feed_of<Kernel>::out_width);
#ifdef TILE_BACKEND_CUDA
  if constexpr (std::is_same_v<Target, sm_90a>) {
    if constexpr (Work == sweep_work::few_rows)
      return warpgroup_sweep<1, (widest > 128 ? 64 : 128)>{};
    else if constexpr (widest > 128)
      return warpgroup_sweep<2, 64>{};
    else if constexpr (Work == sweep_work::softmax && widest <= 64)
      return warpgroup_sweep<4, 64>{};
    else if constexpr (Work == sweep_work::light && feed_of<Kernel>::out_width <= 64)
      return warpgroup_sweep<3, 128>{};
    else if constexpr (Work != sweep_work::light)
      return warpgroup_sweep<3, 64>{};
    else
      return warpgroup_sweep<2, 128>{};
  } else
#endif
  {
    // A wave of 32 has registers for 16 rows, and gfx11 holds each operand twice. Narrow tiles leave CDNA room for two
    // waves on a SIMD, so that one's arithmetic overlaps the other's matrix instructions.
    constexpr bool has_room = Target::wave_size == 64 && widest <= 128;
    constexpr bool duplicates = arch::select_mma<Target, f16, f16, f32, arch::wave_tile{16, 16, 16}>::kRepeat > 1;
    if constexpr (Work == sweep_work::few_rows)
      return staged_sweep<64, (widest <= 64 || has_room ? 64 : 32) / (duplicates ? 2 : 1), 4>{};
    else if constexpr (widest > 128 && Target::wave_size == 32)
      return staged_sweep<128, 16, 8>{};
    else
      return staged_sweep<128, (widest > 64 || duplicates ? 32 : 64), has_room ? 4 : 8>{};
  }
}

struct default_sweep {
  template <class Target, class Context, class Kernel> static void launch(Context& context, const Kernel& kernel) {
    using usual = decltype(default_sweep_for<Target, Kernel>());
#ifdef TILE_BACKEND_CUDA
    // Blocks of one warpgroup spread a small problem over more SMs. A round of them takes as long as two in one block.
    if constexpr (std::is_same_v<Target, sm_90a>) {
      using small = decltype(default_sweep_for<Target, Kernel, sweep_work::few_rows>());
      if (ceil_div<u32>(small::plan_type::of(kernel).count, context.compute_units()) <= usual::groups / 2)
        return small::template launch<Target>(context, kernel);
    }
#endif
    usual::template launch<Target>(context, kernel);
  }
};

}  // namespace tile
