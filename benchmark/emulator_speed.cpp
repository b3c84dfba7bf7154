// Wall time of a 512 x 512 x 512 f16 GEMM on each emulated target, the median of five.
#include <algorithm>
#include <chrono>
#include <cstdio>
#include <tile/tile.hpp>

namespace {
using namespace tile;

template <class Target> void measure() {
  constexpr int size = 512;
  std::vector<f16> values(size * size);
  for (int i = 0; i < size * size; ++i) values[i] = f16(i % 13 - 6);
  const device_for<Target> cpu;
  const buffer<f16> input(cpu, values);
  const buffer<f16> output(cpu, size * size);
  std::vector<double> seconds(5);
  for (double& time : seconds) {
    const auto start = std::chrono::steady_clock::now();
    launch(cpu, gemm<f16>{input.view(size, size), input.view<col_major>(size, size), output.view(size, size)});
    time = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  }
  std::ranges::sort(seconds);
  std::printf("%s: %.3f s on %d threads\n", cpu.name().c_str(), seconds[2], static_cast<int>(emu::host_threads()));
}

template <class... Targets> void measure_all() { (measure<Targets>(), ...); }

}  // namespace

int main() try { measure_all<TILE_TARGETS>(); } catch (const std::exception& failure) {
  std::fprintf(stderr, "%s\n", failure.what());
  return 1;
}
