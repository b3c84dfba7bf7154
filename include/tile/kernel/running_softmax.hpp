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

  // The weights of scores * scale.
  TILE_FN auto add(const Scores& scores) {
    if (is_steady_) {
      const weighed tried = weigh(
          map([&](f32 score, f32 offset) { return arch::fma(score, to_base_2_, offset); }, scores, top_ * -to_base_2_));
      if (!any_in_wave([](f32 sum) { return !(sum <= 0x1p14F); }, tried.sums)) {
        totals_ = totals_ + tried.sums;
        return rescaled{tried.weights, filled(top_, 1.0F), false};
      }
    }
    const rows new_top = maximum(top_, row_max(scores));
    const rows fall = (top_ - new_top) * to_base_2_;
    // A large top does not bear the rounding of its offset. And where scores climb from tile to tile, trying
    // the old top would only waste time.
    const auto is_unsteady = [&](f32 old, f32 now, f32 by) {
      return now == lowest || math::abs(now * to_base_2_) > 256 || (old > lowest && by < -4);
    };
    is_steady_ = !any_in_wave(is_unsteady, top_, new_top, fall);
    top_ = new_top;
    const rows factors = math::exp2(fall);
    const weighed found = weigh((scores - top_) * to_base_2_);
    totals_ = totals_ * factors + found.sums;
    return rescaled{found.weights, factors};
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

  f32 scale_;
  f32 to_base_2_;
  rows top_ = filled(rows{}, lowest);
  parts totals_{};
  bool is_steady_ = false;
};

}  // namespace tile
