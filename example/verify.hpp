// What the examples' programs share: random inputs, and a comparison with a reference in f64.
#pragma once

#include <cmath>
#include <cstdio>
#include <random>
#include <tile/tile.hpp>

namespace example {
using namespace tile;

// A row-major matrix on the host and on the device. Inputs are random in [-scale, scale].
template <class T> class sample {
 public:
  sample(const device& gpu, i64 rows, i64 cols, f32 scale = 1)
      : gpu_(gpu),
        rows_(rows),
        cols_(cols),
        host_(random(rows * cols, scale)),
        memory_(gpu, std::span<const T>(host_)) {}

  matrix<T> view() const { return memory_.view(rows_, cols_); }
  f64 operator()(i64 row, i64 col) const { return number_cast<f64>(host_[row * cols_ + col]); }

  f64 dot(i64 row, const sample& other, i64 other_row) const {
    f64 sum = 0;
    for (i64 k = 0; k < cols_; ++k) sum += (*this)(row, k) * other(other_row, k);
    return sum;
  }

  // Prints the verdict. An error counts relative to the expected value, or to 1 if that is more.
  template <class Expected> bool holds(const char* name, f64 tolerance, Expected expected) const {
    const std::vector<T> found = memory_.download(gpu_);
    i64 wrong = 0;
    for (i64 i = 0; i < rows_ * cols_; ++i) {
      const f64 right = expected(i / cols_, i % cols_);
      wrong += std::abs(number_cast<f64>(found[i]) - right) <= tolerance * std::max(std::abs(right), 1.0) ? 0 : 1;
    }
    std::printf("%s (%s): %s, %ld of %ld elements verified\n", gpu_.name().c_str(), gpu_.processor().c_str(), name,
                rows_ * cols_ - wrong, rows_ * cols_);
    return wrong == 0;
  }

 private:
  static std::vector<T> random(i64 count, f32 scale) {
    static std::mt19937 generator(1);
    std::vector<T> values(count);
    for (T& value : values) value = static_cast<T>(std::uniform_real_distribution<f32>(-scale, scale)(generator));
    return values;
  }

  const device& gpu_;
  i64 rows_;
  i64 cols_;
  std::vector<T> host_;
  buffer<T> memory_;
};

// Runs verify(gpu) on the first GPU. In the emulator, the program's argument names the architecture.
template <class Verify> int run([[maybe_unused]] int argc, [[maybe_unused]] char** argv, Verify verify) try {
#ifdef TILE_BACKEND_EMULATOR
  if (argc > 1) return verify(device(argv[1])) ? 0 : 1;
#endif
  return verify(device()) ? 0 : 1;
} catch (const std::exception& failure) {
  std::fprintf(stderr, "%s\n", failure.what());
  return 1;
}

}  // namespace example
