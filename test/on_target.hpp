// Tests that run on every target: in the emulator all of them, on a GPU the ones it can run.
#pragma once

#include <gtest/gtest.h>

#include <tile/tile.hpp>

namespace tile::test {

template <class Target> class on_target : public testing::Test {
 protected:
  void SetUp() override {
#ifndef TILE_BACKEND_EMULATOR
    if (!Target::runs_on(gpu_runtime().processor())) GTEST_SKIP() << "the device is not " << Target::name;
#endif
  }
};

struct target_names {
  template <class Target> static std::string GetName(int /*index*/) { return std::string(Target::name); }
};

using targets = testing::Types<TILE_TARGETS>;

// Runs body() in one block of Waves waves.
template <class Target, class Body, int Waves = 1, int LdsBytes = 0> struct block_program {
  using target_type = Target;
  static constexpr int threads = Waves * Target::wave_size;
  static constexpr int lds_bytes = LdsBytes;

  Body body;

  TILE_FN void operator()() const { body(); }
};

}  // namespace tile::test

// NOLINTBEGIN(bugprone-macro-parentheses)
#define TILE_TARGET_SUITE(NAME)                                     \
  template <class Target> class NAME : public on_target<Target> {}; \
  TYPED_TEST_SUITE(NAME, targets, target_names)
// NOLINTEND(bugprone-macro-parentheses)
