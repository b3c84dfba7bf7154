// A GEMM with an element-wise epilogue, which may have any number of other inputs and outputs.
#pragma once

#include <tile/core/bundle.hpp>
#include <tile/kernel/gemm.hpp>

namespace tile {

// Inputs of M x 1 and 1 x N. Others are matrices or views of M x N.
template <class T, order Order> struct per_row {
  matrix<T, Order> values;
};
template <class T, order Order> struct per_col {
  matrix<T, Order> values;
};
template <class T, order Order> per_row(matrix<T, Order>) -> per_row<T, Order>;
template <class T, order Order> per_col(matrix<T, Order>) -> per_col<T, Order>;

template <class... Inputs> constexpr bundle<Inputs...> inputs(const Inputs&... each) {
  return bundle<Inputs...>(each...);
}
template <class... Outputs> constexpr bundle<Outputs...> outputs(const Outputs&... each) {
  return bundle<Outputs...>(each...);
}

// What an epilogue returns if it has several outputs.
template <class... Values> constexpr bundle<Values...> results(Values... each) { return bundle<Values...>(each...); }

// Each output's element is epilogue(sum, inputs...), with a sum for each B operand. Narrow inputs arrive as f32 or i32,
// and results are rounded to their output's type. An output may be an input of M x N.
template <class Product, class Inputs, class Epilogue, class Outputs> struct fused_gemm {
  static constexpr bool can_split_k = true;
  static constexpr f32 epilogue_cost = Outputs::size + 2.5F * Inputs::size;

  Product operands;
  Inputs extra;
  Epilogue epilogue;
  Outputs written;

  constexpr const Product& feed() const { return operands; }

  TILE_FN void run(auto& block) const {
    extra.for_each([&](const auto& input, auto /*index*/) {
      if constexpr (requires { input.stride; }) block.prefetch(input);
    });
    auto sum = block.multiply();
    const auto fetch = [&](auto place) {
      return extra.apply([&](const auto&... each) { return inputs(read(place, each)...); });
    };
    block.finish(sum, fetch, [&](const auto& fetched, auto place, const auto&... sums) {
      fetched.apply([&](const auto&... tiles) { write(place, sums..., tiles...); });
    });
  }

  void check() const {
    extra.for_each([&](const auto& input, int index) { check_input("input " + std::to_string(index), input); });
    written.for_each(
        [&](const auto& output, int index) { check_result("output " + std::to_string(index), output, operands); });
  }

 private:
  template <class Place, class Source> TILE_FN static auto read(const Place& place, const Source& from) {
    return place.load(from);
  }
  template <class Place, class T, order Order>
  TILE_FN static auto read(const Place& place, const per_row<T, Order>& from) {
    return place.per_row(from.values);
  }
  template <class Place, class T, order Order>
  TILE_FN static auto read(const Place& place, const per_col<T, Order>& from) {
    return place.per_col(from.values);
  }

  // The epilogue is written out once for each output, and the compiler shares the work.
  template <class Place, class... Tiles> TILE_FN void write(const Place& place, const Tiles&... tiles) const {
    written.for_each([&]<class Output, class Index>(const Output& output, Index /*index*/) {
      const auto one = [&](typename Tiles::value_type... values) {
        const auto all = epilogue(number_cast<sum_type<typename Tiles::value_type>>(values)...);
        if constexpr (Outputs::size == 1)
          return all;
        else
          return item<Index::value>(all);
      };
      place.store(output, cast<typename Output::value_type>(map(one, tiles...)));
    });
  }

  template <class Source> void check_input(const std::string& name, const Source& input) const {
    check_result(name, input, operands);
  }
  template <class T, order Order> void check_input(const std::string& name, const per_row<T, Order>& input) const {
    check_size(name, input.values, operands.a.rows, 1);
  }
  template <class T, order Order> void check_input(const std::string& name, const per_col<T, Order>& input) const {
    check_size(name, input.values, 1, operands.right().rows);
  }
};

template <class Product, class Inputs, class Epilogue, class Outputs>
fused_gemm(Product, Inputs, Epilogue, Outputs) -> fused_gemm<Product, Inputs, Epilogue, Outputs>;

}  // namespace tile
