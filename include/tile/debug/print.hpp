// Shows a register tile as a matrix. Every lane that holds a part of it must make the call.
#pragma once

#include <arch/core/atomics.hpp>
#include <tile/debug/printed_value.hpp>
#include <tile/op/in_flight.hpp>

#ifdef TILE_BACKEND_EMULATOR
#include <arch/emu/grid.hpp>
#endif

namespace tile {

// A kernel's end of a printout.
struct printer {
  printed_value* values = nullptr;
  u32* count = nullptr;  // of the values that lanes have asked room for
  u32 capacity = 0;
};

namespace detail {

template <any_tile Tile, class Record>
TILE_DEVICE void record_values(const Tile& tile, const char* label, Record record) {
  using target = typename Tile::target_type;
  constexpr u32 waves = index_count(Tile::layout.waves);
  constexpr coord size{Tile::layout.rows(), Tile::layout.cols()};
  printed_value printed{
      {}, target::block_index(), target::thread_index(), wave_index<target>() / waves * waves, 0, size, {}, 0};
  bool has_ended = false;
  TILE_UNROLL
  for (int i = 0; i + 1 < printed_value::label_bytes; ++i) {
    printed.label[i] = has_ended ? '\0' : label[i];
    has_ended = printed.label[i] == '\0';
  }
  TILE_UNROLL
  for (int i = 0; i < Tile::size; ++i) {
    printed.reg = i;
    printed.at = Tile::coord_of(i);
    printed.value = number_cast<f64>(tile.values[i]);
    TILE_INLINE_CALL record(printed);
  }
}

#ifdef TILE_BACKEND_EMULATOR
// A workgroup runs on one host thread.
inline thread_local std::vector<printed_value> unflushed;

inline void flush_printed_values() {
  std::fputs(as_text(unflushed).c_str(), stdout);
  std::fflush(stdout);
  unflushed.clear();
}
#endif

}  // namespace detail

// On any back end, into a printout that the host reads later. A default printer prints nothing.
template <class Tile> TILE_DEVICE void print(const printer& to, const Tile& tile, const char* label = "tile") {
  const auto settled = refuse_in_flight(tile);
  // Once it is full the count stops, or a large grid would make it wrap.
  if (to.count == nullptr || *static_cast<const volatile u32*>(to.count) > to.capacity) return;
  const u32 first = arch::atomic_add(to.count, u32{decltype(settled)::size});
  detail::record_values(settled, label, [&](const printed_value& printed) {
    if (first + printed.reg < to.capacity) to.values[first + printed.reg] = printed;
  });
}

// In the emulator, to standard output when the workgroup ends or faults.
template <class Tile>
TILE_DEVICE void print([[maybe_unused]] const Tile& tile, [[maybe_unused]] const char* label = "tile")
  requires(any_tile<Tile> || in_flight<Tile>)
{
#ifdef TILE_BACKEND_EMULATOR
  emu::after_workgroup = &detail::flush_printed_values;
  detail::record_values(refuse_in_flight(tile), label,
                        [](const printed_value& printed) { detail::unflushed.push_back(printed); });
#else
  static_cast<void>(enforce<sizeof(Tile) == 0, rules::has_printer.id>{});
#endif
}

}  // namespace tile
