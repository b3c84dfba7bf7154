// Multiplies one set of fragments in every data layout, on values for which the result is exact.
#pragma once

#include <cmath>
#include <tile/wmma.hpp>

#include "any_number.hpp"
#include "one_wave.hpp"

namespace tile::test {

struct matrix_argument {
  u32* words;
  int stride;
  wmma::layout_t layout;
  wmma::bounds visible;
};

struct product_arguments {
  matrix_argument a, b, c;  // d replaces c
  bool narrow;              // c and d lie in memory in A's type
};

template <class Target, class A, class B, class C, int M, int N, int K, bool Bounded, bool MayNarrow>
struct multiply_fragments {
  product_arguments arguments;

  template <class Stored, class Fragment> TILE_DEVICE static void load(Fragment& to, matrix_argument from) {
    const auto* data = reinterpret_cast<const Stored*>(from.words);
    if constexpr (Bounded)
      wmma::load_matrix_sync(to, data, from.stride, from.layout, from.visible);
    else
      wmma::load_matrix_sync(to, data, from.stride, from.layout);
  }

  template <class Stored, class Fragment> TILE_DEVICE static void store(matrix_argument to, const Fragment& from) {
    auto* data = reinterpret_cast<Stored*>(to.words);
    if constexpr (Bounded)
      wmma::store_matrix_sync(data, from, to.stride, to.layout, to.visible);
    else
      wmma::store_matrix_sync(data, from, to.stride, to.layout);
  }

  TILE_DEVICE void operator()() const {
    using narrow = std::conditional_t<MayNarrow, A, C>;
    wmma::basic_fragment<Target, wmma::matrix_a, M, N, K, A> a;
    wmma::basic_fragment<Target, wmma::matrix_b, M, N, K, B> b;
    wmma::basic_fragment<Target, wmma::accumulator, M, N, K, C> c;
    load<typename decltype(a)::storage_element_type>(a, arguments.a);
    load<typename decltype(b)::storage_element_type>(b, arguments.b);
    if (MayNarrow && arguments.narrow)
      load<narrow>(c, arguments.c);
    else
      load<C>(c, arguments.c);
    wmma::mma_sync(c, a, b, c);
    if (MayNarrow && arguments.narrow)
      store<narrow>(arguments.c, c);
    else
      store<C>(arguments.c, c);
  }
};

// Random values inside `visible`, and NaN, or 5 in an integer type, everywhere else.
struct host_operand {
  any_number type;
  matrix_argument shape;
  std::vector<u32> words;

  host_operand(any_number number, coord size, coord cut, wmma::layout_t layout, std::mt19937& random) : type(number) {
    const int longest = greater(size.row, size.col);
    const int stride = cut == coord{} ? round_up(longest + 1, 32) : longest + (type.bits == 4 ? 2 : 1);
    shape = {nullptr, stride, layout, {size.row - cut.row, size.col - cut.col}};
    words = type.words_for(stride * longest);
    for (int i = 0; i < stride * longest; ++i) type.write(words.data(), i, type.is_integer ? 5 : NAN);
    for (int row = 0; row < shape.visible.rows; ++row)
      for (int col = 0; col < shape.visible.cols; ++col) set(row, col, type.draw(random));
  }

  int index(int row, int col) const {
    return shape.layout == wmma::mem_row_major ? row * shape.stride + col : col * shape.stride + row;
  }
  f64 operator()(int row, int col) const { return type.read(words.data(), index(row, col)); }
  void set(int row, int col, f64 value) { type.write(words.data(), index(row, col), value); }

  matrix_argument in(const buffer<u32>& memory) const {
    return {memory.data(), shape.stride, shape.layout, shape.visible};
  }
};

struct product_case {
  any_number a, b, output;
  mma_size size;
  mma_size cut;  // how much of each size is out of bounds
  bool narrow;
  void (*run)(const runtime&, product_arguments);
};

inline void expect_product(const runtime& gpu, const product_case& product) {
  const auto [m, n, k] = product.size;
  std::mt19937 random(m + n + k);
  for (int layouts = 0; layouts < 4; ++layouts) {
    const auto layout = [&](int bit) { return (layouts & bit) == 0 ? wmma::mem_row_major : wmma::mem_col_major; };
    const host_operand a(product.a, {m, k}, {product.cut.m, product.cut.k}, layout(1), random);
    const host_operand b(product.b, {k, n}, {product.cut.k, product.cut.n}, layout(2), random);
    host_operand d(product.output, {m, n}, {product.cut.m, product.cut.n}, layout(1), random);
    const buffer a_memory(gpu, a.words);
    const buffer b_memory(gpu, b.words);
    const buffer d_memory(gpu, d.words);
    product.run(gpu, {a.in(a_memory), b.in(b_memory), d.in(d_memory), product.narrow});

    for (int row = 0; row < d.shape.visible.rows; ++row) {
      for (int col = 0; col < d.shape.visible.cols; ++col) {
        f64 sum = d(row, col);
        for (int i = 0; i < a.shape.visible.cols; ++i) sum += a(row, i) * b(i, col);
        d.set(row, col, sum);
      }
    }
    ASSERT_TRUE(d_memory.download(gpu) == d.words)
        << product.a.name << " x " << product.b.name << " -> " << product.output.name << ", " << m << "x" << n << "x"
        << k << ", layouts " << layouts;
  }
}

// Rows that differ only in their output type share one kernel if MayNarrow is set in both.
template <class Target, class A, class B, class Output, class C, int M, int N, int K, bool Bounded = false,
          bool MayNarrow = !std::is_same_v<Output, C>>
void expect_fragments() {
  using kernel = multiply_fragments<Target, A, B, C, M, N, K, Bounded, MayNarrow>;
  expect_product(device_for<Target>(), {describe_number<wmma::number_of<A>>(),
                                        describe_number<wmma::number_of<B>>(),
                                        describe_number<wmma::number_of<Output>>(),
                                        {M, N, K},
                                        Bounded ? mma_size{3, 5, 7} : mma_size{},
                                        !std::is_same_v<Output, C>,
                                        &run_wave<Target, kernel, product_arguments>});
}

}  // namespace tile::test
