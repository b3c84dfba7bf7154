#pragma once

#include <tile/kernel/gemm.hpp>

#include "sweep/recipe.hpp"

namespace tile::profiler {

template <class In, class Out, order AOrder, order BOrder> struct gemm_recipe {
  using type = gemm<In, Out, AOrder, BOrder>;

  static type kernel(operands& make, const problem_size& size) {
    const auto a = make.input<In, AOrder>(size.m, size.k);
    const auto b = make.input<In, BOrder>(size.k, size.n);
    const auto c = make.input<Out>(size.beta == 0 ? 0 : size.m, size.n);
    return {a,
            b,
            make.output<Out>(size.m, size.n),
            static_cast<typename type::scalar>(size.alpha),
            static_cast<typename type::scalar>(size.beta),
            c};
  }
};

}  // namespace tile::profiler
