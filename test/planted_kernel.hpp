// A GEMM that is right in most configs. Each of some heights of tile has a fault that a sweep must not rank.
// Two of them strike only while there is a file named "faulty".
#pragma once

#include <unistd.h>

#include <csignal>
#include <sweep/expectations.hpp>
#include <tile/tile.hpp>

#ifndef TILE_BACKEND_EMULATOR
#error "These faults are for the CPU, so the sweep must do without machine code."
#endif

#ifndef PLANTED_FACTOR
#define PLANTED_FACTOR 1.0F
#endif

struct planted_gemm {
  static constexpr int skips_last_step = 16, crashes = 48, hangs = 80, fails_to_compile = 96, interrupts = 112;
  static constexpr int step = 32;

  tile::matrix<const tile::f16> a;
  tile::matrix<const tile::f16, tile::col_major> b;
  tile::matrix<float> d;

  constexpr auto feed() const { return tile::product{a, b}; }

  void run(auto& block) const {
    auto sum = block.accumulator();
    constexpr int height = decltype(block.sum_place().load(d))::layout.rows();
    if constexpr (height == fails_to_compile) sum.no_such_member();
    if (height == crashes && access("faulty", F_OK) == 0) std::raise(SIGSEGV);
    if (height == hangs) pause();
    if (height == interrupts && std::remove("faulty") == 0) {
      kill(getppid(), SIGKILL);  // the sweep itself
      pause();
    }
    block.for_each_slice([&](const auto& a_slice, const auto& b_slice, tile::i64 k) {
      if (height != skips_last_step || k < a.cols - step) mma(sum, a_slice, b_slice);
    });
    block.finish(sum, [&](const auto& piece, auto place) { place.store(d, PLANTED_FACTOR * piece); });
  }
};

struct planted_recipe {
  static planted_gemm kernel(tile::profiler::operands& make, const tile::profiler::problem_size& size) {
    return {make.input<tile::f16>(size.m, size.k, [](tile::i64 i, tile::i64 k) { return (i + 2 * k) % 5 - 1.0; }),
            make.input<tile::f16, tile::col_major>(size.k, size.n,
                                                   [](tile::i64 k, tile::i64 j) { return (3 * k + j) % 7 - 2.0; }),
            make.output<float>(size.m, size.n)};
  }

  static void reference(const planted_gemm& kernel, tile::profiler::expectations& exact) {
    exact.expect(kernel.d, exact.product(kernel.a, kernel.b));
  }
};
