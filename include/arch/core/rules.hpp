// What instructions, operations on tiles and pipelines' configs must obey. Each rule's sentence is both a value and the
// text of a compile error.
#pragma once

#include <string_view>

namespace tile {

// True if it names a rule, which a check returns when that is broken.
struct rule {
  int id = 0;
  std::string_view text{};

  constexpr explicit operator bool() const { return id != 0; }
  constexpr bool operator==(const rule&) const = default;
};

// Constructing this with a rule's id is that rule's compile error. The target shows in the compiler's note.
template <int Id, class Target, bool Holds = false> struct broken_rule {};

// For code that is compiled for many targets and pipelines: however many of them break the rule, it is one error.
template <bool Holds, int Id> using enforce = broken_rule<Holds ? 0 : Id, void>;

// The condition is the macro's argument, since clang then says nothing of the macro. It is asserted in the constructor,
// since a class that fails would make each function that uses it a further error.
// NOLINTBEGIN(bugprone-macro-parentheses)
#define TILE_RULE(NAME, TEXT)                                                     \
  namespace rules {                                                               \
  inline constexpr rule NAME{__LINE__, TEXT};                                     \
  }                                                                               \
  template <class Target, bool NAME> struct broken_rule<__LINE__, Target, NAME> { \
    constexpr broken_rule() { static_assert(NAME, TEXT); }                        \
  }
// NOLINTEND(bugprone-macro-parentheses)

TILE_RULE(same_types, "Give A and B the same type, or a float A a narrower B: no instruction multiplies these two.");
TILE_RULE(sizes_in_range, "Give the tile_shape an m, n, k, waves_m and waves_n from 1 to 4096.");
TILE_RULE(k_is_power_of_two, "Make the tile's k a power of two.");
TILE_RULE(waves_cover_tile, "Make m a multiple of waves_m, and n of waves_n: the waves do not cover the tile.");
TILE_RULE(threads_fit, "Use fewer waves: a block has at most 1024 threads.");
TILE_RULE(instruction_exists, "Leave .instruction at 0: the target has no instruction of that M for these types.");
TILE_RULE(instructions_cover_wave,
          "Make m / waves_m and n / waves_n multiples of the instruction's M and N (16 or 32).");
TILE_RULE(instructions_cover_k, "Make k larger: it is shorter than the K of the target's instruction for these types.");
TILE_RULE(lds_fits, "Reduce m, n, k or the stages: the tile needs more LDS than the target has.");
TILE_RULE(registers_fit, "Reduce each wave's tile, k or the prefetch: they need more registers than a lane has.");
TILE_RULE(buffers_in_range, "Give register_staged one or two buffers.");
TILE_RULE(prefetch_in_range, "Give the pipeline a prefetch of 1 to 64 steps.");
TILE_RULE(two_stages, "Use at least two stages: one is filled while another is multiplied.");
TILE_RULE(three_stages,
          "Use at least three stages: async_ping_pong's two halves each read one while a third is filled.");
TILE_RULE(copies_to_lds, "Use register_staged or ping_pong: this target cannot copy straight to LDS.");
TILE_RULE(copies_matrices, "Use register_staged or ping_pong: a view and two B operands go through registers.");
TILE_RULE(prologue_sees_no_padding,
          "Use ping_pong: this schedule may add a step of zeros, which a prologue would change.");
TILE_RULE(copy_fills_wave, "Use a larger k or a coarser mapping: a piece is too small to fill a wave's copy into LDS.");
TILE_RULE(splits_k, "Use tile_per_block or persistent: this kernel cannot be split along K.");
TILE_RULE(is_hopper, "Use another pipeline, or device_for<sm_90a>: tma_pipeline runs only on sm_90a.");
TILE_RULE(described_on_host, "Use async_copy, or for a list here: layout rc, no cluster, and m and n in 32s.");
TILE_RULE(cluster_in_range, "Give a cluster 1, 2 or 4 blocks.");
TILE_RULE(teams_in_range, "Make teams 1 or 2.");
TILE_RULE(wgmma_has_types, "Use another pipeline: wgmma takes f16, bf16, i8, e4m3 and e5m2.");
TILE_RULE(warpgroups_split_one_axis,
          "Give one axis a multiple of 4 waves, with a multiple of 16 rows each, and the other 1.");
TILE_RULE(wgmma_has_width, "Make the axis that the waves do not split 16, or a multiple of 32 up to 256.");
TILE_RULE(weights_by_waves, "For 4-bit weights, make A row-major and give each wave 16 of n.");
TILE_RULE(k_is_swizzled_row, "Make k 128 bytes of B: 64, 128 or 256 numbers.");
TILE_RULE(cluster_shares_evenly, "Use a smaller cluster: its blocks cannot share the operands evenly.");
TILE_RULE(two_b_by_halves, "For two B operands, make n a power of two and let the waves split m.");
TILE_RULE(view_is_unshared, "Make cluster_n 1: blocks cannot share a view.");

TILE_RULE(has_instruction, "Use types, a shape and flags that this target has: tile-profiler instructions lists them.");
TILE_RULE(fp8_is_fnuz, "Use e4m3fnuz or e5m2fnuz: this target's instructions read fp8 in the FNUZ flavour.");
TILE_RULE(fp8_is_ocp, "Use e4m3 or e5m2: this target's instructions read fp8 in the OCP flavour.");
TILE_RULE(has_fragment, "Use a type and size of fragment that this target has: see tile-profiler instructions.");
TILE_RULE(is_settled, "Call get() on the accumulator, or use block.finish: until then its sum may be in flight.");
TILE_RULE(stores_own_type, "Cast the tile to the destination's element type before you store it.");
TILE_RULE(same_shapes, "Make each tile the same size, or one row or column of it: their shapes differ.");
TILE_RULE(same_tile, "Convert to a distribution of the same tile: this one holds other elements.");
TILE_RULE(same_waves, "Pass block.scratch(), or go through a shared tile: these elements would change waves.");
TILE_RULE(fits_shared_tile, "Make the shared tile at least as large as the register tile.");
TILE_RULE(fragments_match,
          "Give mma_sync an accumulator, a matrix_a, a matrix_b and an accumulator of one M, N and K.");
TILE_RULE(has_printer, "Call print(printer, tile) with a printout's printer: on a GPU only the host can print.");

#undef TILE_RULE

}  // namespace tile
