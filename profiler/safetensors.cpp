// A safetensors file is the length of its header in 8 bytes, the header in JSON, and then the tensors' bytes.
#include "safetensors.hpp"

#include <algorithm>
#include <cstring>
#include <fstream>
#include <nlohmann/json.hpp>
#include <tile/core/error.hpp>

#include "files.hpp"

namespace tile::profiler {
namespace {

namespace fs = std::filesystem;

template <class... Cause> error refusal(const fs::path& file, const Cause&... cause) {
  return error(file.string(), ": ", cause...);
}

// Calls use(header, the offset of the tensors' bytes).
template <class Use> auto with_header(const fs::path& file, Use use) try {
  std::ifstream in(file, std::ios::binary);
  if (!in) throw refusal(file, std::strerror(errno));
  u64 header_bytes = 0;
  if (!in.read(reinterpret_cast<char*>(&header_bytes), sizeof header_bytes) ||
      header_bytes > fs::file_size(file) - sizeof header_bytes)
    throw refusal(file, "not a safetensors file, or cut off inside its header");
  std::string text(header_bytes, ' ');
  in.read(text.data(), std::ssize(text));
  return use(nlohmann::json::parse(text), sizeof header_bytes + header_bytes);
} catch (const nlohmann::json::exception& failure) {
  throw refusal(file, "its safetensors header is invalid: ", failure.what());
}

}  // namespace

f64 element_count(const std::vector<i64>& shape) {
  f64 count = 1;
  for (const i64 size : shape) count *= static_cast<f64>(size);
  return count;
}

position as_matrix(const std::vector<i64>& shape) {
  if (shape.empty()) return {1, 1};
  return {static_cast<i64>(lesser(element_count({shape.begin(), shape.end() - 1}), 0x1p62)), shape.back()};
}

bool has_tensor(const fs::path& file, const std::string& name) {
  return with_header(file, [&](const nlohmann::json& header, u64 /*start*/) { return header.contains(name); });
}

stored_tensor tensor_in(const fs::path& file, const std::string& name) {
  return with_header(file, [&](const nlohmann::json& header, u64 start) {
    if (!header.contains(name)) throw refusal(file, "has no tensor named '", name, "'");
    const nlohmann::json& entry = header.at(name);
    const auto dtype = entry.at("dtype").get<std::string>();
    const auto shape = entry.at("shape").get<std::vector<i64>>();
    const auto [begin, end] = entry.at("data_offsets").get<std::pair<u64, u64>>();
    const auto type = std::ranges::find(number_types(), dtype, &number_type::safetensors_name);
    if (type == number_types().end()) throw refusal(file, "'", name, "' has the unsupported type ", dtype);
    if (std::ranges::any_of(shape, [](i64 size) { return size < 0; }))
      throw refusal(file, "'", name, "' has the shape ", entry.at("shape").dump());
    if (end > fs::file_size(file) - start) throw refusal(file, "is cut off inside the tensor '", name, "'");
    if (begin > end || element_count(shape) * type->bytes != static_cast<f64>(end - begin))
      throw refusal(file, "the shape of '", name, "' does not match its data_offsets");
    return stored_tensor{&*type, shape, start + begin};
  });
}

host_matrix read_values(const fs::path& file, const stored_tensor& tensor) {
  host_matrix matrix{tensor.type, as_matrix(tensor.shape).row, as_matrix(tensor.shape).col};
  std::ifstream in(file, std::ios::binary);
  in.seekg(static_cast<std::streamoff>(tensor.offset));
  if (!in.read(reinterpret_cast<char*>(matrix.bytes.data()), std::ssize(matrix.bytes)))
    throw refusal(file, "cannot be read");
  return matrix;
}

host_matrix read_matrix(const fs::path& file, const std::string& name) {
  const stored_tensor tensor = tensor_in(file, name);
  if (tensor.shape.size() != 2)
    throw refusal(file, "'", name, "' has the shape ", nlohmann::json(tensor.shape).dump(), ", but a matrix is needed");
  return read_values(file, tensor);
}

void write_tensors(const fs::path& file, const std::vector<named_tensor>& tensors) {
  nlohmann::json entries;
  std::string bytes;
  for (const auto& [name, shape, values] : tensors) {
    entries[name] = {{"dtype", values->type->safetensors_name},
                     {"shape", shape},
                     {"data_offsets", {bytes.size(), bytes.size() + values->bytes.size()}}};
    bytes.append(values->bytes.begin(), values->bytes.end());
  }
  std::string header = entries.dump();
  header.resize(round_up<u64>(header.size(), 8), ' ');
  const u64 header_bytes = header.size();
  replace_file(file, {{reinterpret_cast<const char*>(&header_bytes), sizeof header_bytes}, header, bytes});
}

}  // namespace tile::profiler
