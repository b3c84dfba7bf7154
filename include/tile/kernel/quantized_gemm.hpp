// GEMMs on narrow numbers that come with scales. A is row-major and B column-major, and sums are kept in f32 or i32.
#pragma once

#include <tile/kernel/gemm.hpp>

namespace tile {

template <class T, order Order>
void check_scales(std::string_view name, const matrix<T, Order>& scales, i64 rows, i64 cols) {
  check_matrix(name, scales);
  if (scales.rows != rows || scales.cols != cols)
    throw error(name, " is ", scales.rows, " x ", scales.cols, ", but must be ", rows, " x ", cols);
}

// D = (A * B) scaled by row and by column. Either scale may be 1 x 1, for the whole tensor.
template <class A, class Out = bf16, class B = A> struct scaled_gemm {
  static constexpr bool can_split_k = true;

  matrix<const A> a;
  matrix<const B, col_major> b;
  matrix<Out> d;
  matrix<const f32> a_scales;  // M x 1
  matrix<const f32> b_scales;  // 1 x N

  constexpr auto feed() const { return product{a, b}; }

  TILE_FN void run(auto& block) const {
    auto sum = block.accumulator();
    block.for_each_slice([&](const auto& a_slice, const auto& b_slice) { mma(sum, a_slice, b_slice); });
    block.finish(sum, [&](const auto& piece, auto place) {
      const auto y = cast<f32>(piece) * place.per_row(a_scales);
      place.store(d, cast<Out>(b_scales.cols == 1 ? y * b_scales(0, 0) : y * place.per_col(b_scales)));
    });
  }

  void check() const {
    check_result("d", d, feed());
    check_scales("a_scales", a_scales, a_scales.rows == 1 ? 1 : a.rows, 1);
    check_scales("b_scales", b_scales, 1, b_scales.cols == 1 ? 1 : b.cols);
  }
};

namespace detail {

template <class Tile> struct both_scales {
  Tile of_rows, of_cols;
};

}  // namespace detail

// fp8 with a scale for every 1 x 128 of A and every 128 x 128 of B.
template <class A, class Out = bf16, class B = A> struct block_scaled_gemm {
  static_assert(!is_integer<A>, "Block scales need a sum of floats: use an fp8 type.");
  static constexpr bool can_split_k = true;
  static constexpr int side = 128;

  matrix<const A> a;
  matrix<const B, col_major> b;
  matrix<Out> d;
  matrix<const f32, col_major> a_scales;  // M x ceil(K / 128)
  matrix<const f32, col_major> b_scales;  // ceil(K / 128) x ceil(N / 128)

  constexpr auto feed() const { return product{a, b}.template with<slice_work::scales_sums>(); }

  TILE_FN void run(auto& block) const {
    auto sum = block.accumulator();
    const auto rows = block.sum_place().template reader<1, 0>(a_scales);
    const auto cols = block.sum_place().template reader<0, side>(b_scales);
    const auto fetch = [&](i64 k) {
      const u32 group = lesser<u32>(static_cast<u64>(k) / side, a_scales.cols - 1);
      return detail::both_scales<decltype(rows.read(0, 0))>{rows.read(0, group), cols.read(group, 0)};
    };
    block.for_each_slice(fetch, [&](const auto& a_slice, const auto& b_slice, const auto& scales) {
      mma(sum, a_slice, b_slice, scales.of_rows, scales.of_cols);
    });
    block.finish(sum, [&](const auto& piece, auto place) { place.store(d, cast<Out>(piece)); });
  }

  void check() const {
    check_result("d", d, feed());
    check_scales("a_scales", a_scales, a.rows, ceil_div<i64>(a.cols, side));
    check_scales("b_scales", b_scales, ceil_div<i64>(a.cols, side), ceil_div<i64>(b.cols, side));
  }
};

// 16-bit activations times signed 4-bit weights. Each weight is multiplied by its group's scale and rounded to In.
template <class In, class Out = In, int Group = 128> struct int4_gemm {
  static_assert(is_power_of_two(Group) && Group >= 32, "Make the group a power of two, 32 or more.");
  static constexpr bool can_split_k = true;

  matrix<const In> a;
  matrix<const packed<i4>, col_major> b;  // K / 2 x N
  matrix<Out> d;
  matrix<const In, col_major> b_scales;  // ceil(K / Group) x N

  constexpr auto feed() const { return product{a, b}; }

  TILE_FN void run(auto& block) const {
    auto sum = block.accumulator();
    block.for_each_slice([&]<class Weights>(const auto& a_slice, const Weights& b_slice, i64 k) {
      const auto scales = load_broadcast<typename Weights::target_type, Weights::layout, coord{1, Group}>(
          transposed(b_scales), {block.origin().col, k});
      mma(sum, a_slice, cast<In>(b_slice) * scales);
    });
    block.finish(sum, [&](const auto& piece, auto place) { place.store(d, cast<Out>(piece)); });
  }

  void check() const {
    check_result("d", d, feed());
    check_scales("b_scales", b_scales, ceil_div<i64>(a.cols, Group), b.cols);
  }
};

}  // namespace tile
