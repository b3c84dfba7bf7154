// Where the elements of a tile lie in LDS, and the swizzle that keeps its accesses off each other's banks.
#pragma once

#include <arch/core/distribution.hpp>

namespace tile {

// The widest access of one lane, to LDS or to global memory.
inline constexpr int max_access_bytes = 16;

constexpr u32 panel_offset(u32 rows, u32 pitch, u32 row, u32 byte) {
  return (byte / pitch * rows + row) * pitch + byte % pitch;
}

// Rows of `pitch` bytes. A wider tile is cut into panels of that width, which lie one after the other. Bit i of an
// offset, when set, flips the lower bits in swizzle[i].
struct shared_layout {
  int rows = 0;
  int pitch = 0;
  int panels = 1;
  small_list<int, 18> swizzle{};

  constexpr int bytes() const { return panels * rows * pitch; }

  constexpr int offset(coord at, int element_bits) const {
    return swizzled(static_cast<int>(panel_offset(rows, pitch, at.row, at.col * element_bits / 8)));
  }

  constexpr int swizzled(int linear) const {
    int flips = 0;
    for (int bit = 0; bit < swizzle.size; ++bit) flips ^= ((linear >> bit) & 1) * swizzle[bit];
    return linear ^ flips;
  }

  // The inverse of offset. One beyond the tile gives a row beyond it.
  constexpr coord element_at(int offset, int element_bits) const {
    for (int bit = swizzle.size - 1; bit >= 0; --bit) offset ^= ((offset >> bit) & 1) * swizzle[bit];
    const int panel = lesser(offset / (rows * pitch), panels - 1);
    return {offset / pitch - panel * rows, (panel * pitch + offset % pitch) * 8 / element_bits};
  }

  constexpr bool operator==(const shared_layout&) const = default;
};

// The inverse of Layout.swizzled, for an offset known only at run time.
template <shared_layout Layout, int Bit = Layout.swizzle.size - 1> TILE_FN u32 unswizzle(u32 offset) {
  if constexpr (Bit < 0) {
    return offset;
  } else {
    constexpr u32 flips = Layout.swizzle[Bit];
    return unswizzle<Layout, Bit - 1>(offset ^ (((offset >> Bit) & 1U) * flips));
  }
}

// The lanes that LDS serves in one cycle. Lane 0's phase is every XOR of these numbers; the others are its cosets.
struct lds_phase {
  small_list<int, 6> lanes{};
  int banks = 32;
};

// Consecutive lanes, as many as fill the banks once.
constexpr lds_phase consecutive_phase(int access_bytes, int banks = 32) {
  lds_phase phase{.banks = banks};
  for (int lane = 1; lane * greater(access_bytes, 4) < 4 * banks; lane *= 2) phase.lanes.push(lane);
  return phase;
}

// One LDS instruction: where each lane points, and which lanes compete.
struct lds_access {
  digits lanes{};
  lds_phase phase{};
};

namespace detail {

// The XORs of a phase's offsets, in echelon form: by_top_bit[i] is one whose highest bit is i, or zero.
struct phase_span {
  int by_top_bit[18]{};
  int bank_bytes = 0;

  constexpr void insert(int offset) {
    for (int bit = 17; bit >= 0 && offset != 0; --bit) {
      if (((offset >> bit) & 1) == 0) continue;
      if (by_top_bit[bit] == 0) by_top_bit[bit] = offset;
      offset ^= by_top_bit[bit];
    }
  }

  // Each bit lost when the offsets are reduced to banks doubles the cycles of a phase.
  constexpr int lost_bits(const shared_layout& layout) const {
    int reduced[6]{};
    int count = 0;
    int lost = 0;
    for (int bit = 2; bit < layout.swizzle.size; ++bit) {
      if (by_top_bit[bit] == 0) continue;
      int bank = (layout.swizzled(by_top_bit[bit]) % bank_bytes) & ~3;
      for (int i = 0; i < count; ++i) bank = lesser(bank, bank ^ reduced[i]);
      if (bank == 0) ++lost;
      reduced[count++] = bank;
    }
    return lost;
  }
};

constexpr phase_span span_of(const lds_access& access, const shared_layout& plain, int element_bits) {
  phase_span span{.bank_bytes = 4 * access.phase.banks};
  for (const int lane : access.phase.lanes) span.insert(plain.offset(coord_at(access.lanes, lane), element_bits));
  return span;
}

// Chooses the flips of one offset bit after another, and backs up when none keeps the conflicts within `allowed`.
constexpr bool extend_swizzle(shared_layout& layout, const phase_span& read, const phase_span& write, int allowed) {
  const int bit = layout.swizzle.size;
  if (read.lost_bits(layout) + write.lost_bits(layout) > allowed) return false;
  if ((1 << bit) >= binary_factor(layout.rows * layout.pitch)) return true;
  const bool matters = read.by_top_bit[bit] != 0 || write.by_top_bit[bit] != 0;
  const int limit = matters ? lesser(1 << bit, read.bank_bytes) : 1;
  const bool beyond_banks = (1 << bit) >= write.bank_bytes;
  for (int flips = 0; flips < (beyond_banks ? limit : 1); flips += max_access_bytes) {
    layout.swizzle.push(flips);
    if (extend_swizzle(layout, read, write, allowed)) return true;
    layout.swizzle.take(bit);
  }
  return false;
}

}  // namespace detail

// Adds the swizzle of 16-byte pieces under which `read` and `write` have the fewest bank conflicts.
// The pitch must be a power of two.
constexpr shared_layout swizzled_for(shared_layout layout, int element_bits, const lds_access& read,
                                     const lds_access& write) {
  const detail::phase_span read_span = detail::span_of(read, layout, element_bits);
  const detail::phase_span write_span = detail::span_of(write, layout, element_bits);
  int allowed = 0;
  while (!detail::extend_swizzle(layout, read_span, write_span, allowed)) ++allowed;
  return layout;
}

}  // namespace tile
