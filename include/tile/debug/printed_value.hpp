// What lanes record when they print a tile, and how the records become matrices again.
#pragma once

#include <map>
#include <span>
#include <tile/debug/picture.hpp>
#include <tuple>

namespace tile {

// One register of one lane. It holds its label's letters, since the host cannot read a kernel's strings.
struct printed_value {
  static constexpr int label_bytes = 24;

  char label[label_bytes];
  u32 workgroup, thread;
  u32 first_wave;  // of those that share the tile
  int reg;
  coord size, at;
  double value;
};

// Ordered by workgroup and wave, and then as they were printed. An element that no lane printed is a dot, and one whose
// copies differ is marked.
inline std::string as_text(std::span<const printed_value> values) {
  using holders = std::pair<u32, u32>;
  using name = std::tuple<std::string, int, int>;
  std::map<holders, std::vector<picture>> pictures;
  std::map<std::tuple<holders, name, int>, std::size_t> places;
  std::map<std::tuple<holders, name, u32>, int> turns;  // how often each thread has printed under a name

  for (const printed_value& printed : values) {
    const holders who{printed.workgroup, printed.first_wave};
    const name what{printed.label, printed.size.row, printed.size.col};
    const int turn = turns[{who, what, printed.thread}] += printed.reg == 0 ? 1 : 0;
    std::vector<picture>& theirs = pictures[who];
    const auto [place, is_new] = places.try_emplace({who, what, turn}, theirs.size());
    if (is_new)
      theirs.emplace_back(detail::formatted("%s: %d x %d, workgroup %u, wave %u", printed.label, printed.size.row,
                                            printed.size.col, printed.workgroup, printed.first_wave),
                          printed.size.row, printed.size.col);
    picture::cell& cell = theirs[place->second][printed.at];
    const bool is_whole = printed.value > -1e10 && printed.value < 1e10 &&
                          static_cast<double>(static_cast<i64>(printed.value)) == printed.value;
    const std::string number = detail::formatted(is_whole ? "%.0f" : "%g", printed.value);
    if (cell.label == picture::cell{}.label) cell.label = number;
    cell.is_marked = cell.is_marked || cell.label != number;
  }

  std::string text;
  for (const auto& [who, theirs] : pictures)
    for (const picture& drawn : theirs) text += as_text(drawn) + "\n";
  return text;
}

}  // namespace tile
