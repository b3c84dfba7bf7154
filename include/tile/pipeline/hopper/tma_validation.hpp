// The sizes of Hopper's ring of buffers, and the rules that they must obey.
#pragma once

#include <arch/core/rules.hpp>
#include <arch/nvptx/tma.hpp>
#include <arch/nvptx/wgmma.hpp>
#include <tile/pipeline/hopper/staged_store.hpp>
#include <tile/pipeline/pipeline_config.hpp>
#include <tile/pipeline/product.hpp>

namespace tile {

template <class Target> using ring_staging = warp_staging<Target, 256, true>;

// One step of an operand in shared memory. TMA writes it in boxes one swizzled row wide: one box if k is contiguous,
// else one for each panel of rows. wgmma reads 8-bit operands only along K, so others of those are transposed first.
struct boxed_operand {
  order storage;
  int width;  // of a swizzled row, in stored elements
  int rows;

  template <class T> static constexpr boxed_operand of(order given, int rows) {
    const order storage = sizeof(T) == 1 ? row_major : given;
    const int width = arch::swizzled_row_bytes / sizeof(T);
    return {storage, width, storage == col_major ? round_up(rows, width) : rows};
  }

  constexpr int bytes() const { return rows * arch::swizzled_row_bytes; }
  constexpr bool is_shared_evenly_by(int blocks) const {
    return rows / blocks % (storage == col_major ? width : 8) == 0;
  }
};

// Whether the producers can fill the ring themselves, where the host cannot describe the operands to TMA.
template <class Feed>
concept copies_without_maps =
    Feed::is_two_matrices && Feed::left_order == row_major && Feed::right_order == row_major &&
    arch::wgmma_types<typename Feed::left_type, typename Feed::right_type>;

struct ring_sizes {
  boxed_operand left, right;
  int stage_bytes;
  int store_bytes;  // where the waves turn their results
  i64 stages;

  constexpr i64 bytes_per_stage() const { return stage_bytes + 2 * arch::mbarrier::bytes; }
  constexpr i64 lds_bytes() const { return stages * bytes_per_stage() + store_bytes; }
};

template <class Target, class Feed> constexpr ring_sizes ring_sizes_of(tile_shape shape, int stages, int teams) {
  const auto left = boxed_operand::of<typename Feed::left_type>(Feed::left_order, shape.m);
  const auto right = boxed_operand::of<typename Feed::right_stored>(Feed::right_order, shape.n);
  ring_sizes ring{left, right, shape.k / left.width * left.bytes() + right.bytes(),
                  shape.waves_n > 1 ? 0 : teams * shape.waves() * ring_staging<Target>::bytes, stages};
  if (stages == 0) ring.stages = (Target::lds_bytes - ring.store_bytes) / ring.bytes_per_stage();
  return ring;
}

namespace detail {

template <class Feed> constexpr rule why_warpgroups_are_invalid(tile_shape shape) {
  using A = typename Feed::left_type;
  using B = typename Feed::right_type;
  constexpr bool has_weights = std::is_same_v<B, i4>;
  const bool swapped = shape.waves_n > 1;
  const int shared_out = swapped ? shape.n : shape.m;
  const int taken_whole = swapped ? shape.m : shape.n;
  if (!arch::wgmma_types<A, std::conditional_t<has_weights, A, B>>) return rules::wgmma_has_types;
  if (lesser(shape.waves_m, shape.waves_n) != 1 || shape.waves() % 4 != 0 || shared_out % (16 * shape.waves()) != 0)
    return rules::warpgroups_split_one_axis;
  if (taken_whole != 16 && (taken_whole % 32 != 0 || taken_whole > 256)) return rules::wgmma_has_width;
  if (has_weights && (!swapped || shape.n != 16 * shape.waves_n || Feed::left_order != row_major))
    return rules::weights_by_waves;
  if (Feed::has_two_b && (swapped || !is_power_of_two(shape.n))) return rules::two_b_by_halves;
  return shape.k * bits_of<B> != 8 * arch::swizzled_row_bytes ? rules::k_is_swizzled_row : rule{};
}

template <class Target, class Feed> constexpr rule why_tma_is_invalid(const pipeline_config& config) {
  const tile_shape shape = config.shape;
  const i64 cluster = i64{config.cluster_m} * config.cluster_n;
  if (config.cluster_m < 1 || (cluster != 1 && cluster != 2 && cluster != 4)) return rules::cluster_in_range;
  if (config.teams != 1 && config.teams != 2) return rules::teams_in_range;
  if (const rule broken = why_warpgroups_are_invalid<Feed>(shape)) return broken;
  if (Feed::a_is_view && config.cluster_n != 1) return rules::view_is_unshared;

  // A warpgroup of producers comes on top.
  const int consumers = config.teams * shape.waves() * Target::wave_size;
  if (consumers + arch::warpgroup_threads > 1024) return rules::threads_fit;
  if (config.stages != 0 && config.stages < 2) return rules::two_stages;
  const ring_sizes ring = ring_sizes_of<Target, Feed>(shape, config.stages, config.teams);
  if (!ring.left.is_shared_evenly_by(config.cluster_n) || !ring.right.is_shared_evenly_by(config.cluster_m))
    return rules::cluster_shares_evenly;
  if (ring.stages < 2 || ring.lds_bytes() > Target::lds_bytes) return rules::lds_fits;
  const int sum_registers = shape.m * shape.n / (shape.waves() * Target::wave_size);
  return sum_registers >= Target::register_budget(config.teams * shape.waves()) ? rules::registers_fit : rule{};
}

}  // namespace detail
}  // namespace tile
