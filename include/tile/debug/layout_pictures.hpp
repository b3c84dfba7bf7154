// Pictures of distributions, and of the banks of tiles in LDS.
#pragma once

#include <arch/core/lds_banks.hpp>
#include <tile/core/error.hpp>
#include <tile/core/shared_tile.hpp>
#include <tile/debug/picture.hpp>

namespace tile {
namespace detail {

// Near the golden angle, so that neighbouring numbers get colours far apart.
constexpr int hue_of(int number) { return (210 + 137 * number) % 360; }

inline std::string steps_of(const char* name, const digits& index) {
  std::string text;
  for (const digit& d : index) {
    text += text.empty() ? "" : ", ";
    if (d.step.row != 0) text += formatted("row %d", d.step.row);
    if (d.step.col != 0) text += formatted(d.step.row != 0 ? " and col %d" : "col %d", d.step.col);
    if (d.step == coord{}) text += "copy";
    if (d.radix != 2) text += formatted(" (%d times)", d.radix);
  }
  return formatted("%s: %s", name, text.empty() ? "one" : text.c_str());
}

inline picture picture_of_banks(std::string title, const shared_layout& layout, int element_bits,
                                const lds_transfer& transfer, const lds_phase& phase) {
  picture drawn(std::move(title), layout.rows, layout.panels * layout.pitch / transfer.bytes);
  drawn.cols_per_cell = 8 * transfer.bytes / element_bits;
  const int words = ceil_div(transfer.bytes, 4);
  for (int i = 0; i < drawn.rows * drawn.cols; ++i) {
    const int bank =
        layout.offset({i / drawn.cols, i % drawn.cols * drawn.cols_per_cell}, element_bits) / 4 % phase.banks;
    drawn.cells[i] = {words == 1 ? std::to_string(bank) : formatted("%d-%d", bank, bank + words - 1),
                      hue_of(bank / words)};
  }

  u64 addresses[64]{};
  const int lanes = index_count(transfer.lanes);
  std::string served;
  for (int lane = 0; lane < lanes; ++lane) {
    const coord at = coord_at(transfer.lanes, lane);
    addresses[lane] = layout.offset(at, element_bits);
    if (((phase_of_lane(phase, 0) >> lane) & 1U) == 0) continue;
    drawn[{at.row, at.col / drawn.cols_per_cell}].is_marked = true;
    served += formatted(" %d", lane);
  }
  const lds_cost cost = cost_of_access(phase, addresses, ~u64{0} >> (64 - lanes), transfer.bytes);
  drawn.notes = {formatted("cells: %d bytes each, with their banks", transfer.bytes),
                 "marked: served together, lanes" + served,
                 formatted("one access: %d cycles, %d of them for conflicts", cost.cycles, cost.conflict_cycles)};
  return drawn;
}

}  // namespace detail

// Each cell names the first of the element's holders. Its colour is that of the lane, or of the wave if there are
// several.
inline picture picture_of(std::string title, const distribution& layout) {
  picture drawn(std::move(title), layout.rows(), layout.cols());
  const int waves = index_count(layout.waves);
  for (int wave = waves - 1; wave >= 0; --wave)
    for (int lane = index_count(layout.lanes) - 1; lane >= 0; --lane)
      for (int reg = layout.register_count() - 1; reg >= 0; --reg)
        drawn[layout.at(reg, lane, wave)] = {
            (waves > 1 ? std::to_string(wave) + ":" : "") + detail::formatted("%d:%d", lane, reg),
            detail::hue_of(waves > 1 ? wave : lane), wave == 0 && lane == 0};
  drawn.notes = {detail::formatted("cells: %slane:register, with the first lane's marked", waves > 1 ? "wave:" : ""),
                 detail::steps_of("registers", layout.registers), detail::steps_of("lanes", layout.lanes)};
  if (waves > 1) drawn.notes.push_back(detail::steps_of("waves", layout.waves));
  return drawn;
}

// The banks of a shared tile of T, and what it costs the target to load or store a register tile there.
template <class Target, class T>
picture picture_of_banks(std::string title, const shared_layout& layout, const distribution& moved,
                         direction way = direction::read) {
  if (!lies_within(moved, layout, bits_of<T>)) throw error("the distribution is larger than the shared tile");
  if (index_count(moved.lanes) != Target::wave_size)
    throw error("the distribution has ", index_count(moved.lanes), " lanes, but ", Target::name, " has ",
                Target::wave_size);
  const lds_transfer transfer = Target::plan_transfer(moved, bits_of<T>, way);
  return detail::picture_of_banks(std::move(title), layout, bits_of<T>, transfer,
                                  Target::lds_phase_of(transfer.bytes, way));
}

}  // namespace tile
