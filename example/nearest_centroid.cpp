#include "nearest_centroid.hpp"

#include <algorithm>

#include "verify.hpp"

using namespace example;

int main(int argc, char** argv) {
  return run(argc, argv, [](const device& gpu) {
    constexpr int count = 300;
    const sample<bf16> points(gpu, 250, 100);
    const sample<bf16> centroids(gpu, count, 100);
    const sample<i32> nearest(gpu, 250, 1);
    std::vector<f32> squares(count);
    for (int c = 0; c < count; ++c) squares[c] = centroids.dot(c, centroids, c) / 2;
    const buffer half_squares(gpu, squares);
    launch(gpu, nearest_centroid<128>{points.view(), centroids.view(), nearest.view(), half_squares.view(1, count)});
    return nearest.holds("nearest centroid", 0, [&](i64 i, i64 /*column*/) {
      std::vector<f64> distances(count);
      for (int c = 0; c < count; ++c)
        for (int k = 0; k < 100; ++k) distances[c] += std::pow(points(i, k) - centroids(c, k), 2);
      return std::ranges::min_element(distances) - distances.begin();
    });
  });
}
