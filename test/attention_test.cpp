// Attention against a reference in f64, with NaNs in everything that must not be read.
#include <algorithm>
#include <numeric>

#include "gemm_check.hpp"

namespace tile::test {
namespace {

constexpr f32 nan = std::numeric_limits<f32>::quiet_NaN();

// batch x heads x tokens x size, kept with the heads inside the tokens, and with a gap after each row.
template <class T> struct host_tensor {
  i64 sizes[4];
  int gap = 0;
  std::vector<T> values = std::vector<T>(sizes[0] * sizes[1] * sizes[2] * (sizes[3] + gap), static_cast<T>(nan));

  T& operator()(i64 b, i64 h, i64 t, i64 d) {
    return values[((b * sizes[2] + t) * sizes[1] + h) * (sizes[3] + gap) + d];
  }

  tensor<T, 4> in(const buffer<T>& memory) const {
    const i64 row = sizes[3] + gap;
    return tensor_of(memory.data(), sizes, {sizes[2] * sizes[1] * row, row, sizes[1] * row, 1});
  }
};

enum class storage { padded, end_to_end, paged };

// By default, Hopper gives problems as small as these another sweep than large ones.
enum class way { full_size, by_default, decoding };

struct attention_case {
  std::vector<i32> queries, keys;
  i64 heads = 1, kv_heads = 1, size = 64, value_size = size;
  storage kept = storage::padded;  // padded takes the longest sequence's queries for all
  bool causal = false;
  i64 before = -1, after = -1;
  int gap = 0, page = 16, splits = 0;
  f32 amplitude = 1.5F;
  i64 spike = -1;  // a key whose scores are `gain` times as large
  f32 gain = 128;
};

// ALiBi under a soft cap, with a mask of its own.
struct capped_alibi {
  TILE_FN f32 operator()(f32 score, score_index at) const {
    if (at.key % 7 == at.sequence + 2 || at.key > 2 * at.query + 150) return -infinity;
    return 3 * math::tanh(score / 3) + 0.01F * static_cast<f32>((at.head + 1) * at.distance);
  }

  TILE_FN static interval keys(score_index /*first*/, interval queries) { return {0, 2 * queries.end + 149}; }
};

template <class Target, class Kernel, way Way> class attention_check {
  using T = typename Kernel::value_type;

 public:
  explicit attention_check(attention_case problem) : c_(std::move(problem)) {
    std::mt19937 random(c_.size + c_.keys[0]);
    const auto draw = [&] { return std::uniform_real_distribution<f32>(-c_.amplitude, c_.amplitude)(random); };
    std::iota(table_.begin(), table_.end(), 0);
    std::ranges::shuffle(table_, random);
    for_each_row([&](i64 s, i64 h, i64 t) {
      for (i64 d = 0; d < c_.size; ++d) query(q_, s, h, t, d) = static_cast<T>(draw());
      // The second row is masked as a whole, and the third is far below zero.
      for (i64 j = 0; j < most_keys_ && h == 0; ++j)
        query(bias_, s, 0, t, j) = t == 1 ? -infinity : t == 2 ? -0x1p33F : draw();
    });
    for (i64 s = 0; s < count_; ++s)
      for (i64 i = 0; i < c_.kv_heads * c_.keys[s]; ++i) {
        const f32 gain = i / c_.kv_heads == c_.spike ? c_.gain : 1;
        for (i64 d = 0; d < c_.size; ++d)
          key(k_, s, i % c_.kv_heads, i / c_.kv_heads, d) = static_cast<T>(gain * draw());
        for (i64 d = 0; d < c_.value_size; ++d)
          key(v_, s, i % c_.kv_heads, i / c_.kv_heads, d) = static_cast<T>(draw());
      }
  }

  void expect_same_bits(int runs) {
    const std::vector<T> first = o_.values;
    for (int i = 1; i < runs; ++i) {
      std::ranges::fill(o_.values, static_cast<T>(nan));
      run();
      ASSERT_TRUE(std::ranges::equal(o_.values, first, {}, &T::bits, &T::bits)) << "run " << i;
    }
  }

  void expect_right() {
    run();
    host_tensor<T> untouched = o_;
    for_each_row([&](i64 s, i64 h, i64 t) {
      expect_row(s, h, t);
      for (i64 d = 0; d < c_.value_size; ++d) query(untouched, s, h, t, d) = static_cast<T>(nan);
    });
    EXPECT_TRUE(std::ranges::all_of(untouched.values, [](T value) { return std::isnan(static_cast<f32>(value)); }));
  }

 private:
  static std::vector<i32> starts_of(const std::vector<i32>& lengths) {
    std::vector<i32> starts(lengths.size() + 1);
    std::partial_sum(lengths.begin(), lengths.end(), starts.begin() + 1);
    return starts;
  }

  bool is_packed() const { return c_.kept == storage::end_to_end; }
  i64 queries_of(i64 s) const { return is_packed() ? c_.queries[s] : most_queries_; }

  template <class Element> Element& query(host_tensor<Element>& from, i64 s, i64 h, i64 t, i64 d) const {
    return is_packed() ? from(0, h, q_starts_[s] + t, d) : from(s, h, t, d);
  }

  T& key(host_tensor<T>& from, i64 s, i64 h, i64 t, i64 d) const {
    if (c_.kept == storage::paged) return from(table_[s * pages_ + t / c_.page], h, t % c_.page, d);
    return is_packed() ? from(0, h, kv_starts_[s] + t, d) : from(s, h, t, d);
  }

  template <class Element> host_tensor<Element> like_q(i64 heads, i64 size, int gap) const {
    return {{is_packed() ? 1 : count_, heads, is_packed() ? q_starts_.back() : most_queries_, size}, gap};
  }

  host_tensor<T> like_k(i64 size) const {
    if (c_.kept == storage::paged) return {{count_ * pages_, c_.kv_heads, c_.page, size}, c_.gap};
    return {{is_packed() ? 1 : count_, c_.kv_heads, is_packed() ? kv_starts_.back() : most_keys_, size}, c_.gap};
  }

  template <class Visit> void for_each_row(Visit visit) {
    for (i64 s = 0; s < count_; ++s)
      for (i64 i = 0; i < c_.heads * queries_of(s) && !testing::Test::HasFatalFailure(); ++i)
        visit(s, i % c_.heads, i / c_.heads);
  }

  void run() {
    const device_for<Target> gpu;
    const buffer q(gpu, q_.values);
    const buffer k(gpu, k_.values);
    const buffer v(gpu, v_.values);
    const buffer o(gpu, o_.values);
    const buffer lse(gpu, lse_.values);
    const buffer bias(gpu, bias_.values);
    const buffer q_starts(gpu, q_starts_);
    const buffer kv_starts(gpu, kv_starts_);
    const buffer lengths(gpu, c_.keys);
    const buffer table(gpu, table_);
    Kernel kernel{.q = q_.in(q),
                  .k = k_.in(k),
                  .v = v_.in(v),
                  .o = o_.in(o),
                  .lse = lse_.in(lse).template merge<2>(),
                  .causal = c_.causal,
                  .keys_before = c_.before,
                  .keys_after = c_.after,
                  .q_starts = is_packed() ? q_starts.data() : nullptr,
                  .kv_starts = is_packed() ? kv_starts.data() : nullptr,
                  .kv_lengths = is_packed() ? nullptr : lengths.data(),
                  .sequences = count_};
    if constexpr (Kernel::has_bias) kernel.bias = bias_.in(bias);
    if constexpr (Way == way::decoding)
      launch(gpu,
             decode<Kernel>{kernel, c_.kept == storage::paged ? table.view(count_, pages_) : matrix<i32>{}, c_.splits});
    else if constexpr (Way == way::by_default)
      launch(gpu, kernel);
    else
      launch<decltype(default_sweep_for<Target, Kernel>())>(gpu, kernel);
    o_.values = o.download(gpu);
    lse_.values = lse.download(gpu);
  }

  f64 score(i64 s, i64 h, i64 t, i64 j) {
    const i64 distance = j - (t + c_.keys[s] - queries_of(s));
    if ((c_.causal && distance > 0) || (c_.after >= 0 && distance > c_.after) ||
        (c_.before >= 0 && -distance > c_.before))
      return -infinity;
    f64 sum = 0;
    for (i64 d = 0; d < c_.size; ++d)
      sum += number_cast<f64>(query(q_, s, h, t, d)) * number_cast<f64>(key(k_, s, h / (c_.heads / c_.kv_heads), j, d));
    sum /= std::sqrt(c_.size);
    if constexpr (Kernel::has_bias) sum = static_cast<f32>(sum + query(bias_, s, 0, t, j));
    if constexpr (Kernel::modifies) sum = capped_alibi{}(sum, {i32(s), i32(h), i32(t), i32(j), i32(distance)});
    return sum;
  }

  void expect_row(i64 s, i64 h, i64 t) {
    SCOPED_TRACE(testing::Message() << "size " << c_.size << ", sequence " << s << ", head " << h << ", query " << t);
    std::vector<f64> weights(c_.keys[s]);
    f64 top = -1e300;
    for (i64 j = 0; j < c_.keys[s]; ++j) top = std::max(top, weights[j] = score(s, h, t, j));
    f64 total = 0;
    for (f64& weight : weights) total += weight = std::exp(weight - top);
    for (i64 d = 0; d < c_.value_size; ++d) {
      f64 sum = 0;
      for (i64 j = 0; j < c_.keys[s]; ++j)
        sum += weights[j] * number_cast<f64>(key(v_, s, h / (c_.heads / c_.kv_heads), j, d));
      ASSERT_NEAR(static_cast<f32>(query(o_, s, h, t, d)), total == 0 ? 0 : sum / total,
                  total == 0         ? 0
                  : (one_of<T, f16>) ? 2e-3
                                     : 1.2e-2);
    }
    const f32 found = query(lse_, s, h, t, 0);
    if (total == 0)
      ASSERT_EQ(found, -infinity);
    else
      ASSERT_NEAR(found, top + std::log(total), 2e-5 * (1 + std::abs(top)));
  }

  attention_case c_;
  i64 count_ = std::ssize(c_.keys);
  i64 most_queries_ = std::ranges::max(c_.queries);
  i64 most_keys_ = std::ranges::max(c_.keys);
  i64 pages_ = ceil_div<i64>(most_keys_, c_.page);
  std::vector<i32> q_starts_ = starts_of(c_.queries);
  std::vector<i32> kv_starts_ = starts_of(c_.keys);
  std::vector<i32> table_ = std::vector<i32>(count_ * pages_);
  host_tensor<T> q_ = like_q<T>(c_.heads, c_.size, c_.gap);
  host_tensor<T> k_ = like_k(c_.size);
  host_tensor<T> v_ = like_k(c_.value_size);
  host_tensor<T> o_ = like_q<T>(c_.heads, c_.value_size, c_.gap);
  host_tensor<f32> lse_ = like_q<f32>(c_.heads, 1, 0);
  host_tensor<f32> bias_ = like_q<f32>(1, most_keys_, 0);
};

template <class Target, class Kernel, way Way = way::full_size>
void expect_right(const attention_case& problem, int runs = 1) {
  attention_check<Target, Kernel, Way> check(problem);
  check.expect_right();
  check.expect_same_bits(runs);
}

TILE_TARGET_SUITE(Attention);

TYPED_TEST(Attention, AnyLengthsHeadSizesAndMasks) {
  std::mt19937 random(7);
  const auto below = [&](int limit) { return static_cast<i32>(random() % limit); };
  for (const i64 size : {16, 20, 40, 64, 96, 128})
    expect_right<TypeParam, attention<bf16, 128>>({.queries = {1 + below(140), below(40)},
                                                   .keys = {below(40), 1 + below(300)},
                                                   .heads = 2,
                                                   .kv_heads = 1 + below(2),
                                                   .size = size,
                                                   .value_size = size == 96 ? 72 : size,
                                                   .kept = size % 32 == 0 ? storage::padded : storage::end_to_end,
                                                   .causal = size % 3 == 1,
                                                   .before = size < 50 ? below(200) : -1,
                                                   .after = size == 20 ? 5 : -1,
                                                   .gap = size == 16 ? 3 : 8});
}

TYPED_TEST(Attention, EmptySequencesGiveZeroAndMinusInfinity) {
  attention_case problem{.queries = {1, 2, 1}, .keys = {0, 2, 0}, .kept = storage::end_to_end, .splits = 4};
  expect_right<TypeParam, attention<bf16, 128>>(problem);
  expect_right<TypeParam, attention<bf16, 128>, way::decoding>(problem);
}

TYPED_TEST(Attention, UnusedCacheSlotsReachNoResult) {
  const attention_case problem{.queries = {1, 1}, .keys = {1, 3}};
  expect_right<TypeParam, attention<bf16, 128>, way::by_default>(problem);
  expect_right<TypeParam, attention<bf16, 128>>(problem);
  expect_right<TypeParam, attention<bf16, 128>, way::decoding>(problem);
}

TYPED_TEST(Attention, BiasMasksRowsAndLambdaChangesScores) {
  expect_right<TypeParam, attention<f16, 64, unchanged_scores, f32>>(
      {.queries = {4, 70}, .keys = {4, 131}, .heads = 2});
  const attention_case problem{
      .queries = {140, 3}, .keys = {520, 77}, .heads = 2, .size = 32, .kept = storage::end_to_end, .splits = 2};
  expect_right<TypeParam, attention<f16, 32, capped_alibi>>(problem);
  expect_right<TypeParam, attention<f16, 32, capped_alibi>, way::decoding>(problem);
  expect_right<TypeParam, attention<f16, 32, capped_alibi>>(
      {.queries = {200}, .keys = {330}, .size = 16, .causal = true, .before = 70});
}

// On a GPU, the last sizes take from one to four rounds of its persistent blocks.
TYPED_TEST(Attention, EveryStripeIsDealtOnce) {
  for (const i64 heads : {1, 3, 70, 135, 230}) {
    if (heads > 3 && !TypeParam::name.starts_with("sm_")) break;
    expect_right<TypeParam, attention<bf16, 128>, way::by_default>(
        {.queries = {200}, .keys = {200}, .heads = heads, .size = 8, .causal = true});
  }
}

TYPED_TEST(Attention, DecodesFromPagesWithSplitKeys) {
  for (const auto& [page, splits, size] : {std::tuple{16, 0, 128}, {1, 11, 40}, {48, 1, 20}})
    expect_right<TypeParam, attention<bf16, 128>, way::decoding>({.queries = {page == 1 ? 25 : 2},
                                                                  .keys = {600, 17},
                                                                  .heads = 6,
                                                                  .kv_heads = 2,
                                                                  .size = size,
                                                                  .kept = storage::paged,
                                                                  .causal = true,
                                                                  .before = page == 1 ? 400 : -1,
                                                                  .page = page,
                                                                  .splits = splits});
}

// The spike overflows the exponentials of some rows, and only the range of f16 for others.
TYPED_TEST(Attention, ALateScoreMayDwarfAllBefore) {
  expect_right<TypeParam, attention<f16, 64>>({.queries = {70}, .keys = {400}, .spike = 270});
  expect_right<TypeParam, attention<bf16, 128>>({.queries = {70}, .keys = {400}, .spike = 270});
  expect_right<TypeParam, attention<bf16, 128>>({.queries = {70}, .keys = {400}, .spike = 70, .gain = 0x1p40F});
}

TYPED_TEST(Attention, RunsGiveTheSameBits) {
  // Simulated runs are all alike, and are checked for races instead.
  const bool is_simulated = !TypeParam::name.starts_with("sm_");
  const auto expect_steady = [&]<int Width>(i64 size) {
    const i32 length = is_simulated ? 130 : 256;
    expect_right<TypeParam, attention<f16, Width>>(
        {.queries = {length}, .keys = {length}, .heads = is_simulated ? 1 : 2, .size = size, .amplitude = 1},
        is_simulated ? 1 : 200);
  };
  expect_steady.template operator()<64>(32);
  expect_steady.template operator()<64>(64);
  expect_steady.template operator()<256>(128);
  expect_steady.template operator()<256>(256);
}

// Pages of one token. Q is zero, and the two pages that are used hold ones and threes.
template <class Target>
void expect_mean_of_two_pages(const device_for<Target>& gpu, bf16* pool, i64 pages, i64 heads,
                              const std::vector<i32>& used) {
  const i64 token = heads * 64;
  for (int i = 0; i < 2; ++i)
    gpu.copy(pool + used[i] * token, std::vector<bf16>(token, bf16(1 + 2 * i)).data(), token * sizeof(bf16));
  const buffer q(gpu, std::vector<bf16>(token));
  const buffer o(gpu, std::vector<bf16>(token, bf16(nan)));
  const buffer table(gpu, used);
  const auto cache = tensor_of(pool, {pages, heads, 1, 64});
  const attention<bf16, 128> problem{tensor_of(q.data(), {1, heads, 1, 64}), cache, cache,
                                     tensor_of(o.data(), {1, heads, 1, 64})};
  launch(gpu, decode<attention<bf16, 128>>{problem, table.view(1, 2)});
  for (const bf16 value : o.download(gpu)) ASSERT_EQ(static_cast<f32>(value), 2);
}

// On a CPU, only the pages that are touched take memory.
TYPED_TEST(Attention, PagesMayLieGigabytesApart) {
  const device_for<TypeParam> gpu;
  constexpr i64 pages = 8'401'239;
  const buffer<bf16> pool(gpu, pages * 8 * 64);
  expect_mean_of_two_pages<TypeParam>(gpu, pool.data(), pages, 8, {16'435, pages - 1});
  // A small pool, with a carry into the address's upper word in its middle.
  const u64 start = reinterpret_cast<u64>(pool.data());
  const u64 before_carry = (round_up<u64>(start + (1 << 20), u64{1} << 32) - start) / sizeof(bf16);
  expect_mean_of_two_pages<TypeParam>(gpu, pool.data() + before_carry - 512 * 64, 1024, 1, {0, 1023});
}

TYPED_TEST(Attention, RefusalsNameTheCause) {
  using kernel = attention<bf16, 128>;
  const device_for<TypeParam> gpu;
  const buffer memory(gpu, std::vector<bf16>(1 << 14));
  const auto heads = [&](i64 count, i64 tokens, i64 size) {
    return tensor_of(memory.data(), {1, count, tokens, size});
  };
  const auto refusal = [&](const kernel& problem) -> std::string {
    try {
      launch(gpu, problem);
    } catch (const error& refused) {
      return refused.what();
    }
    return "accepted";
  };
  const auto x = heads(4, 5, 32);
  EXPECT_EQ(refusal({x, heads(3, 5, 32), heads(3, 5, 32), x}), "q's 4 heads are not a multiple of k's 3");
  EXPECT_EQ(refusal({x, heads(4, 5, 16), x, x}), "axis 3 of k has 16 elements, not 32");
  EXPECT_EQ(refusal({x, x, heads(4, 6, 32), x}), "axis 2 of v has 6 elements, not 5");
  EXPECT_EQ(refusal({x, x, heads(4, 5, 160), heads(4, 5, 160)}),
            "the head size must be 1 to the kernel's width of 128, not 160");
  EXPECT_EQ(refusal({.q = x, .k = x, .v = x, .o = x, .scale = 0}), "the scale must be positive and finite");
}

}  // namespace
}  // namespace tile::test
