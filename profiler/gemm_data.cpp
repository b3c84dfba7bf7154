#include "gemm_data.hpp"

#include <cmath>
#include <random>

#include "parallel.hpp"
#include "reference.hpp"

namespace tile::profiler {
namespace {

// The lengths of a's rows or of b's columns.
std::vector<f64> norms(const host_matrix& matrix, bool of_rows) {
  std::vector<f64> result(of_rows ? matrix.rows : matrix.cols);
  parallel_for(std::ssize(result), [&](i64 line) {
    f64 sum = 0;
    for (i64 k = 0; k < (of_rows ? matrix.cols : matrix.rows); ++k) {
      const f64 value = of_rows ? matrix.at(line, k) : matrix.at(k, line);
      sum += value * value;
    }
    result[line] = std::sqrt(sum);
  });
  return result;
}

f64 rounded(const number_type& type, f64 value) {
  host_matrix storage{&type, 1, 1};
  storage.set(0, 0, value);
  return storage.at(0, 0);
}

}  // namespace

host_matrix random_matrix(const number_type& type, i64 rows, i64 cols, order storage, u64 seed) {
  host_matrix matrix{&type, rows, cols, storage};
  const int digits = type.bytes <= 2 ? 14 : 52;  // after the binary point
  constexpr i64 chunk = 1 << 16;
  parallel_for(ceil_div(rows * cols, chunk), [&](i64 part) {
    std::mt19937_64 random((seed << 48) + part);
    for (i64 i = part * chunk; i < lesser(rows * cols, (part + 1) * chunk); ++i)
      type.write(matrix.bytes.data(), i,
                 type.is_integer() ? static_cast<f64>(random() % 255) - 127
                                   : std::ldexp(random() >> (63 - digits), -digits) - 1);
  });
  return matrix;
}

host_matrix matrix_of(const number_type& type, i64 rows, i64 cols, order storage,
                      const std::function<f64(i64, i64)>& value) {
  host_matrix result{&type, rows, cols, storage};
  parallel_for(rows, [&](i64 row) {
    for (i64 col = 0; col < cols; ++col) result.set(row, col, value(row, col));
  });
  return result;
}

host_matrix with_order(host_matrix matrix, order storage) {
  if (matrix.storage == storage) return matrix;
  return matrix_of(*matrix.type, matrix.rows, matrix.cols, storage,
                   [&](i64 row, i64 col) { return matrix.at(row, col); });
}

std::vector<f64> host_reference(const gemm_arguments& problem) {
  std::vector<f64> product(problem.m * problem.n);
  with_reference(problem, product, [](const auto& reference) {
    parallel_for(reference.patches(), [&](i64 patch) { reference.compute(patch); });
  });
  return product;
}

std::vector<f64> exact_product(const executor& device, const host_matrix& a, const host_matrix& b) {
  const auto problem = [&](const void* a_data, const void* b_data) {
    return gemm_arguments{
        {a.type, a.type, a.storage, b.storage}, a.rows, b.cols, a.cols, 1, 0, a_data, b_data, nullptr, nullptr};
  };
  const auto upload = [&](const host_matrix& matrix) {
    std::shared_ptr<void> memory = device.allocate(matrix.bytes.size());
    device.copy(memory.get(), matrix.bytes.data(), matrix.bytes.size());
    return memory;
  };
  if (auto product = device.reference(problem(upload(a).get(), upload(b).get()))) return *std::move(product);
  return host_reference(problem(a.bytes.data(), b.bytes.data()));
}

void error_sums::add(const number_type& type, f64 found, f64 expected, f64 allowed) {
  if (std::isinf(found) && found == rounded(type, expected)) return;
  const f64 distance = std::abs(found - expected);
  within = within && std::isfinite(distance) && distance <= allowed;
  difference += distance * distance;
  reference += expected * expected;
}

verdict verdict_of(std::span<const error_sums> parts) {
  error_sums total;
  for (const error_sums& part : parts)
    total = {total.difference + part.difference, total.reference + part.reference, total.within && part.within};
  return {total.within, std::sqrt(total.reference == 0 ? total.difference : total.difference / total.reference)};
}

verdict judge(const gemm_data& data, const std::vector<f64>& product, const host_matrix& result) {
  const std::vector<f64> a_norms = norms(data.a, true);
  const std::vector<f64> b_norms = norms(data.b, false);
  // Roundings of the f32 sum add up like a random walk, on terms that the norms bound. Tensor cores also truncate,
  // which drifts one way.
  const auto k = static_cast<f64>(data.a.cols);
  const number_type& input = *data.a.type;
  const f64 rounding = input.is_integer() && result.type->is_integer() ? 0 : input.bytes == 8 ? 0x1p-53 : 0x1p-24;
  f64 walk = (std::sqrt(k) + 8) * 2 * rounding;
  f64 drift = (k / 8 + 4) * rounding;
  // Hopper keeps about 14 bits of each sum of 128 fp8 products.
  if (input.is_fp8()) {
    walk += 0x1p-12 * std::sqrt(128 / greater(k, 128.0));
    drift += 0x1p-10;
  }

  std::vector<error_sums> by_row(result.rows);
  parallel_for(result.rows, [&](i64 row) {
    error_sums total;
    for (i64 col = 0; col < result.cols; ++col) {
      const f64 scaled = data.alpha * product[row * result.cols + col];
      const f64 added = data.beta == 0 ? 0 : data.beta * data.c.at(row, col);
      const f64 expected = scaled + added;
      const f64 allowed = result.type->epsilon * (std::abs(expected) + result.type->smallest) +
                          drift * (std::abs(scaled) + std::abs(added)) +
                          walk * std::abs(data.alpha) * a_norms[row] * b_norms[col];
      total.add(*result.type, result.at(row, col), expected, allowed);
    }
    by_row[row] = total;
  });
  return verdict_of(by_row);
}

}  // namespace tile::profiler
