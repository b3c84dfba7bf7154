#pragma once

#include <arch/core/formatted.hpp>
#include <arch/core/trace.hpp>
#include <optional>
#include <stdexcept>

namespace tile::emu {

using tile::detail::formatted;

enum class fault_kind {
  outside_buffer,
  outside_lds,
  unwritten_lds,
  race,
  copy_in_flight,
  divergence,
  not_duplicated,
  deadlock,
  unsupported
};

// One lane of the grid.
struct lane_id {
  u32 workgroup = 0;
  int wave = 0;
  int lane = 0;
};

// The lane that runs on this host thread, for the conditions of breakpoints.
[[gnu::used]] inline constinit thread_local lane_id here;

// Something that would hang, crash or give garbage on a GPU.
struct fault : std::runtime_error {
  fault_kind kind;
  call_site site;
  lane_id who;
  std::optional<coord> element;  // in the tile, if the lane was working on one

  [[gnu::cold, gnu::noinline]] fault(fault_kind of_kind, call_site at, lane_id by, std::optional<coord> in_tile,
                                     const std::string& deed)
      : std::runtime_error(formatted(
            "%s:%d: %s: workgroup %u, wave %d, lane %d%s %s", at.file, at.line, title_of(of_kind), by.workgroup,
            by.wave, by.lane,
            in_tile ? formatted(", at element (%d, %d) of the tile,", in_tile->row, in_tile->col).c_str() : "",
            deed.c_str())),
        kind(of_kind),
        site(at),
        who(by),
        element(in_tile) {}

 private:
  static const char* title_of(fault_kind of_kind) {
    constexpr const char* titles[] = {"outside a buffer", "outside LDS", "unwritten LDS",         "LDS race",
                                      "copy in flight",   "divergence",  "inputs not duplicated", "deadlock",
                                      "unsupported"};
    return titles[static_cast<int>(of_kind)];
  }
};

// The element of the current operation's tile that lies at this address.
[[gnu::cold]] inline std::optional<coord> element_at(u64 address) {
  const traced_tile* const tile = current_trace.tile;
  if (tile == nullptr) return std::nullopt;
  if (tile->element_bits == 0) return coord{static_cast<int>(tile->first_row), static_cast<int>(tile->first_col)};
  const auto offset = static_cast<i64>(address - tile->base);
  if (tile->layout != nullptr) return tile->layout->element_at(static_cast<int>(offset), tile->element_bits);
  const i64 index = offset * 8 / tile->element_bits;
  const i64 stride = greater<i64>(tile->stride, 1);
  const i64 line = (index < 0 ? index - stride + 1 : index) / stride;
  const i64 along = index - line * stride;
  return coord{static_cast<int>((tile->is_col_major ? along : line) - tile->first_row),
               static_cast<int>((tile->is_col_major ? line : along) - tile->first_col)};
}

}  // namespace tile::emu
