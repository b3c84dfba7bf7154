#pragma once

#include <tile/kernel/quantized_gemm.hpp>
#include <tile/op/microscale.hpp>
#include <tile/pipeline/steps.hpp>

namespace tile {
namespace detail {

// An operand as rows by K.
template <class In> struct mx_operand {
  matrix<const In> numbers;
  matrix<const e8m0> scales;
};

// Scales both operands into one matrix, in which B starts at a tile of its own.
template <class In> struct mx_widening {
  static constexpr int tile_rows = 32;

  mx_operand<In> a, b;
  matrix<bf16> both;

  constexpr i64 first_row_of_b() const { return both.rows - b.numbers.rows; }
  constexpr auto feed() const { return tiles<tile_rows, 256, 256, 0>{both.rows, both.cols}; }

  TILE_FN void run(auto& block) const {
    using tile = decltype(block.load(both));
    using target = typename tile::target_type;
    using numbers = register_tile<target, typename unpacked<In>::type, tile::layout>;
    const bool is_b = block.origin.row >= first_row_of_b();
    const mx_operand<In> from = is_b ? b : a;
    const position at{block.origin.row - (is_b ? first_row_of_b() : 0), block.origin.col};
    const auto stored =
        load<target, stored_slice<numbers, In>::layout>(window(from.numbers, {at.row, at.col / unpacked<In>::count}));
    block.store(both, microscaled(bit_cast<numbers>(stored), window(from.scales, at)));
  }
};

// The same product as a bf16 GEMM on copies in the workspace.
template <class In, class Out> struct widened_mx_gemm {
  mx_operand<In> a, b;
  matrix<Out> d;

  constexpr steps feed() const { return {}; }

  template <class Queue> void queue(Queue& queue) const {
    const i64 k = a.numbers.cols * unpacked<In>::count;
    const i64 stride = round_up<i64>(k, 64);  // rows start at cache lines
    const i64 rows = round_up<i64>(d.rows, mx_widening<In>::tile_rows) + d.cols;
    bf16* const data = queue.template scratch<bf16>(rows * stride);
    const mx_widening<In> widening{a, b, {data, rows, k, stride}};
    queue.launch(widening);
    queue.launch(
        gemm<bf16, Out>{{data, d.rows, k, stride}, {data + widening.first_row_of_b() * stride, k, d.cols, stride}, d});
  }
};

}  // namespace detail

// The Open Compute microscaling formats: a power of two for every 32 k. In is e4m3, e5m2 or packed<e2m1>.
// gfx950 has instructions for this. Other targets scale the operands in bf16.
template <class In, class Out = bf16> struct mx_gemm {
  static constexpr bool can_split_k = true;

  matrix<const In> a;
  matrix<const In, col_major> b;
  matrix<Out> d;
  matrix<const e8m0> a_scales;             // M x ceil(K / 32)
  matrix<const e8m0, col_major> b_scales;  // ceil(K / 32) x N

  constexpr auto feed() const { return product{a, b}.template with<slice_work::microscaling>(); }

  TILE_FN void run(auto& block) const {
    auto sum = block.accumulator();
    block.for_each_slice([&](const auto& a_slice, const auto& b_slice, i64 k) {
      mma(sum, a_slice, b_slice, window(a_scales, {block.origin().row, k}),
          window(transposed(b_scales), {block.origin().col, k}));
    });
    block.finish(sum, [&](const auto& piece, auto place) { place.store(d, cast<Out>(piece)); });
  }

  // In run(), each wave would scale its operands anew, which takes longer than the product.
  template <class Target>
    requires(!multiplies<Target, typename unpacked<In>::type, typename unpacked<In>::type, arch::scaled_flags>)
  detail::widened_mx_gemm<In, Out> stand_in() const {
    return {{a, a_scales}, {transposed(b), transposed(b_scales)}, d};
  }

  void check() const {
    check_result("d", d, feed());
    check_scales("a_scales", a_scales, a.rows, ceil_div<i64>(feed().k(), 32));
    check_scales("b_scales", b_scales, ceil_div<i64>(feed().k(), 32), b.cols);
  }
};

}  // namespace tile
