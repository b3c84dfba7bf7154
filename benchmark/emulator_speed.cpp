// emulator-speed [M N K [TARGET]]: the time and memory of an emulated f16 GEMM, by default of 512 cubed on each target.
#include <sys/resource.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <tile/tile.hpp>

namespace {
using namespace tile;

buffer<f16> operand(const device& cpu, i64 count) {
  buffer<f16> filled(cpu, count);
  for (i64 i = 0; i < count; ++i) filled.data()[i] = f16(static_cast<f32>(i % 13 - 6));
  return filled;
}

// The median of five launches, or of as many as begin within five seconds.
void measure(const device& cpu, i64 m, i64 n, i64 k) {
  const buffer<f16> a = operand(cpu, m * k);
  const buffer<f16> b = operand(cpu, k * n);
  const buffer<f16> d(cpu, m * n);
  std::vector<std::pair<double, double>> seconds;
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(5);
  while (seconds.size() < 5 && std::chrono::steady_clock::now() < deadline) {
    const auto start = std::chrono::steady_clock::now();
    const std::clock_t cpu_start = std::clock();
    launch(cpu, gemm<f16>{a.view(m, k), b.view<col_major>(k, n), d.view(m, n)});
    seconds.emplace_back(std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count(),
                         static_cast<double>(std::clock() - cpu_start) / CLOCKS_PER_SEC);
  }
  std::ranges::sort(seconds);
  const auto [wall, busy] = seconds[seconds.size() / 2];
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  std::printf("%s: %.3f s on %u threads, %.3f CPU s, %ld MiB at most so far\n", cpu.name().c_str(), wall,
              emu::host_threads(), busy, usage.ru_maxrss / 1024);
}

template <class... Targets> std::vector<std::string_view> names_of() { return {Targets::name...}; }

}  // namespace

int main(int argc, char** argv) try {
  if (argc == 2 || argc == 3 || argc > 5) throw error("usage: emulator-speed [M N K [TARGET]]");
  const auto size = [&](int i) -> i64 { return argc > i ? std::stoi(argv[i]) : 512; };
  for (const std::string_view name : argc > 4 ? std::vector<std::string_view>{argv[4]} : names_of<TILE_TARGETS>())
    measure(device(name), size(1), size(2), size(3));
} catch (const std::exception& failure) {
  std::fprintf(stderr, "%s\n", failure.what());
  return 1;
}
