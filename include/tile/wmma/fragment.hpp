// A fragment is a register tile that one wave holds, with the interface of nvcuda::wmma and rocWMMA.
#pragma once

#include <arch/core/trace.hpp>
#include <tile/wmma/element.hpp>
#include <tile/wmma/target.hpp>
#include <tile/wmma/wave_product.hpp>

namespace tile::wmma {

struct matrix_a {};
struct matrix_b {};
struct accumulator {};

struct row_major {};
struct col_major {};

namespace detail {

// The product whose layouts a fragment has. An accumulator does not know its inputs, but only f64's lie differently.
template <class Target, class Use, int M, int N, int K, class Number> struct layout_source {
  using input =
      std::conditional_t<!one_of<Use, accumulator>, Number, std::conditional_t<one_of<Number, f64>, f64, f16>>;
  static constexpr bool exists = is_supported<Target, input, input, sum_type<input>, M, N, K>;

  static constexpr distribution layout() {
    using product = wave_product<Target, input, input, sum_type<input>, M, N, K>;
    if constexpr (!exists)
      return {};
    else if constexpr (one_of<Use, matrix_a>)
      return product::a_layout;
    else if constexpr (one_of<Use, matrix_b>)
      return product::b_layout;
    else
      return product::c_layout;
  }

  // With the registers in the order that the instruction takes them in, in which a load of several must write them.
  static constexpr distribution as_issued() {
    if constexpr (exists && one_of<Use, matrix_a>)
      return wave_product<Target, input, input, sum_type<input>, M, N, K>::a_as_issued;
    else
      return layout();
  }

  static constexpr int spacing() {
    if constexpr (exists && one_of<Use, accumulator> && bits_of<Number> == 16)
      return wave_product<Target, f16, f16, f16, M, N, K>::c_spacing;
    else
      return 1;
  }
};

// Stands in for an array where each value has a register to itself, so that the loop along K need not unpack them.
template <class T, int N> struct in_low_halves {
  T halves[N][2];

  TILE_FN T& operator[](int i) { return halves[i][0]; }
  TILE_FN const T& operator[](int i) const { return halves[i][0]; }
};

}  // namespace detail

// A fragment that its target cannot hold may be declared, so that kernels can guard their use of it, but not used.
template <class Target, class Use, int M, int N, int K, class T, class DataLayout = void> struct basic_fragment {
  static_assert(one_of<Use, matrix_a, matrix_b, accumulator>,
                "A fragment is a matrix_a, a matrix_b or an accumulator.");
  static_assert(one_of<DataLayout, row_major, col_major, void>, "The data layout is wmma::row_major or col_major.");

  using target_type = Target;
  using use = Use;
  using data_layout = DataLayout;
  using number_type = number_of<T>;
  using storage_element_type = typename detail::element<T>::stored;
  using element_type = std::conditional_t<bits_of<number_type> == 4, T, storage_element_type>;

  static constexpr bool is_supported = detail::layout_source<Target, Use, M, N, K, number_type>::exists;
  static constexpr distribution layout = detail::layout_source<Target, Use, M, N, K, number_type>::layout();
  static constexpr distribution layout_as_issued =
      detail::layout_source<Target, Use, M, N, K, number_type>::as_issued();
  using tile_type = register_tile<detail::in_any_block<Target>, number_type, layout>;

  static constexpr int num_elements = tile_type::size;
  static constexpr int num_storage_elements = bits_of<number_type> == 4 ? ceil_div(num_elements, 2) : num_elements;

  static constexpr int spacing = detail::layout_source<Target, Use, M, N, K, number_type>::spacing();
  using registers = vector<number_type, num_elements * spacing>;

  std::conditional_t<spacing == 1, storage_element_type[num_storage_elements],
                     detail::in_low_halves<storage_element_type, num_storage_elements>>
      x;

  static constexpr int size() { return num_elements; }
  static constexpr int height() { return one_of<Use, matrix_b> ? K : M; }
  static constexpr int width() { return one_of<Use, matrix_a> ? K : N; }

  // The row and column of this lane's element i. Several lanes or elements may have the same.
  TILE_FN static coord coord_of(int i) { return tile_type::coord_of(i); }

  TILE_FN element_type operator[](int i) const {
    if constexpr (bits_of<number_type> == 4)
      return x[i / 2][i % 2];
    else
      return x[i];
  }
  TILE_FN element_type& operator[](int i)
    requires(bits_of<number_type> != 4)
  {
    return x[i];
  }

  // The way to and from the operations on tiles.
  TILE_FN tile_type as_tile() const {
    static_cast<void>(enforce<is_supported, rules::has_fragment.id>{});
    return {accumulator_packing<spacing>::pack(registers::read(&x))};
  }
  TILE_FN void assign(const tile_type& tile) {
    static_cast<void>(enforce<is_supported, rules::has_fragment.id>{});
    accumulator_packing<spacing>::unpack(tile.values).write(&x);
  }
};

template <class Use, int M, int N, int K, class T, class DataLayout = void>
using fragment = basic_fragment<target, Use, M, N, K, T, DataLayout>;

template <class Fragment>
concept any_fragment = requires { typename Fragment::tile_type; };

// Whether the target being compiled has this product. In the host's pass it is true of every valid one.
template <class Input, class Output, class Accumulator, int M, int N, int K>
inline constexpr bool supports =
    mma_support_of<target, number_of<Input>, number_of<Output>, number_of<Accumulator>, M, N, K> != mma_support::none;

template <any_fragment Fragment, class Value> TILE_FN void fill_fragment(Fragment& to, const Value& value) {
  using number = typename Fragment::number_type;
  const auto filler = number_cast<number>(vector<number_of<Value>, 1>::read(&value)[0]);
  typename Fragment::tile_type tile{};
  TILE_UNROLL
  for (int i = 0; i < tile.size; ++i) tile.values.set(i, filler);
  to.assign(tile);
}

// d = a * b + c. With arch::clamp_flags an integer result saturates.
template <class Flags = arch::default_flags, class Target, int M, int N, int K, class A, class B, class C, class D,
          class ALayout, class BLayout, class CLayout, class DLayout>
TILE_FN void mma_sync(basic_fragment<Target, accumulator, M, N, K, D, DLayout>& d,
                      const basic_fragment<Target, matrix_a, M, N, K, A, ALayout>& a,
                      const basic_fragment<Target, matrix_b, M, N, K, B, BLayout>& b,
                      const basic_fragment<Target, accumulator, M, N, K, C, CLayout>& c, call_site site = {}) {
  TILE_TRACE(site);
  static_assert(one_of<Flags, arch::default_flags, arch::clamp_flags>, "Fragments take no flag but clamping.");
  if constexpr (!std::is_same_v<number_of<C>, number_of<D>>) {
    // nvcuda::wmma lets one of c and d be f16 and the other f32.
    basic_fragment<Target, accumulator, M, N, K, sum_type<number_of<C>>> sum;
    sum.assign(cast<sum_type<number_of<C>>>(c.as_tile()));
    mma_sync<Flags>(sum, a, b, sum);
    d.assign(cast<number_of<D>>(sum.as_tile()));
  } else if constexpr (!detail::is_supported<Target, number_of<A>, number_of<B>, number_of<C>, M, N, K, Flags>) {
    static_assert(sizeof(Target) == 0,
                  "Use types and flags that this target can multiply: see tile-profiler instructions.");
  } else if constexpr (!one_of<Target, detail::host_pass>) {
    using product = detail::wave_product<Target, number_of<A>, number_of<B>, number_of<C>, M, N, K, Flags>;
    product::multiply(a.as_tile(), b.as_tile(), product::registers::read(&c.x)).write(&d.x);
  }
}

// Less specialized, so it is chosen only if the fragments do not go together.
template <class Flags = arch::default_flags, class D, class A, class B, class C>
  requires any_fragment<D>
TILE_FN void mma_sync(D& /*d*/, const A& /*a*/, const B& /*b*/, const C& /*c*/, call_site /*site*/ = {}) {
  static_cast<void>(enforce<!any_fragment<D>, rules::fragments_match.id>{});
}

}  // namespace tile::wmma
