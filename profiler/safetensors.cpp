// A safetensors file is the length of its header in 8 bytes, the header in JSON, and then the tensors' bytes.
#include "safetensors.hpp"

#include <algorithm>
#include <cstring>
#include <fstream>
#include <nlohmann/json.hpp>
#include <tile/core/error.hpp>

#include "files.hpp"

namespace tile::profiler {

host_matrix read_matrix(const std::filesystem::path& file, const std::string& name) try {
  const auto refusal = [&](const auto&... cause) { return error(file.string(), ": ", cause...); };
  std::ifstream in(file, std::ios::binary);
  if (!in) throw refusal(std::strerror(errno));
  const u64 file_bytes = std::filesystem::file_size(file);
  u64 header_bytes = 0;
  if (!in.read(reinterpret_cast<char*>(&header_bytes), sizeof header_bytes) ||
      header_bytes > file_bytes - sizeof header_bytes)
    throw refusal("not a safetensors file, or cut off inside its header");
  std::string text(header_bytes, ' ');
  in.read(text.data(), std::ssize(text));
  const auto header = nlohmann::json::parse(text);
  if (!header.contains(name)) throw refusal("has no tensor named '", name, "'");

  const nlohmann::json& entry = header.at(name);
  const auto dtype = entry.at("dtype").get<std::string>();
  const auto shape = entry.at("shape").get<std::vector<i64>>();
  const auto [begin, end] = entry.at("data_offsets").get<std::pair<u64, u64>>();
  const auto type = std::ranges::find(number_types(), dtype, &number_type::safetensors_name);
  if (type == number_types().end()) throw refusal("'", name, "' has the unsupported type ", dtype);
  if (shape.size() != 2 || shape[0] < 0 || shape[1] < 0)
    throw refusal("'", name, "' has the shape ", entry.at("shape").dump(), ", but a matrix is needed");
  if (end > file_bytes - sizeof header_bytes - header_bytes) throw refusal("is cut off inside the tensor '", name, "'");
  if (begin > end ||
      static_cast<f64>(shape[0]) * static_cast<f64>(shape[1]) * type->bytes != static_cast<f64>(end - begin))
    throw refusal("the shape of '", name, "' does not match its data_offsets");

  host_matrix matrix{&*type, shape[0], shape[1]};
  in.seekg(static_cast<std::streamoff>(begin), std::ios::cur);
  if (!in.read(reinterpret_cast<char*>(matrix.bytes.data()), std::ssize(matrix.bytes)))
    throw refusal("cannot read '", name, "'");
  return matrix;
} catch (const nlohmann::json::exception& failure) {
  throw error(file.string(), ": its safetensors header is invalid: ", failure.what());
}

void write_matrix(const std::filesystem::path& file, const std::string& name, const host_matrix& matrix) {
  const nlohmann::json entry{{"dtype", matrix.type->safetensors_name},
                             {"shape", {matrix.rows, matrix.cols}},
                             {"data_offsets", {0, matrix.bytes.size()}}};
  std::string header = nlohmann::json{{name, entry}}.dump();
  header.resize(round_up<u64>(header.size(), 8), ' ');
  const u64 header_bytes = header.size();

  replace_file(file, {{reinterpret_cast<const char*>(&header_bytes), sizeof header_bytes},
                      header,
                      {reinterpret_cast<const char*>(matrix.bytes.data()), matrix.bytes.size()}});
}

}  // namespace tile::profiler
