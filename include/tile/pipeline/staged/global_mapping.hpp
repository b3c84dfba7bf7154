// Global mappings: which waves read which piece of A and B, and where each wave's piece of C and D lies.
#pragma once

#include <tile/core/matrix.hpp>
#include <tile/pipeline/copy_distribution.hpp>

namespace tile {

enum class side { left, right };

enum class level {
  block,      // the waves of a row or column read their operand one instruction's block at a time
  wave,       // they read their wave tile as one piece
  workgroup,  // all waves read the macro tile together
};

// Sizes are (M, N). A mapping is a value, so the grid of waves can be chosen at run time.
template <level Level> struct global_mapping {
  static constexpr level granularity = Level;

  coord block;  // of one instruction
  coord wave;   // one wave's tile
  coord waves;  // the grid of waves; consecutive waves lie along N
  int k_step;

  constexpr coord macro() const { return {wave.row * waves.row, wave.col * waves.col}; }
  constexpr coord piece() const { return Level == level::block ? block : Level == level::wave ? wave : macro(); }

  constexpr coord wave_place(u32 index) const {
    return {static_cast<int>(index / waves.col), static_cast<int>(index % waves.col)};
  }
  constexpr coord wave_offset(coord place) const { return {place.row * wave.row, place.col * wave.col}; }

  // Matrix coordinates of what the wave at `place` reads and writes for a macro tile. B's are (k, n).
  constexpr position read_a(coord tile, coord place, int step) const {
    return {read_origin(tile, place).row, i64{step} * k_step};
  }
  constexpr position read_b(coord tile, coord place, int step) const {
    return {i64{step} * k_step, read_origin(tile, place).col};
  }
  constexpr position read_c(coord tile, coord place) const { return write_d(tile, place); }
  constexpr position write_d(coord tile, coord place) const {
    return position{i64{tile.row} * macro().row, i64{tile.col} * macro().col} + wave_offset(place);
  }

  // One step of an operand's macro tile, as rows by k, spread over all waves.
  constexpr distribution copy(side which, copy_request request) const {
    const auto along = [which](coord size) { return which == side::left ? size.row : size.col; };
    if (Level == level::workgroup) return coalesced_copy(along(macro()), k_step, waves.row * waves.col, request);

    // Odd factors lie outermost, so a wave tile that has one is that many strips.
    const int strip = binary_factor(along(wave));
    const int piece_rows = binary_factor(along(piece()));
    const int even_waves = binary_factor(along(waves));
    distribution layout = coalesced_copy(piece_rows, k_step, waves.row * waves.col / along(waves), request);
    layout.registers.append(stepping(strip / piece_rows, {piece_rows, 0}));
    layout.registers.append(stepping(along(wave) / strip, {strip * even_waves, 0}));

    const digits sharing = layout.waves;
    layout.waves = which == side::left ? sharing : digits{};
    layout.waves.append(stepping(even_waves, {strip, 0}));
    layout.waves.append(stepping(along(waves) / even_waves, {along(wave) * even_waves, 0}));
    if (which == side::right) layout.waves.append(sharing);
    return layout;
  }

 private:
  constexpr position read_origin(coord tile, coord place) const {
    return write_d(tile, Level == level::workgroup ? coord{} : place);
  }
};

using block_level = global_mapping<level::block>;
using wave_level = global_mapping<level::wave>;
using workgroup_level = global_mapping<level::workgroup>;

}  // namespace tile
