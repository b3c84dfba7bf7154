// The pipelines that launch() chooses among, for each target and kind of product. The first of a list is for large
// problems, and the second for small ones.
#pragma once

#include <arch/core/instruction_list.hpp>
#include <tile/pipeline/staged/staged_pipeline.hpp>

#ifdef TILE_BACKEND_CUDA
#include <tile/pipeline/hopper/tma_pipeline.hpp>
#endif

namespace tile {

using arch::type_list;

// For CDNA: fewer instructions than ping-pong, but a little slower where HipKittens measured both.
template <class T>
using four_waves = interleaved<tile_shape{.m = 256, .n = 256, .k = 512 / bits_of<T>, .waves_m = 2, .waves_n = 2}>;

namespace detail {

// 64 bytes of each row in a step.
template <class Feed> constexpr tile_shape staged_shape(int m, int n, int waves_m, int waves_n, int instruction = 0) {
  return {m, n, 512 / bits_of<typename Feed::right_type>, waves_m, waves_n, instruction};
}

template <class Feed> using small_staged = register_staged<staged_shape<Feed>(64, 64, 2, 2)>;
template <class Feed>
using medium_staged =
    register_staged<staged_shape<Feed>(bits_of<typename Feed::left_type> == 64 ? 64 : 128, 128, 2, 4)>;

#ifdef TILE_BACKEND_CUDA
template <class Kernel, class Feed = feed_of<Kernel>>
concept is_plain_product = Feed::is_two_matrices && !Feed::changes_a && !Feed::changes_b &&
                           sizes_of<Kernel> == sizes::uniform && epilogue_cost_of<Kernel> <= 1;

// Bands of 2048 rows keep the tiles that run together about square.
template <u32 Rows> struct hopper_policies : default_policies {
  using tile_order = banded_order<2048 / greater(Rows, 128U)>;
};

// Rows, columns, the waves along each, and options.
template <class Feed, int M, int N, int WavesM, int WavesN, tma_options Options>
using hopper = tma_pipeline<tile_shape{M, N, 1024 / bits_of<typename Feed::right_type>, WavesM, WavesN}, Options,
                            hopper_policies<M * Options.cluster_m>>;

// The smaller tiles use under half of shared memory, so that the next kernel's blocks can start beside them.
template <class Feed, bool HasLongEpilogue> constexpr auto hopper_pipelines() {
  using A = typename Feed::left_type;
  using square = hopper<Feed, 64, 64, 4, 1, tma_options{.stages = 6}>;
  using few_rows = hopper<Feed, 32, 64, 1, 4, tma_options{.stages = Feed::left_order == row_major ? 9 : 7}>;
  using flat = hopper<Feed, 64, 128, 4, 1, tma_options{.cluster_m = 2}>;
  using alternating = hopper<Feed, 128, 128, 4, 1, tma_options{.cluster_n = 2, .teams = 2}>;
  using wide = hopper<Feed, 128, 256, 8, 1, tma_options{.cluster_m = 2}>;
  if constexpr (!Feed::is_two_matrices && one_of<A, e4m3, e5m2>) {
    return type_list<hopper<Feed, 128, 128, 8, 1, tma_options{}>, square>{};
  } else if constexpr (Feed::a_is_view) {
    return type_list<hopper<Feed, 128, 128, 4, 1, tma_options{.teams = 2}>, square, wide,
                     hopper<Feed, 192, 128, 12, 1, tma_options{}>, hopper<Feed, 256, 64, 4, 1, tma_options{.teams = 2}>,
                     hopper<Feed, 256, 128, 8, 1, tma_options{}>>{};
  } else if constexpr (Feed::has_two_b) {
    return type_list<alternating, square, wide, flat>{};
  } else if constexpr (one_of<A, e4m3, e5m2>) {
    return type_list<hopper<Feed, 192, 128, 12, 1, tma_options{.cluster_n = 2}>, square,
                     hopper<Feed, 256, 128, 8, 1, tma_options{}>, hopper<Feed, 128, 128, 8, 1, tma_options{}>,
                     few_rows>{};
  } else if constexpr (sizeof(A) == 1) {
    return type_list<alternating, square, flat, few_rows>{};
  } else if constexpr (HasLongEpilogue) {
    return type_list<alternating, square, hopper<Feed, 128, 128, 8, 1, tma_options{.cluster_n = 2, .teams = 2}>,
                     hopper<Feed, 64, 128, 4, 1, tma_options{.teams = 2}>, few_rows>{};
  } else {
    // Chosen by timings of random shapes. Each further config gains about 0.1%.
    const auto usual_and = [](auto... more) {
      return type_list<alternating, hopper<Feed, 64, 64, 4, 1, tma_options{}>, wide,
                       hopper<Feed, 128, 128, 4, 1, tma_options{.cluster_m = 2, .teams = 2}>,
                       hopper<Feed, 128, 128, 8, 1, tma_options{.cluster_m = 2, .cluster_n = 2}>,
                       hopper<Feed, 128, 192, 8, 1, tma_options{.cluster_n = 2}>,
                       hopper<Feed, 64, 192, 4, 1, tma_options{}>, hopper<Feed, 64, 128, 4, 1, tma_options{.teams = 2}>,
                       hopper<Feed, 64, 128, 4, 1, tma_options{.cluster_m = 2, .teams = 2}>, few_rows,
                       hopper<Feed, 16, 64, 1, 4, tma_options{.stages = Feed::left_order == row_major ? 10 : 7}>,
                       decltype(more)...>{};
    };
    if constexpr (Feed::right_order == row_major)  // any other B cannot be shared so finely
      return usual_and(hopper<Feed, 64, 128, 4, 1, tma_options{.cluster_m = 4}>{});
    else
      return usual_and();
  }
}

// Every group ends in a partial tile, so there are no clusters along M.
template <class Feed> constexpr auto hopper_group_pipelines() {
  using flat = hopper<Feed, 64, 128, 4, 1, tma_options{}>;
  if constexpr (Feed::is_two_matrices)
    return type_list<hopper<Feed, 128, 128, 4, 1, tma_options{.cluster_n = 2, .teams = 2}>, flat,
                     hopper<Feed, 16, 64, 1, 4, tma_options{.stages = 10}>>{};
  else
    return type_list<hopper<Feed, 128, 256, 8, 1, tma_options{}>, flat>{};
}
#else
template <class Target, class Feed> constexpr auto large_on_amd() {
  using A = typename Feed::left_type;
  constexpr bool along_k = Feed::left_order == row_major && Feed::right_order == row_major;
  // Widening, scaling, transposing and f64 all take registers, of which gfx908 and gfx11 have the fewest to spare.
  constexpr bool is_plain =
      multiplies<Target, A, typename Feed::right_type> && bits_of<A> < 64 && Feed::work == slice_work::none;
  constexpr bool is_short = Target::family == arch::family::cdna1 || Target::family == arch::family::rdna3;
  if constexpr (!is_plain || !Feed::is_two_matrices || Feed::changes_a || Feed::changes_b ||
                Target::family == arch::family::rdna2 || (!along_k && (is_short || bits_of<A> == 8)) ||
                (Target::family == arch::family::cdna1 && bits_of<A> != 16))
    return medium_staged<Feed>{};
  else if constexpr (Target::family == arch::family::cdna4)  // fp8 runs at full rate only in the deep instructions
    return async_ping_pong<staged_shape<Feed>(256, 256, 2, 4, one_of<A, e4m3, e5m2> ? 32 : 0)>{};
  else if constexpr (Target::is_cdna)
    return ping_pong<staged_shape<Feed>(256, 256, 2, 4)>{};
  else
    return register_staged<staged_shape<Feed>(128, 256, 2, 4)>{};
}
#endif

template <class Target, class Kernel> constexpr auto default_pipelines() {
  using feed = feed_of<Kernel>;
  using A = typename feed::left_type;
  using B = typename feed::right_type;
  if constexpr (sizes_of<Kernel> == sizes::all_on_device) {
#ifdef TILE_BACKEND_CUDA
    if constexpr (std::is_same_v<Target, sm_90a> && bits_of<A> == 16 && copies_without_maps<feed>)
      return type_list<hopper<feed, 128, 128, 4, 1, tma_options{.teams = 2}>>{};
    else
#endif
      return type_list<medium_staged<feed>>{};
#ifdef TILE_BACKEND_CUDA
  } else if constexpr (std::is_same_v<Target, sm_90a> && std::is_same_v<B, i4>) {
    return type_list<hopper<feed, 128, 128, 1, 8, tma_options{}>, hopper<feed, 16, 128, 1, 8, tma_options{.stages = 4}>,
                     hopper<feed, 64, 128, 1, 8, tma_options{}>>{};
  } else if constexpr (bits_of<A> == 16 && bits_of<B> == 4) {
    return type_list<async_copy<staged_shape<feed>(64, 128, 1, 8), 4>,
                     async_copy<staged_shape<feed>(16, 128, 1, 4), 4>>{};
  } else if constexpr (std::is_same_v<Target, sm_90a> && bits_of<A> == 16 && std::is_same_v<A, B> &&
                       sizes_of<Kernel> == sizes::rows_on_device) {
    return hopper_group_pipelines<feed>();
  } else if constexpr (std::is_same_v<Target, sm_90a> && arch::wgmma_types<A, B> &&
                       feed::work != slice_work::microscaling) {
    return hopper_pipelines<feed, (epilogue_cost_of<Kernel> > 2)>();
  } else if constexpr (std::is_same_v<Target, sm_90a> && bits_of<A> >= 32 && is_plain_product<Kernel>) {
    if constexpr (bits_of<A> == 64)
      return type_list<async_copy<tile_shape{64, 128, 16, 2, 2}>, async_copy<tile_shape{32, 64, 16, 2, 2}, 4>>{};
    else
      return type_list<medium_staged<feed>, async_copy<staged_shape<feed>(64, 64, 2, 2)>>{};
  } else if constexpr (bits_of<A> == 16 && feed::is_two_matrices && !feed::changes_a && !feed::changes_b) {
    return type_list<async_copy<staged_shape<feed>(128, 256, 2, 4), 4>, small_staged<feed>>{};
  } else {
    return type_list<medium_staged<feed>, small_staged<feed>>{};
  }
#else
  } else if constexpr (bits_of<A> == 16 && bits_of<B> == 4) {
    return type_list<register_staged<staged_shape<feed>(64, 128, 2, 4)>,
                     register_staged<staged_shape<feed>(16, 128, 1, Target::family == arch::family::rdna3 ? 8 : 4)>>{};
  } else if constexpr (sizes_of<Kernel> == sizes::rows_on_device) {
    // The walk over groups takes registers, so larger tiles would spill.
    constexpr int rows = Target::family == arch::family::rdna3 || bits_of<A> == 64 ? 64 : 128;
    return type_list<register_staged<staged_shape<feed>(rows, 128, 2, 4)>, small_staged<feed>>{};
  } else if constexpr (Target::family == arch::family::cdna1 && reduces_rows<Kernel>) {
    return type_list<medium_staged<feed>, small_staged<feed>>{};  // whole rows of the large tile would spill
  } else if constexpr (Target::family == arch::family::rdna3 && bits_of<A> == 8 && !is_integer<A>) {
    // Widened and then duplicated, a step of 64 bytes would not fit into the registers.
    return type_list<register_staged<tile_shape{128, 128, 32, 2, 4}>, register_staged<tile_shape{64, 64, 32, 2, 4}>>{};
  } else {
    return type_list<decltype(large_on_amd<Target, feed>()), small_staged<feed>>{};
  }
#endif
}

}  // namespace detail

template <class Target, class Kernel> using default_pipelines = decltype(detail::default_pipelines<Target, Kernel>());

}  // namespace tile
