#pragma once

#include <filesystem>
#include <string>

#include "host_matrix.hpp"

namespace tile::profiler {

// As a float, so that it cannot overflow.
f64 element_count(const std::vector<i64>& shape);
// The rows and columns of a tensor whose last axis runs along a row.
position as_matrix(const std::vector<i64>& shape);

struct stored_tensor {
  const number_type* type;
  std::vector<i64> shape;
  u64 offset;  // in the file
};

bool has_tensor(const std::filesystem::path& file, const std::string& name);
stored_tensor tensor_in(const std::filesystem::path& file, const std::string& name);
host_matrix read_values(const std::filesystem::path& file, const stored_tensor& tensor);
host_matrix read_matrix(const std::filesystem::path& file, const std::string& name);

struct named_tensor {
  std::string name;
  std::vector<i64> shape;
  const host_matrix* values;
};

// Replaces the file only once the new one is complete.
void write_tensors(const std::filesystem::path& file, const std::vector<named_tensor>& tensors);

}  // namespace tile::profiler
