#include <gtest/gtest.h>

#include <arch/core/numbers.hpp>
#include <cmath>

namespace tile {
namespace {

template <class T> class HalfFloat : public testing::Test {};
using half_types = testing::Types<f16, bf16>;
TYPED_TEST_SUITE(HalfFloat, half_types);

// By the format's definition. The first pattern past the finite ones gives the next power of two.
template <int Mantissa> f64 value_of(half_float<Mantissa> /*type*/, int bits) {
  const int exponent = bits >> Mantissa;
  const int bias = (1 << (14 - Mantissa)) - 1;
  return std::ldexp(bits % (1 << Mantissa) + (exponent > 0 ? 1 << Mantissa : 0),
                    greater(exponent, 1) - bias - Mantissa);
}

TYPED_TEST(HalfFloat, EveryValueConvertsAndEveryTieRoundsToEven) {
  const int infinity = TypeParam(INFINITY).bits;
  for (int bits = 0; bits < infinity; ++bits) {
    const f64 value = value_of(TypeParam{}, bits);
    const auto tie = static_cast<f32>((value + value_of(TypeParam{}, bits + 1)) / 2);
    ASSERT_EQ(static_cast<f32>(bit_cast<TypeParam>(static_cast<u16>(bits))), value);
    ASSERT_EQ(TypeParam(static_cast<f32>(-value)).bits, bits | 0x8000);
    ASSERT_EQ(TypeParam(std::nextafter(tie, 0.0F)).bits, bits);
    ASSERT_EQ(TypeParam(tie).bits, bits + bits % 2);
    ASSERT_EQ(TypeParam(std::nextafter(tie, INFINITY)).bits, bits + 1);
  }
  EXPECT_TRUE(std::isinf(static_cast<f32>(TypeParam(INFINITY))));
}

TYPED_TEST(HalfFloat, NanStaysNan) {
  for (const u32 bits : {0x7f800001U, 0x7fc00000U, 0xffffffffU})
    EXPECT_TRUE(std::isnan(static_cast<f32>(TypeParam(bit_cast<f32>(bits)))));
}

}  // namespace
}  // namespace tile
