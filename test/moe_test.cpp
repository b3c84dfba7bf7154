// The sort by expert against a stable sort, and the whole mixture against f64.
#include <algorithm>
#include <numeric>

#include "guarded_matrix.hpp"

namespace tile::test {
namespace {

TILE_TARGET_SUITE(Moe);

// Ids from -1 to `experts`, and now and then the least or the largest integer.
auto any_id(std::mt19937& random, i64 experts) {
  return [&random, experts](i64 /*token*/, i64 /*choice*/) -> f64 {
    if (random() % 32 == 0) return random() % 2 == 0 ? -0x1p31 : 0x1p31 - 1;
    return static_cast<f64>(random() % (experts + 2)) - 1;
  };
}

struct sorted_choices {
  std::vector<i32> counts, tokens, positions;
};

template <class Device> sorted_choices sorted_on(const Device& gpu, const guarded_matrix<i32>& ids, i64 experts) {
  const i64 choices = ids.view().rows * ids.view().cols;
  // The second row of each is a guard.
  guarded_matrix<i32> counts(gpu, 2, experts, {0, 1});
  guarded_matrix<i32> tokens(gpu, 2, choices, {0, 1});
  guarded_matrix<i32> positions(gpu, 2, choices, {0, 1});
  launch(gpu, expert_sort{ids.view(), experts, counts.view().data, tokens.view().data, positions.view().data});
  const auto first_row = [&](guarded_matrix<i32>& found) {
    found.download(gpu);
    const auto middle = found.stored().end() - found.view().cols;
    EXPECT_EQ(std::count(middle, found.stored().end(), poison<i32>()), found.view().cols);
    return std::vector(found.stored().begin() + 1, middle);
  };
  return {first_row(counts), first_row(tokens), first_row(positions)};
}

TYPED_TEST(Moe, SortDropsInvalidIds) {
  const device_for<TypeParam> gpu;
  const i32 chosen[3][2] = {{0, -1}, {3, 1}, {-1, 4}};
  const sorted_choices found = sorted_on(gpu, {gpu, 3, 2, {}, [&](i64 row, i64 col) { return chosen[row][col]; }}, 4);
  EXPECT_EQ(found.counts, (std::vector{1, 1, 0, 1}));
  EXPECT_EQ(found.tokens, (std::vector{0, 1, 1, -1, -1, -1}));
  EXPECT_EQ(found.positions, (std::vector{0, -1, 2, 1, -1, -1}));
}

TYPED_TEST(Moe, SortIsStable) {
  const device_for<TypeParam> gpu;
  std::mt19937 random(1);
  const struct {
    i64 tokens, k, experts;
    placement place;
  } cases[] = {{0, 2, 2, {}},    {5, 0, 1, {}},        {7, 3, 0, {}},        {1024, 8, 3, {}},
               {8193, 1, 2, {}}, {2501, 7, 4, {0, 1}}, {1700, 6, 2, {3, 0}}, {40, 2, 17, {2, 4}}};
  for (const auto& c : cases) {
    SCOPED_TRACE(testing::Message() << c.tokens << " x " << c.k << " of " << c.experts);
    const guarded_matrix<i32> ids(gpu, c.tokens, c.k, c.place, any_id(random, c.experts));
    sorted_choices right{std::vector<i32>(c.experts), {}, std::vector<i32>(c.tokens * c.k, -1)};
    for (i64 expert = 0; expert < c.experts; ++expert)
      for (i64 choice = 0; choice < c.tokens * c.k; ++choice) {
        if (ids(choice / c.k, choice % c.k) != expert) continue;
        ++right.counts[expert];
        right.positions[choice] = std::ssize(right.tokens);
        right.tokens.push_back(choice / c.k);
      }
    right.tokens.resize(c.tokens * c.k, -1);
    const sorted_choices found = sorted_on(gpu, ids, c.experts);
    EXPECT_EQ(found.counts, right.counts);
    EXPECT_EQ(found.tokens, right.tokens);
    EXPECT_EQ(found.positions, right.positions);
  }
}

struct moe_case {
  i64 tokens, experts, k, width, hidden, out_width;
  placement place{};

  friend std::ostream& operator<<(std::ostream& out, const moe_case& c) {
    return out << c.tokens << " tokens, " << c.k << " of " << c.experts << ", widths " << c.width << ", " << c.hidden
               << ", " << c.out_width << ", gap " << c.place.gap << ", offset " << c.place.offset;
  }
};

std::vector<moe_case> moe_cases(u32 seed, int count) {
  std::mt19937 random(seed);
  std::vector<moe_case> cases{{0, 2, 1, 8, 8, 8},     {3, 2, 1, 0, 8, 8},         {3, 2, 2, 8, 0, 8},
                              {3, 2, 1, 8, 8, 0},     {1, 1, 1, 1, 1, 1, {1, 1}}, {300, 2, 2, 64, 136, 128},
                              {9, 43, 2, 16, 72, 136}};
  for (const gemm_case& c : random_cases(count, 150, seed)) {
    const i64 experts = 1 + random() % 6;
    const i64 width = c.offset == 0 ? round_up<i64>(c.k, 8) : c.k;
    cases.push_back(
        {c.m, experts, 1 + static_cast<i64>(random() % lesser<i64>(experts, 3)), width, c.n, width, {c.gap, c.offset}});
  }
  return cases;
}

// Random tokens and weights. Gate and up are the halves of one tensor, as checkpoints often have them.
template <class T> class mixture {
 public:
  template <class Device>
  mixture(const Device& gpu, const moe_case& c, std::mt19937& random)
      : c_(c),
        x_(gpu, c.tokens, c.width, c.place, uniform(random, -1, 1)),
        gate_up_(gpu, 2 * c.experts * c.hidden, c.width, c.place, uniform(random, -0.25, 0.25)),
        down_(gpu, c.experts * c.out_width, c.hidden, c.place, uniform(random, -0.25, 0.25)) {}

  template <class Operator> Operator into(const guarded_matrix<T>& y) const {
    const auto part = [&](const matrix<T>& all, i64 first, i64 rows, i64 parts) {
      return tensor_of(all.data + first * all.stride, {c_.experts, rows, all.cols},
                       {parts * rows * all.stride, all.stride, 1});
    };
    return {x_.view(), part(gate_up_.view(), 0, c_.hidden, 2), part(gate_up_.view(), c_.hidden, c_.hidden, 2),
            part(down_.view(), 0, c_.out_width, 1), y.view()};
  }

  // The hidden values and each expert's result are rounded to T on the way, which the slack allows for.
  template <class Ids, class Weights> void expect(const guarded_matrix<T>& y, Ids& ids, Weights& weights) const {
    std::vector<f64> right(c_.tokens * c_.out_width);
    std::vector<f64> hidden(c_.hidden);
    for (i64 choice = 0; choice < c_.tokens * c_.k; ++choice) {
      const i64 token = choice / c_.k;
      const auto expert = static_cast<i64>(ids(token, choice % c_.k));
      if (expert < 0 || expert >= c_.experts) continue;
      const auto product = [&](i64 row) {
        return sum_of(c_.width, [&](i64 i) { return x_(token, i) * gate_up_(row, i); });
      };
      for (i64 h = 0; h < c_.hidden; ++h) {
        const f64 gate = product(2 * expert * c_.hidden + h);
        hidden[h] = gate / (1 + std::exp(-gate)) * product((2 * expert + 1) * c_.hidden + h);
      }
      for (i64 col = 0; col < c_.out_width; ++col)
        right[token * c_.out_width + col] += weights(token, choice % c_.k) * sum_of(c_.hidden, [&](i64 h) {
                                               return hidden[h] * down_(expert * c_.out_width + col, h);
                                             });
    }
    y.expect_near([&](i64 row, i64 col) { return right[row * c_.out_width + col]; }, 8 * rounding_of<T>);
  }

 private:
  moe_case c_;
  guarded_matrix<T> x_, gate_up_, down_;
};

// Dropped choices have a weight of NaN.
template <class Operator, class T, class Device> void expect_given_choices(const Device& gpu, const moe_case& c) {
  SCOPED_TRACE(testing::Message() << c);
  std::mt19937 random(c.tokens);
  const mixture<T> layer(gpu, c, random);
  const guarded_matrix<i32> ids(gpu, c.tokens, c.k, c.place, any_id(random, c.experts));
  const guarded_matrix<f32> weights(gpu, c.tokens, c.k, c.place, [&](i64 row, i64 col) {
    return ids(row, col) < 0 || ids(row, col) >= c.experts ? nan : uniform(random, -1, 1)(row, col);
  });
  const auto run = [&] {
    guarded_matrix<T> y(gpu, c.tokens, c.out_width, c.place);
    auto mix = layer.template into<Operator>(y);
    mix.ids = ids.view();
    mix.weights = weights.view();
    launch(gpu, mix);
    y.download(gpu);
    return y;
  };
  const guarded_matrix<T> y = run();
  layer.expect(y, ids, weights);
  EXPECT_TRUE(y.same_bits(run().stored())) << "two runs differ";
}

TYPED_TEST(Moe, GivenChoicesOfAnyWidthsAndTheSameBitsTwice) {
  const device_for<TypeParam> gpu;
  std::vector<moe_case> cases = moe_cases(1, 4);
  cases.insert(cases.end(), {{3, 0, 2, 8, 8, 8}, {3, 2, 0, 8, 8, 8}});
  for (const moe_case& c : cases) expect_given_choices<moe<bf16, bf16, large_pipeline>, bf16>(gpu, c);
}

TYPED_TEST(Moe, RoutesByLogits) {
  const device_for<TypeParam> gpu;
  std::mt19937 random(2);
  for (const moe_case& c : moe_cases(2, 6)) {
    SCOPED_TRACE(testing::Message() << c);
    const mixture<bf16> layer(gpu, c, random);
    const guarded_matrix<bf16> logits(gpu, c.tokens, c.experts, c.place, uniform(random, -2, 2));
    guarded_matrix<bf16> y(gpu, c.tokens, c.out_width, c.place);
    auto mix = layer.template into<moe<bf16, bf16>>(y);
    mix.logits = logits.view();
    mix.top_k = c.k;
    mix.renormalize = c.tokens % 2 == 0;
    const buffer<u8> memory(gpu, std::vector<u8>(workspace_size(gpu, mix), 0xff));
    launch(gpu, mix, default_pipeline{}, {memory.data(), memory.size()});
    y.download(gpu);

    guarded_matrix<i32> ids(gpu, c.tokens, c.k);
    guarded_matrix<f32> weights(gpu, c.tokens, c.k);
    launch(gpu, topk_softmax<bf16>{logits.view(), ids.view(), weights.view(), mix.renormalize});
    ids.download(gpu);
    weights.download(gpu);
    layer.expect(y, ids, weights);
  }
}

TYPED_TEST(Moe, BadArgumentsAreRefused) {
  const device_for<TypeParam> gpu;
  std::mt19937 random(3);
  const mixture<bf16> layer(gpu, {3, 4, 2, 8, 16, 8}, random);
  const guarded_matrix<bf16> y(gpu, 3, 8);
  const guarded_matrix<bf16> logits(gpu, 3, 4);
  const auto refuses = [&](const std::string& words, auto spoil) {
    auto mix = layer.template into<moe<bf16, bf16>>(y);
    mix.logits = logits.view();
    mix.top_k = 2;
    spoil(mix);
    expect_refusal(words, [&] { launch(gpu, mix); });
  };
  refuses("top_k is 5, not 1 to the 4 experts", [](auto& mix) { mix.top_k = 5; });
  refuses("logits is 3 x 3, not 3 x 4", [](auto& mix) { mix.logits.cols = 3; });
  refuses("either logits and top_k, or ids and weights", [](auto& mix) { mix.ids.cols = 2; });
  refuses("axis 1 of down has 16 elements, not 8", [](auto& mix) { mix.down = mix.up; });
  refuses("the same stride between experts", [](auto& mix) { mix.up.axes[0].step.offset = 128; });
  refuses("y is 2 x 8, not 3 x 8", [](auto& mix) { mix.y.rows = 2; });
}

}  // namespace
}  // namespace tile::test
