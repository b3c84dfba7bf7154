// Whether a target can run a product with a pipeline's config. The answer is the same at compile time and at run time.
#pragma once

#include <arch/core/rules.hpp>
#include <tile/pipeline/pipeline_config.hpp>
#include <tile/pipeline/staged/instruction_choice.hpp>
#include <tile/pipeline/staged/policies.hpp>

#ifdef TILE_BACKEND_CUDA
#include <tile/pipeline/hopper/tma_validation.hpp>
#endif

namespace tile {

template <class Target, class Feed> constexpr rule why_types_are_invalid() {
  return can_multiply<Target, typename Feed::left_type, typename Feed::right_type, Feed::work> ? rule{}
                                                                                               : rules::same_types;
}

// The registers that a block's sum takes, over all lanes.
template <class Feed> constexpr int sum_words(tile_shape shape) {
  return shape.m * shape.n * (bits_of<sum_type<typename Feed::left_type>> / 32);
}

// The LDS that the operands' buffers take, in a block of these many copies of the shape.
template <class Feed> constexpr i64 staged_lds_bytes(tile_shape shape, int buffers, coord copies = {1, 1}) {
  return i64{buffers} * shape.k *
         (copies.row * shape.m * bits_of<typename Feed::left_type> +
          copies.col * shape.n * bits_of<typename Feed::right_type>) /
         8;
}

namespace detail {

template <class Target> constexpr rule why_shape_is_invalid(tile_shape shape, int copies) {
  for (const int size : {shape.m, shape.n, shape.k, shape.waves_m, shape.waves_n})
    if (size < 1 || size > 4096) return rules::sizes_in_range;
  if (!is_power_of_two(shape.k)) return rules::k_is_power_of_two;
  if (shape.m % shape.waves_m != 0 || shape.n % shape.waves_n != 0) return rules::waves_cover_tile;
  return i64{copies} * shape.waves() * Target::wave_size > 1024 ? rules::threads_fit : rule{};
}

constexpr rule why_depth_is_invalid(const pipeline_config& config) {
  using enum pipeline_kind;
  if (config.kind == register_staged && config.stages != 1 && config.stages != 2) return rules::buffers_in_range;
  if ((config.kind == register_staged || config.kind == no_lds) && (config.prefetch < 1 || config.prefetch > 64))
    return rules::prefetch_in_range;
  if (config.kind == async_copy && config.stages < 2) return rules::two_stages;
  return config.kind == async_ping_pong && config.stages < 3 ? rules::three_stages : rule{};
}

// Says which part of the wave's tile is at fault, by trying the choice again without it.
template <class Target, class Feed> constexpr rule why_no_instruction(tile_shape shape) {
  const auto has_one = [](tile_shape tried) {
    return facts_of_choice<Target, typename Feed::left_type, typename Feed::right_type, Feed::work>(tried).m != 0;
  };
  if (!has_one({1024, 1024, 1024, 1, 1, shape.instruction})) return rules::instruction_exists;
  shape.k = 1024;
  return has_one(shape) ? rules::instructions_cover_k : rules::instructions_cover_wave;
}

// A lower bound: the compiler needs a few more for addresses.
template <class Target, class Feed, class Pre>
constexpr i64 registers_needed(tile_shape shape, const schedule_needs& needs, const instruction_facts& instruction) {
  constexpr int a_bits = bits_of<typename Feed::left_type>;
  constexpr int b_bits = bits_of<typename Feed::right_type>;
  const int threads = shape.waves() * Target::wave_size;
  const i64 sum = sum_words<Feed>(shape) / threads;
  const i64 slice = (shape.m / (shape.waves_m * instruction.m) * Pre::outer(instruction.a).register_count() * a_bits +
                     shape.n / (shape.waves_n * instruction.n) * Pre::outer(instruction.b).register_count() * b_bits) /
                    32;
  const i64 read_step = slice * (shape.k / instruction.k);
  const bool is_direct = needs.path == operand_path::direct;
  const i64 fetched_step = is_direct ? read_step : staged_lds_bytes<Feed>(shape, 1) / (4 * threads);
  const int load_bytes = needs.path == operand_path::straight_to_lds ? Target::lds_copy_bytes : max_access_bytes;
  return sum + needs.fetched_steps * fetched_step + greater(needs.read_steps * read_step, is_direct ? 0 : slice) +
         4 * fetched_step / load_bytes;
}

// Whether some lanes of a wave would have nothing of their own to copy.
template <class Target, class Stored, level Level>
constexpr bool leaves_lanes_idle(tile_shape shape, coord instruction, side which, order storage) {
  const global_mapping<Level> mapping{instruction,
                                      {shape.m / shape.waves_m, shape.n / shape.waves_n},
                                      {shape.waves_m, shape.waves_n},
                                      shape.k / unpacked<Stored>::count};
  const copy_style style = storage == row_major ? copy_style::along_k : copy_style::along_rows;
  return mapping.copy(which, {style, bits_of<Stored>, Target::wave_size, Target::lds_copy_bytes})
             .lanes.find(copy_bit()) >= 0;
}

template <class Target, class Feed, level Level> constexpr bool leaves_lanes_idle(tile_shape shape, coord instruction) {
  return leaves_lanes_idle<Target, typename Feed::left_stored, Level>(shape, instruction, side::left,
                                                                      Feed::left_order) ||
         leaves_lanes_idle<Target, typename Feed::right_stored, Level>(shape, instruction, side::right,
                                                                       Feed::right_order);
}

template <class Target, class Feed> constexpr bool leaves_lanes_idle(const pipeline_config& config, coord instruction) {
  if (config.mapping == level::block) return leaves_lanes_idle<Target, Feed, level::block>(config.shape, instruction);
  if (config.mapping == level::wave) return leaves_lanes_idle<Target, Feed, level::wave>(config.shape, instruction);
  return leaves_lanes_idle<Target, Feed, level::workgroup>(config.shape, instruction);
}

}  // namespace detail

// For a staged pipeline with any schedule.
template <class Target, class Feed, class Policies = default_policies>
constexpr rule why_invalid(const pipeline_config& config, const schedule_needs& needs) {
  const tile_shape shape = config.shape;
  if (const rule broken = why_types_are_invalid<Target, Feed>()) return broken;
  if (const rule broken = detail::why_shape_is_invalid<Target>(shape, config.most_copies)) return broken;
  if (const rule broken = detail::why_depth_is_invalid(config)) return broken;
  const bool copies = needs.path == operand_path::straight_to_lds;
  if (copies && Target::lds_copy_bytes == 0) return rules::copies_to_lds;
  if (copies && !Feed::is_two_matrices) return rules::copies_matrices;
  if (needs.may_add_a_step && (Feed::changes_a || Feed::changes_b)) return rules::prologue_sees_no_padding;

  const instruction_facts instruction =
      facts_of_choice<Target, typename Feed::left_type, typename Feed::right_type, Feed::work>(shape);
  if (instruction.m == 0) return detail::why_no_instruction<Target, Feed>(shape);
  if (staged_lds_bytes<Feed>(shape, needs.buffers) > Target::lds_bytes) return rules::lds_fits;
  if (detail::registers_needed<Target, Feed, typename Policies::pre>(shape, needs, instruction) >
      Target::register_budget(config.most_copies * shape.waves()))
    return rules::registers_fit;
  if (copies && Target::lds_copy_is_per_wave &&
      detail::leaves_lanes_idle<Target, Feed>(config, {instruction.m, instruction.n}))
    return rules::copy_fills_wave;
  return {};
}

// The first rule that the config breaks, or none.
template <class Target, class Feed, class Policies = default_policies>
constexpr rule why_invalid(const pipeline_config& config) {
  if (config.kind != pipeline_kind::tma) {
    if (const rule broken = detail::why_depth_is_invalid(config)) return broken;
    return why_invalid<Target, Feed, Policies>(config, needs_of(config.kind, config.stages, config.prefetch));
  }
#ifdef TILE_BACKEND_CUDA
  if constexpr (std::is_same_v<Target, sm_90a>) {
    if (const rule broken = detail::why_shape_is_invalid<Target>(config.shape, 1)) return broken;
    return detail::why_tma_is_invalid<Target, Feed>(config);
  } else
#endif
  {
    return rules::is_hopper;
  }
}

// The same for a pipeline type and a kernel. A pipeline that cannot say is checked only for the types of its product.
template <class Target, class Kernel, class Pipeline> constexpr rule why_launch_is_invalid() {
  if constexpr (requires { Pipeline::template why_invalid<Target, Kernel>(); })
    return Pipeline::template why_invalid<Target, Kernel>();
  else if constexpr (requires { typename feed_of<Kernel>::right_type; })
    return why_types_are_invalid<Target, feed_of<Kernel>>();
  else
    return {};
}

}  // namespace tile
