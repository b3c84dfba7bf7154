// Functions of an f32, or of each element of a tile. docs/tiles.md gives their errors. All pass NaN on.
#pragma once

#include <numbers>
#include <tile/op/arithmetic.hpp>

namespace tile {
namespace detail {

inline constexpr f32 log2_e = std::numbers::log2e_v<f32>;
inline constexpr f32 ln_2 = std::numbers::ln2_v<f32>;

// The coefficients start with the constant. Those used below are minimax fits.
template <class... Rest> TILE_FN f32 polynomial(f32 x, f32 first, Rest... rest) {
  if constexpr (sizeof...(Rest) == 0)
    return first;
  else
    return arch::fma(polynomial(x, rest...), x, first);
}

// e^(x + small), without the error of rounding x * log2(e).
TILE_FN f32 exp_of_sum(f32 x, f32 small) {
  x = x < -128 ? -128 : x > 128 ? 128 : x;
  const f32 high = x * log2_e;
  const f32 low = arch::fma(x, 1.92596299e-8F, arch::fma(x, log2_e, -high));
  return arch::exp2(high) * (1 + arch::fma(low, ln_2, small));
}

}  // namespace detail

#define TILE_ON_TILES(NAME)                                      \
  template <any_tile Tile> TILE_FN auto NAME(const Tile& tile) { \
    return map([](f32 x) { return NAME(x); }, cast<f32>(tile));  \
  }

// To a few units in f32's last place.
namespace math {

TILE_FN f32 abs(f32 x) { return arch::abs(x); }
TILE_FN f32 relu(f32 x) { return arch::positive_part(x); }
TILE_FN f32 exp2(f32 x) { return arch::exp2(x); }
TILE_FN f32 exp(f32 x) { return detail::exp_of_sum(x, 0); }
TILE_FN f32 log(f32 x) { return arch::log2(x) * detail::ln_2; }
TILE_FN f32 rsqrt(f32 x) { return arch::rsqrt(x); }
TILE_FN f32 reciprocal(f32 x) { return arch::reciprocal(x); }
TILE_FN f32 sigmoid(f32 x) { return reciprocal(1 + exp(-x)); }
TILE_FN f32 silu(f32 x) { return (x < -128 ? 0 : x) * sigmoid(x); }

TILE_FN f32 tanh(f32 x) {
  const f32 square = x * x;
  const f32 near_zero = arch::fma(
      x * square,
      detail::polynomial(square, -0.333332993F, 0.133319581F, -0.0537866685F, 0.020805328F, -0.00590579605F), x);
  return square < 0.36F ? near_zero : arch::with_sign_of(1 - 2 * reciprocal(exp(2 * abs(x)) + 1), x);
}

// x times the normal distribution function. Its tail is e^(-x^2 / 2) times a polynomial in 1 / (1 + 0.35 |x|).
TILE_FN f32 gelu(f32 x) {
  const f32 size = arch::min(abs(x), 14);
  const f32 t = reciprocal(arch::fma(size, 0.35F, 1));
  const f32 square = size * size;
  const f32 tail = t * detail::polynomial(t, 0.139621406F, 0.139861837F, 0.119833125F, 0.105506895F, -0.0231069765F,
                                          0.159169638F, -0.255709954F, 0.143969444F, -0.0291454305F);
  return arch::fma(-size * tail, detail::exp_of_sum(-0.5F * square, -0.5F * arch::fma(size, size, -square)), relu(x));
}

TILE_ON_TILES(abs)
TILE_ON_TILES(relu)
TILE_ON_TILES(exp2)
TILE_ON_TILES(exp)
TILE_ON_TILES(log)
TILE_ON_TILES(rsqrt)
TILE_ON_TILES(reciprocal)
TILE_ON_TILES(sigmoid)
TILE_ON_TILES(silu)
TILE_ON_TILES(tanh)
TILE_ON_TILES(gelu)

}  // namespace math

// Good enough for a result that is rounded to 16 bits.
namespace fast {

TILE_FN f32 exp(f32 x) { return arch::exp2(x * detail::log2_e); }
TILE_FN f32 tanh(f32 x) { return arch::rough_tanh(x); }
TILE_FN f32 sigmoid(f32 x) { return arch::reciprocal(1 + exp(-x)); }
TILE_FN f32 silu(f32 x) { return arch::max(x, -128) * sigmoid(x); }

// The erf form too: the logarithm of the tail is a polynomial.
TILE_FN f32 gelu(f32 x) {
  const f32 size = arch::min(arch::abs(x), 16);
  const f32 tail = arch::exp2(detail::polynomial(size, -1.00053083F, -1.14440247F, -0.472783587F, -0.0428333428F,
                                                 0.00446767512F, -0.000201686567F));
  return arch::fma(-size, tail, math::relu(x));
}

TILE_ON_TILES(exp)
TILE_ON_TILES(tanh)
TILE_ON_TILES(sigmoid)
TILE_ON_TILES(silu)
TILE_ON_TILES(gelu)

// To the nearest f16 or bf16, but a tie may go either way.
template <class Half, class Target, distribution Layout>
TILE_FN register_tile<Target, Half, Layout> rounded(const register_tile<Target, f32, Layout>& tile) {
  static_assert(Layout.register_count() % 2 == 0, "Values are rounded in pairs: use cast.");
  register_tile<Target, Half, Layout> result;
  TILE_UNROLL
  for (int i = 0; i < result.size / 2; ++i)
    result.values.words[i] = arch::narrow_pair_quickly<Half>(tile.values[2 * i], tile.values[2 * i + 1]);
  return result;
}

}  // namespace fast

#undef TILE_ON_TILES

}  // namespace tile
