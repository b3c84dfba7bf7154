// Runs every instruction of a target once on random operands, and every conversion on all bit patterns.
#include <arch/core/instruction_list.hpp>
#include <cmath>
#include <tile/op/sparse.hpp>

#include "any_number.hpp"
#include "one_wave.hpp"

namespace tile::test {
namespace {

using arch::mma_form;

// Each lane's registers, one lane after the other.
struct wave_registers {
  const u32 *a, *b;
  u32* c;
  const u32 *a_scales, *b_scales;
};

template <class Target, class Mma> struct issue_once {
  wave_registers wave;

  template <class Vector> TILE_DEVICE static Vector mine(const u32* words) {
    return Vector::read(words + lane_index<Target>() * Vector::word_count);
  }

  TILE_DEVICE void operator()() const {
    using a_vector = typename Mma::AVecType;
    const auto b = mine<typename Mma::BVecType>(wave.b);
    auto c = mine<typename Mma::CVecType>(wave.c);
    if constexpr (Mma::controls.form == mma_form::sparse) {
      const auto [a, positions] = compress_2_of_4(mine<vector<typename Mma::AType, 2 * a_vector::size>>(wave.a));
      c = Mma::exec(a, b, c, positions);
    } else if constexpr (Mma::controls.form == mma_form::scaled) {
      c = Mma::exec(mine<a_vector>(wave.a), b, c, mine<vector<e8m0, 4>>(wave.a_scales),
                    mine<vector<e8m0, 4>>(wave.b_scales));
    } else {
      c = Mma::exec(mine<a_vector>(wave.a), b, c);
    }
    c.write(wave.c + lane_index<Target>() * c.word_count);
  }
};

// A matrix of random values, and the registers that hold it. A value is in slot `first` of every `spacing`.
struct operand {
  any_number type;
  distribution layout;
  int spacing = 1;
  int first = 0;
  std::vector<f64> values{};

  f64& operator()(int row, int col) { return values[row * layout.cols() + col]; }

  void draw(std::mt19937& random) {
    values.resize(layout.rows() * layout.cols());
    for (f64& value : values) value = type.draw(random);
  }

  // The other slots hold 1, which an instruction must neither use nor change.
  std::vector<u32> registers() {
    const int slots = layout.register_count() * spacing;
    const int pitch = round_up(slots * type.bits, 32) / type.bits;
    std::vector<u32> words = type.words_for(index_count(layout.lanes) * pitch);
    for (int lane = 0; lane < index_count(layout.lanes); ++lane) {
      for (int slot = 0; slot < slots; ++slot) {
        const coord at = layout.at(slot / spacing, lane);
        type.write(words.data(), lane * pitch + slot, slot % spacing == first ? (*this)(at.row, at.col) : 1);
      }
    }
    return words;
  }
};

struct instruction_case {
  arch::mma_controls controls;
  int m, n, k;
  operand a, b, c, a_scales, b_scales;

  void draw() {
    std::mt19937 random(m + k);
    for (operand* each : {&a, &b, &c, &a_scales, &b_scales}) each->draw(random);
    for (operand* scales : {&a_scales, &b_scales})
      for (f64& scale : scales->values) scale = std::ldexp(1.0, static_cast<int>(random() % 5) - 2);
    // Sums that overflow, to tell clamping from wrapping.
    for (std::size_t i = 0; c.type.is_integer && i < c.values.size(); i += 3)
      c.values[i] = i % 2 == 0 ? INT32_MAX - 9 : INT32_MIN + 9;
    for (std::size_t group = 0; controls.form == mma_form::sparse && group < a.values.size(); group += 4) {
      const u32 first = random() % 4;
      a.values[group + first] = a.values[group + (first + 1 + random() % 3) % 4] = 0;
    }
  }

  void multiply() {
    const bool scaled = controls.form == mma_form::scaled;
    for (int row = 0; row < c.layout.rows(); ++row) {
      for (int col = 0; col < n; ++col) {
        f64& sum = c(row, col);
        for (int i = 0; i < k; ++i)
          sum += a(row, i) * b(i, row / m * n + col) * (scaled ? a_scales(row, i / 32) * b_scales(col, i / 32) : 1);
        if (controls.clamp) sum = greater<f64>(lesser<f64>(sum, INT32_MAX), INT32_MIN);
      }
    }
  }
};

template <class Mma> instruction_case describe() {
  constexpr arch::mma_controls controls = Mma::controls;
  distribution scales;
#ifndef TILE_BACKEND_CUDA
  if constexpr (controls.form == mma_form::scaled) scales = arch::scale_layout<Mma>;
#endif
  return {controls,
          Mma::kM,
          Mma::kN,
          Mma::kK,
          {describe_number<typename Mma::AType>(),
           controls.form == mma_form::sparse ? uncompressed(Mma::a_layout) : Mma::a_layout},
          {describe_number<typename Mma::BType>(), Mma::b_layout},
          {describe_number<typename Mma::CType>(), Mma::c_layout, Mma::kCSpacing, controls.high_half ? 1 : 0},
          {describe_number<e8m0>(), scales, 4, controls.a_scale_byte},
          {describe_number<e8m0>(), scales, 4, controls.b_scale_byte}};
}

void expect_product(const runtime& gpu, instruction_case mma, void (*run)(const runtime&, wave_registers)) {
  mma.draw();
  const buffer a(gpu, mma.a.registers());
  const buffer b(gpu, mma.b.registers());
  const buffer c(gpu, mma.c.registers());
  const buffer a_scales(gpu, mma.a_scales.registers());
  const buffer b_scales(gpu, mma.b_scales.registers());
  run(gpu, {a.data(), b.data(), c.data(), a_scales.data(), b_scales.data()});
  mma.multiply();
  const std::vector<u32> found = c.download(gpu);
  const std::vector<u32> expected = mma.c.registers();
  for (std::size_t i = 0; i < found.size() * 32 / mma.c.type.bits; ++i)
    ASSERT_EQ(mma.c.type.read(found.data(), i), mma.c.type.read(expected.data(), i))
        << mma.a.type.name << " x " << mma.b.type.name << " -> " << mma.c.type.name << ", " << mma.m << "x" << mma.n
        << "x" << mma.k << ", form " << static_cast<int>(mma.controls.form) << ", clamp " << mma.controls.clamp
        << ", value " << i;
}

template <class Target, class... Mma> int expect_products(arch::type_list<Mma...> /*list*/) {
  const device_for<Target> gpu;
  (expect_product(gpu, describe<Mma>(), &run_wave<Target, issue_once<Target, Mma>, wave_registers>), ...);
  return sizeof...(Mma);
}

TILE_TARGET_SUITE(Instructions);

TYPED_TEST(Instructions, AllAreExact) {
  if constexpr (is_needed<TypeParam>) {
    using flags = arch::mma_flags<arch::mma_controls{.form = mma_form::scaled, .a_scale_byte = 2, .b_scale_byte = 1}>;
    using sparse_clamp = arch::mma_flags<arch::mma_controls{.form = mma_form::sparse, .clamp = true}>;
    const int count = expect_products<TypeParam>(
        arch::instructions_with<TypeParam, arch::default_flags, arch::multi_block_flags, arch::sparse_flags, flags,
                                arch::clamp_flags, sparse_clamp, arch::high_half_flags>{});
    EXPECT_GE(count, 8);
  }
}

#ifndef TILE_BACKEND_CUDA
template <class Target> struct least_scales {
  f32* result;

  TILE_DEVICE void operator()() const {
    using mma = typename Target::template mma<e2m1, e2m1, f32, 16, 16, 128, arch::scaled_flags>;
    const vector<e2m1, 32> ones{{0x22222222, 0x22222222, 0x22222222, 0x22222222}};
    result[lane_index<Target>()] = mma::exec(ones, ones, {}, {}, {})[0];
  }
};

TYPED_TEST(Instructions, ScalesThatAreConstantZeroBitsStillScale) {
  if constexpr (std::is_same_v<TypeParam, gfx950>) {
    const device_for<TypeParam> gpu;
    const buffer result(gpu, std::vector<f32>(64, 7));
    run_wave<TypeParam, least_scales<TypeParam>>(gpu, result.data());
    EXPECT_EQ(result.download(gpu), std::vector<f32>(64, 0));
  }
}
#endif

// What one 16-bit pattern becomes. It is read as each type, and the f32 with it as its upper half is narrowed to each.
struct conversions {
  f32 values[22];

  template <class... T> TILE_FN static conversions of(u32 pattern) {
    const vector<u32, 1> raw{{pattern}};
    const auto wide =
        bit_cast<f32>((pattern << 16) | (pattern % 3 * 0x8000U & 0xffffU) | (pattern % 5 == 0 ? 0x1000U : 0U));
    return {{number_cast<f32>(bit_cast<vector<T, 1>>(raw)[0])..., number_cast<f32>(number_cast<T>(wide))...,
             number_cast<f32>(number_cast<f16>(bit_cast<vector<e4m3, 1>>(raw)[0])),
             number_cast<f32>(number_cast<bf16>(bit_cast<vector<e4m3, 1>>(raw)[0])),
             number_cast<f32>(number_cast<f16>(bit_cast<vector<e4m3fnuz, 1>>(raw)[0])),
             number_cast<f32>(number_cast<bf16>(bit_cast<vector<e4m3fnuz, 1>>(raw)[0]))}};
  }
  TILE_FN static conversions of(u32 pattern) {
    return of<e4m3, e4m3fnuz, e5m2, e5m2fnuz, e2m1, e8m0, f16, bf16, tf32>(pattern);
  }
};

template <class Target> struct convert_all {
  conversions* results;

  TILE_DEVICE void operator()() const {
    for (u32 pattern = lane_index<Target>(); pattern < 0x10000; pattern += Target::wave_size)
      results[pattern] = conversions::of(pattern);
  }
};

bool same(f32 a, f32 b) { return bit_cast<u32>(a) == bit_cast<u32>(b) || (std::isnan(a) && std::isnan(b)); }

void expect_like_the_host(const std::vector<conversions>& found) {
  for (u32 pattern = 0; pattern < found.size(); ++pattern) {
    const conversions expected = conversions::of(pattern);
    for (std::size_t i = 0; i < std::size(expected.values); ++i)
      ASSERT_PRED2(same, found[pattern].values[i], expected.values[i]) << "pattern " << pattern << ", conversion " << i;
  }
  struct meaning {
    u32 pattern;
    f32 ocp, fnuz;
  };
  for (const meaning& known : {meaning{0x80, -0.0F, NAN}, {0x7f, NAN, 240}, {0x7e, 448, 224}, {0x38, 1, 0.5F}}) {
    for (const int i : {0, 18, 19}) EXPECT_PRED2(same, found[known.pattern].values[i], known.ocp);
    for (const int i : {1, 20, 21}) EXPECT_PRED2(same, found[known.pattern].values[i], known.fnuz);
  }
}

TYPED_TEST(Instructions, ConvertEveryPatternAsTheHostDoes) {
  const device_for<TypeParam> gpu;
  const buffer<conversions> results(gpu, 0x10000);
  run_wave<TypeParam, convert_all<TypeParam>>(gpu, results.data());
  expect_like_the_host(results.download(gpu));
}

}  // namespace
}  // namespace tile::test
