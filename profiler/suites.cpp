#include "suites.hpp"

#include <cmath>
#include <random>

namespace tile::profiler {
namespace {

std::vector<suite_entry> of_type(const std::string& dtype, const std::vector<gemm_size>& sizes) {
  std::vector<suite_entry> entries;
  entries.reserve(sizes.size());
  for (const gemm_size size : sizes) entries.push_back({size, dtype});
  return entries;
}

// Sizes spread evenly on a log scale, as often multiples of 64 as of 8 and of 1, in each layout in turn.
std::vector<suite_entry> random_shapes(u32 seed) {
  std::mt19937 random(seed);
  std::vector<suite_entry> entries;
  for (int i = 0; i < 40; ++i) {
    const i64 unit = i % 3 == 0 ? 64 : i % 3 == 1 ? 8 : 1;
    const auto size = [&](double least) {
      return round_up<i64>(std::lround(least * std::pow(8192 / least, static_cast<double>(random()) / 0x1p32)), unit);
    };
    entries.push_back({{size(16), size(128), size(128)}, "bf16", {"rc"[i / 2 % 2], "cr"[i % 2]}});
  }
  return entries;
}

}  // namespace

std::map<std::string, std::vector<suite_entry>> gemm_suites(u32 seed) {
  const std::vector<gemm_size> eight_bit{{4096, 4096, 4096}, {8192, 8192, 8192}, {32, 14336, 4096}};
  const std::vector<gemm_size> wide{{600, 840, 520}, {4600, 3800, 2500}, {2900, 7000, 1100}};
  return {
      {"large", of_type("bf16", {{4096, 4096, 4096}, {8192, 8192, 8192}, {4096, 14336, 4096}})},
      {"dense", of_type("bf16", {{512, 512, 512},
                                 {1024, 1024, 1024},
                                 {2048, 2048, 2048},
                                 {4096, 4096, 4096},
                                 {8192, 8192, 8192},
                                 {4096, 14336, 4096},
                                 {4096, 4096, 14336},
                                 {1, 8192, 8192},
                                 {16, 14336, 4096},
                                 {64, 4096, 14336},
                                 {256, 4096, 4096},
                                 {128, 128, 65536},
                                 {65536, 256, 256}})},
      {"ragged",
       of_type("bf16",
               {{4097, 4097, 4097}, {4096, 50257, 768}, {4096, 4096, 4100}, {2050, 3002, 1026}, {1000, 1001, 1003}})},
      {"int8", of_type("i8", eight_bit)},
      {"fp8", of_type("e4m3", eight_bit)},
      {"f32", of_type("f32", wide)},
      {"f64", of_type("f64", wide)},
      {"random", random_shapes(seed)}};
}

}  // namespace tile::profiler
