// draw-pictures FOLDER: writes the pictures of docs/distributions.md.
#include <filesystem>
#include <fstream>
#include <iostream>
#include <tile/debug.hpp>
#include <tile/op/stages.hpp>
#include <tile/pipeline/copy_distribution.hpp>

using namespace tile;

int main(int argc, char** argv) try {
  if (argc != 2) throw error("usage: draw-pictures FOLDER");
  const auto save = [&](const char* name, const std::vector<picture>& pictures) {
    std::ofstream file(std::filesystem::path(argv[1]) / name);
    file.exceptions(std::ios::failbit | std::ios::badbit);
    file << as_svg(pictures) << std::flush;
  };

  constexpr distribution runs{.registers = {col_bit(1), col_bit(2)}, .lanes = {col_bit(4), row_bit(1), row_bit(2)}};
  constexpr distribution columns{.registers = {row_bit(1), row_bit(2)}, .lanes = {col_bit(1), col_bit(2), col_bit(4)}};
  save("small.svg", {picture_of("runs", runs), picture_of("columns", columns)});

  constexpr distribution accumulator =
      distribute({.rows = {4, 4}, .cols = {16}, .lanes = {row_factor(0), col_factor(0)}, .registers = {row_factor(1)}});
  static_assert(accumulator == gfx942::mma<f16, f16, f32, 16, 16, 16>::c_layout);
  save("accumulator.svg", {picture_of("D of a 16x16 MFMA", accumulator)});

  constexpr distribution three_waves{runs.registers, runs.lanes, stepping(3, {4, 0})};
  save("waves.svg", {picture_of("runs, in three waves", three_waves)});

  using wmma = gfx1100::mma<f16, f16, f32, 16, 16, 16>;
  save("stages.svg", {picture_of("gfx11: D in the instruction", wmma::c_layout),
                      picture_of("gfx11: D after the post stage", shuffle_into_runs::outer(wmma::c_layout))});

  constexpr distribution written = coalesced_copy(16, 64, 1, {copy_style::along_k, bits_of<f16>, gfx1100::wave_size});
  constexpr shared_layout plain{.rows = 16, .pitch = 128};
  constexpr shared_layout swizzled = shared_layout_for<gfx1100, f16>(written, wmma::a_layout);
  save("banks.svg", {picture_of_banks<gfx1100, f16>("Row after row", plain, wmma::a_layout),
                     picture_of_banks<gfx1100, f16>("Swizzled", swizzled, wmma::a_layout)});
} catch (const std::exception& failure) {
  std::cerr << failure.what() << '\n';
  return 1;
}
