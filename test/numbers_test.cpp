#include <gtest/gtest.h>

#include <arch/core/vector.hpp>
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

TYPED_TEST(HalfFloat, EveryPatternBeyondInfinityIsNan) {
  for (u32 bits = TypeParam(INFINITY).bits + 1U; bits < 0x8000; ++bits)
    for (const u32 sign : {0U, 0x8000U})
      ASSERT_TRUE(std::isnan(static_cast<f32>(bit_cast<TypeParam>(static_cast<u16>(bits | sign)))));
}

// The facts of the OCP specifications, and of LLVM's APFloat for FNUZ.
template <class T, int Mantissa, int Bias, int Largest> struct format {
  using type = T;
  static constexpr int sign = 1 << (bits_of<T> - 1);
  static constexpr bool is_fnuz = one_of<T, e4m3fnuz, e5m2fnuz>;
  static constexpr f32 largest = Largest;

  static f32 value_of(int bits) {
    const int exponent = bits >> Mantissa;
    return std::ldexp(static_cast<f32>(bits % (1 << Mantissa) + (exponent > 0 ? 1 << Mantissa : 0)),
                      greater(exponent, 1) - Bias - Mantissa);
  }
  static f32 decode(int bits) { return static_cast<f32>(bit_cast<T>(static_cast<u8>(bits))); }
};

template <class Format> class SmallFloat : public testing::Test {};
using small_formats = testing::Types<format<e4m3, 3, 7, 448>, format<e5m2, 2, 15, 57344>, format<e4m3fnuz, 3, 8, 240>,
                                     format<e5m2fnuz, 2, 16, 57344>, format<e2m1, 1, 1, 6>>;
TYPED_TEST_SUITE(SmallFloat, small_formats);

TYPED_TEST(SmallFloat, EveryPatternDecodes) {
  for (int bits = 0; bits < 2 * TypeParam::sign; ++bits) {
    const f32 magnitude = TypeParam::value_of(bits % TypeParam::sign);
    const f32 expected = bits < TypeParam::sign ? magnitude : -magnitude;
    const f32 found = TypeParam::decode(bits);
    if (one_of<typename TypeParam::type, e5m2> && magnitude == 65536)
      EXPECT_EQ(found, expected * INFINITY);
    else if (magnitude > TypeParam::largest || (TypeParam::is_fnuz && bits == TypeParam::sign))
      EXPECT_TRUE(std::isnan(found)) << bits;
    else
      EXPECT_EQ(bit_cast<u32>(found), bit_cast<u32>(expected)) << bits;
  }
}

TYPED_TEST(SmallFloat, EveryTieRoundsToEven) {
  using type = typename TypeParam::type;
  for (int bits = 0; TypeParam::value_of(bits) < TypeParam::largest; ++bits) {
    const f32 tie = (TypeParam::value_of(bits) + TypeParam::value_of(bits + 1)) / 2;
    ASSERT_EQ(type(TypeParam::value_of(bits)).bits, bits);
    ASSERT_EQ(type(std::nextafter(tie, 0.0F)).bits, bits);
    ASSERT_EQ(type(tie).bits, bits + bits % 2);
    ASSERT_EQ(type(-std::nextafter(tie, INFINITY)).bits, (bits + 1) | TypeParam::sign);
  }
}

TYPED_TEST(SmallFloat, SaturatesAndKeepsItsSpecialValues) {
  using type = typename TypeParam::type;
  EXPECT_EQ(static_cast<f32>(type(TypeParam::largest * 1.25F)), TypeParam::largest);
  EXPECT_EQ(static_cast<f32>(type(-3e38F)), -TypeParam::largest);
  EXPECT_EQ(static_cast<f32>(type(INFINITY)), (one_of<type, e5m2> ? INFINITY : TypeParam::largest));
  EXPECT_EQ(type(-1e-30F).bits, TypeParam::is_fnuz ? 0 : TypeParam::sign);
  EXPECT_EQ(std::isnan(static_cast<f32>(type(NAN))), (!one_of<type, e2m1>));
}

TEST(Scale, EveryPatternIsAPowerOfTwoAndEveryTieRoundsToEven) {
  for (int bits = 0; bits < 255; ++bits) {
    const f32 value = std::ldexp(1.0F, bits - 127);
    ASSERT_EQ(static_cast<f32>(bit_cast<e8m0>(static_cast<u8>(bits))), value);
    ASSERT_EQ(e8m0(value).bits, bits);
    ASSERT_EQ(e8m0(std::nextafter(1.5F * value, 0.0F)).bits, bits);
    ASSERT_EQ(e8m0(1.5F * value).bits, bits + bits % 2);
    ASSERT_EQ(e8m0(std::nextafter(1.5F * value, INFINITY)).bits, lesser(bits + 1, 254));
  }
  EXPECT_TRUE(std::isnan(static_cast<f32>(e8m0(NAN))));
}

TEST(Tf32, KeepsTenBitsOfTheMantissa) {
  EXPECT_EQ(static_cast<f32>(tf32(1 + 0x1p-11F)), 1);
  EXPECT_EQ(static_cast<f32>(tf32(1 + 0x3p-11F)), 1 + 0x1p-9F);
  EXPECT_EQ(static_cast<f32>(bit_cast<tf32>(1 + 0x3p-11F)), 1 + 0x1p-10F);
  EXPECT_TRUE(std::isnan(static_cast<f32>(tf32(bit_cast<f32>(0x7f800001U)))));
}

TEST(Nibbles, PackTwoInAByteAndEightInAWord) {
  vector<i4, 16> all{};
  for (int i = 0; i < 16; ++i) all.set(i, i4(i - 8));
  EXPECT_EQ(all.words[0], 0xfedcba98U);
  for (int i = 0; i < 16; ++i) {
    EXPECT_EQ(static_cast<int>(all[i]), i - 8);
    EXPECT_EQ(static_cast<int>(u4(i + 16)), i);
  }
  const packed pair(i4(-2), i4(7));
  EXPECT_EQ(pair.bits, 0x7e);
  EXPECT_EQ(static_cast<int>(pair[0]), -2);
}

}  // namespace
}  // namespace tile
