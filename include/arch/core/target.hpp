// A target is a type that states a GPU's limits and wraps its basic operations. Code above arch/ sees nothing else.
#pragma once

#include <arch/core/lds_transfer.hpp>
#include <arch/core/vector.hpp>
#include <concepts>
#include <string_view>

namespace tile {

template <class Target>
concept target = requires(std::string_view processor) {
  { Target::name } -> std::convertible_to<std::string_view>;
  { Target::runs_on(processor) } -> std::same_as<bool>;
  { Target::wave_size } -> std::convertible_to<int>;
  { Target::lds_bytes } -> std::convertible_to<int>;
  { Target::lds_phase_of(16, direction::read) } -> std::same_as<lds_phase>;
  typename Target::shapes;
};

struct block_size {
  int threads;
  int lds_bytes;
};

// What a schedule can ask the compiler to interleave.
enum class instruction_kind { matrix, global_load, lds_read, lds_write };

template <class Target> TILE_FN u32 lane_index() { return Target::thread_index() % Target::wave_size; }
template <class Target> TILE_FN u32 wave_index() { return Target::thread_index() / Target::wave_size; }

// The element in this thread's register 0.
template <class Target, distribution Layout> TILE_FN coord thread_origin() {
  return coord_at<Layout.lanes>(lane_index<Target>()) + coord_at<Layout.waves>(wave_index<Target>());
}

}  // namespace tile
