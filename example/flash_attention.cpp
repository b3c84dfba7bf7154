#include "flash_attention.hpp"

#include "verify.hpp"

using namespace example;

int main(int argc, char** argv) {
  return run(argc, argv, [](const device& gpu) {
    constexpr int heads = 2;
    constexpr int queries = 150;
    constexpr int keys = 300;
    constexpr int size = 128;
    const sample<f16> q(gpu, heads * queries, size, 2);
    const sample<f16> k(gpu, heads * keys, size, 2);
    const sample<f16> v(gpu, heads * keys, size);
    const sample<f16> o(gpu, heads * queries, size);
    launch(gpu, flash_attention<f16, size>{{{q.view().data, queries, size},
                                            {k.view().data, keys, size},
                                            {v.view().data, keys, size},
                                            {o.view().data, queries, size},
                                            true},
                                           heads});
    std::vector<f64> weights;
    return o.holds("flash attention", 1e-3, [&](i64 row, i64 col) {
      const i64 first = row / queries * keys;
      if (col == 0) {
        weights.resize(row % queries + keys - queries + 1);
        for (std::size_t j = 0; j < weights.size(); ++j)
          weights[j] = std::exp(q.dot(row, k, first + j) / std::sqrt(size));
      }
      f64 sum = 0;
      f64 total = 0;
      for (std::size_t j = 0; j < weights.size(); total += weights[j++]) sum += weights[j] * v(first + j, col);
      return sum / total;
    });
  });
}
