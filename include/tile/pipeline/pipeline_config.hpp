// A pipeline as plain values, which can be checked without compiling it.
#pragma once

#include <tile/pipeline/staged/global_mapping.hpp>
#include <tile/pipeline/tile_shape.hpp>

namespace tile {

// `custom` is a staged pipeline with a schedule of the user's own.
enum class pipeline_kind { register_staged, no_lds, interleaved, ping_pong, async_copy, async_ping_pong, tma, custom };

struct pipeline_config {
  pipeline_kind kind = pipeline_kind::register_staged;
  tile_shape shape{};
  int stages = 0;    // buffers in LDS, where the kind leaves a choice. For tma, 0 takes as many as fit
  int prefetch = 1;  // of register_staged and no_lds
  level mapping = level::workgroup;
  int cluster_m = 1, cluster_n = 1, teams = 1;  // of tma
  int most_copies = 1;                          // of the shape in a wave_grid
};

enum class operand_path { direct, through_registers, straight_to_lds };

// What a main loop takes of the block. schedules.hpp explains the members.
struct schedule_needs {
  operand_path path;
  int buffers, fetched_steps, read_steps;
  bool may_add_a_step = false;
};

constexpr schedule_needs needs_of(pipeline_kind kind, int stages, int prefetch) {
  switch (kind) {
    case pipeline_kind::no_lds:
      return {operand_path::direct, 0, prefetch + 1, 0};
    case pipeline_kind::interleaved:
      return {operand_path::through_registers, 2, 1, 2, true};
    case pipeline_kind::ping_pong:
      return {operand_path::through_registers, 2, 1, 1};
    case pipeline_kind::async_copy:
      return {operand_path::straight_to_lds, stages, 0, 0};
    case pipeline_kind::async_ping_pong:
      return {operand_path::straight_to_lds, stages, 0, 1};
    default:
      return {operand_path::through_registers, stages, prefetch, 0};
  }
}

// The base of the library's schedules.
template <pipeline_kind Kind, int Stages = 0, int Prefetch = 1> struct stock_schedule {
  static constexpr pipeline_kind kind = Kind;
  static constexpr int prefetch = Prefetch;
  static constexpr operand_path path = needs_of(Kind, Stages, Prefetch).path;
  static constexpr int buffers = needs_of(Kind, Stages, Prefetch).buffers;
  static constexpr int fetched_steps = needs_of(Kind, Stages, Prefetch).fetched_steps;
  static constexpr int read_steps = needs_of(Kind, Stages, Prefetch).read_steps;
};

template <class Schedule> constexpr schedule_needs needs_of() {
  return {Schedule::path, Schedule::buffers, Schedule::fetched_steps, Schedule::read_steps,
          requires { Schedule::may_add_a_step; }};
}

template <class Schedule> constexpr pipeline_config staged_config(tile_shape shape, level mapping) {
  if constexpr (requires { Schedule::kind; })
    return {Schedule::kind, shape, Schedule::buffers, Schedule::prefetch, mapping};
  else
    return {pipeline_kind::custom, shape, Schedule::buffers, 1, mapping};
}

}  // namespace tile
