// For gdb and the sanitizers. Its argument names the mistake that lane 5 of the last wave makes, if any.
#include <cstdio>
#include <tile/tile.hpp>

namespace {
using namespace tile;

struct doubling {
  matrix<const i32> from;
  matrix<i32> to;
  std::string_view mistake;

  auto feed() const { return tiles<4, 64, 128>{from.rows, from.cols}; }

  void run(auto& block) const {
    auto values = block.load(from);
    gfx942::sync_block();  // so that each lane has left its stack and come back
    if (gfx942::block_index() == 1 && gfx942::thread_index() == 69) {
      i32 own[2]{};
      const i32* const volatile beyond_own = own + 2;
      if (mistake == "heap") values.values.set(0, from.data[from.rows * from.cols]);  // heap-buffer-overflow
      if (mistake == "stack") values.values.set(0, *beyond_own);                      // stack-buffer-overflow
      if (mistake == "overflow") values.values.set(0, values.values[0] * INT32_MAX);  // signed integer overflow
      if (mistake == "lds") gfx942::lds_load<vector<u32, 1>>(0);                      // unwritten LDS
    }
    block.store(to, values * 2);  // breakpoint
  }
};

}  // namespace

int main(int argc, char** argv) try {
  const emulator<gfx942> cpu;
  std::vector<i32> counting(8 * 64);
  for (int i = 0; i < 8 * 64; ++i) counting[i] = i;
  const buffer from(cpu, counting);
  const buffer<i32> to(cpu, 8 * 64);
  launch(cpu, doubling{from.view(8, 64), to.view(8, 64), argc > 1 ? argv[1] : ""});

  const buffer ones(cpu, std::vector<f16>(70 * 70, f16(1)));
  const buffer<f32> d(cpu, 70 * 70);
  launch<small_pipeline>(cpu, gemm<f16, f32>{ones.view(70, 70), ones.view<col_major>(70, 70), d.view(70, 70)});
  return to.download(cpu).back() == 2 * counting.back() && d.download(cpu).back() == 70 ? 0 : 1;
} catch (const std::exception& failure) {
  std::fprintf(stderr, "%s\n", failure.what());
  return 2;
}
