// Softmax a tile at a time, for a sweep's second product.
#pragma once

#include <tile/op/math.hpp>
#include <tile/op/reduce.hpp>
#include <tile/pipeline/sweep.hpp>

namespace tile {

// Keeps for each row a top, and parts of the sum of exponentials relative to it. Any top will do that keeps the weights
// within T's range, so most tiles try the old one and never look for their largest score.
template <class T, class Scores> class running_softmax {
  using rows = decltype(row_max(Scores{}));
  using parts = decltype(row_parts(Scores{}, tile::add{}));

 public:
  TILE_FN explicit running_softmax(f32 scale) : scale_(scale), to_base_2_(scale * detail::log2_e) {}

  // The weights of scores * scale. With a return for each case, ptxas may work the exponentials out twice.
  TILE_FN auto add(const Scores& scores) {
    weighed found{};
    if (is_steady_)
      found = weigh(
          map([&](f32 score, f32 offset) { return arch::fma(score, to_base_2_, offset); }, scores, top_ * -to_base_2_));
    const bool needs_top = any_in_wave([&](f32 sum) { return !is_steady_ || !(sum <= 0x1p14F); }, found.sums);
    rows factors = filled(top_, 1.0F);
    if (needs_top) {
      factors = raise_top(row_max(scores));
      found = weigh((scores - top_) * to_base_2_);
      totals_ = totals_ * factors;
    }
    totals_ = totals_ + found.sums;
    return rescaled{found.weights, factors, needs_top};
  }

  // Each row's sum of weights, and the logarithm of its sum of exponentials.
  TILE_FN rows total() const { return row_sum(totals_); }
  TILE_FN rows log_of(const rows& total) const { return top_ * scale_ + math::log(total); }

 private:
  // Starting from a finite top keeps rows that are all masked free of NaN.
  static constexpr f32 lowest = -largest_f32;

  struct weighed {
    decltype(cast<T>(Scores{})) weights;
    parts sums;
  };

  TILE_FN static weighed weigh(const Scores& exponents) {
    const Scores weights = math::exp2(exponents);
    return {fast::rounded<T>(weights), row_parts(weights, tile::add{})};
  }

  // Returns the factors by which the sums so far shrink.
  TILE_FN rows raise_top(const rows& largest) {
    const rows new_top = maximum(top_, largest);
    const rows fall = (top_ - new_top) * to_base_2_;
    // A large top does not bear the rounding of its offset. And where scores climb from tile to tile, trying the old
    // top would only waste time.
    const auto is_unsteady = [&](f32 old, f32 now, f32 by) {
      return now == lowest || math::abs(now * to_base_2_) > 256 || (old > lowest && by < -4);
    };
    is_steady_ = !any_in_wave(is_unsteady, top_, new_top, fall);
    top_ = new_top;
    return math::exp2(fall);
  }

  f32 scale_;
  f32 to_base_2_;
  rows top_ = filled(rows{}, lowest);
  parts totals_{};
  bool is_steady_ = false;
};

}  // namespace tile
