#include "problem.hpp"

#include <fmt/format.h>

#include <cmath>

#include "../files.hpp"
#include "../report.hpp"
#include "../sweep/compile_cache.hpp"
#include "../sweep/device_operands.hpp"

namespace tile::profiler {
namespace {

using role = operator_tensor::role;

f64 bytes_of(const operator_tensor& tensor) {
  return tensor.use == role::unused ? 0 : element_count(tensor.shape) * tensor.type->bytes;
}

host_matrix from_file(const std::string& file, const operator_tensor& wanted) {
  const stored_tensor found = tensor_in(file, wanted.name);
  if (found.type != wanted.type || found.shape != wanted.shape)
    throw error(fmt::format("{}: '{}' is {} [{}], but must be {} [{}]", file, wanted.name, found.type->name,
                            fmt::join(found.shape, ", "), wanted.type->name, fmt::join(wanted.shape, ", ")));
  return read_values(file, found);
}

// With no subnormals, which gfx90a flushes.
host_matrix random_values(const operator_tensor& wanted, u64 seed) {
  const auto [rows, cols] = as_matrix(wanted.shape);
  const host_matrix unit = random_matrix(*wanted.type, rows, cols, row_major, seed);
  return matrix_of(*wanted.type, rows, cols, row_major, [&](i64 row, i64 col) {
    const f64 value = wanted.range * unit.at(row, col);
    return std::abs(value) < wanted.type->smallest ? 0 : value;
  });
}

host_matrix values_of(const operator_options& options, const operator_tensor& tensor, u64 seed) {
  if (tensor.use == role::unused) return {tensor.type};
  if (tensor.use == role::output) return {tensor.type, as_matrix(tensor.shape).row, as_matrix(tensor.shape).col};
  return options.reads_file() ? from_file(options.input_file, tensor) : random_values(tensor, seed);
}

auto* compiled(const operator_options& options, const device_facts& device, const std::string& kernel) {
  const std::filesystem::path folder = cache_folder(options.cache) / "compiled";
  std::filesystem::create_directories(folder);
  compile_cache cache(library_toolchain(device), "#include <operators/kernels.hpp>\n", folder);
  return entry_of<operator_call&>(cache.compile_or_throw(fmt::format(
      "using namespace tile;\n{}(profiler::operator_call& call) {{ profiler::answer(call, profiler::{}(call)); }}\n",
      exported_entry, kernel)));
}

void save_outputs(const std::string& file, const operator_problem& problem, const host_operands& data) {
  std::vector<named_tensor> outputs;
  for (std::size_t i = 0; i < data.size(); ++i)
    if (problem.tensors[i].use == role::output)
      outputs.push_back({problem.tensors[i].name, problem.tensors[i].shape, &data[i]});
  write_tensors(file, outputs);
}

const number_type& checked(const number_type* type, const std::string& tensor,
                           std::initializer_list<std::string_view> allowed) {
  if (std::ranges::count(allowed, type->name) == 0)
    throw error(fmt::format("{} is {}, but must be one of {}", tensor, type->name, fmt::join(allowed, ", ")));
  return *type;
}

}  // namespace

const number_type& type_in_file(const operator_options& options, const std::string& tensor,
                                std::initializer_list<std::string_view> allowed) {
  return checked(tensor_in(options.input_file, tensor).type, tensor, allowed);
}

const number_type& input_type(const operator_options& options, const std::string& tensor,
                              std::initializer_list<std::string_view> allowed) {
  if (!options.reads_file())
    return checked(&number_type_named(options.dtype.empty() ? "f16" : options.dtype), tensor, allowed);
  const number_type& type = type_in_file(options, tensor, allowed);
  if (!options.dtype.empty() && type.name != options.dtype)
    throw error(options.input_file, ": ", tensor, " is ", type.name, ", but --dtype is ", options.dtype);
  return type;
}

std::vector<i64> shape_in_file(const operator_options& options, const std::string& tensor,
                               std::initializer_list<std::string_view> axes) {
  std::vector<i64> shape = tensor_in(options.input_file, tensor).shape;
  if (shape.size() != axes.size())
    throw error(fmt::format("{}: '{}' has the shape [{}], but needs the axes {}", options.input_file, tensor,
                            fmt::join(shape, ", "), fmt::join(axes, ", ")));
  return shape;
}

bool run_operator(const operator_options& options, const operator_problem& problem) {
  if (!options.output_file.empty()) check_writable(options.output_file);
  const device_facts facts = ask_device(options.device, false, false);
  f64 bytes = 0;
  for (const operator_tensor& tensor : problem.tensors) bytes += bytes_of(tensor);
  facts.check_memory(problem.shape, 3 * bytes, bytes);

  host_operands data;
  std::vector<operand> roles;
  for (const operator_tensor& tensor : problem.tensors) {
    const host_matrix& values = data.emplace_back(values_of(options, tensor, data.size()));
    roles.push_back({tensor.type->name, values.rows, values.cols, row_major, tensor.use == role::output});
  }
  const std::unique_ptr<executor> device = open_device(options.device);
  const device_operands on_device(*device, data, roles, options.iterations != 1);
  auto* const answer = compiled(options, facts, problem.kernel);

  operator_call call{device->runtime(), problem.sizes, on_device.memory(0)};
  answer(call);
  const std::shared_ptr<void> workspace = device->allocate(call.workspace_bytes);
  call.workspace = workspace.get();
  call.only_measures = false;
  const repeated_launch launch = [&](int number) {
    call.memory = on_device.memory(number);
    answer(call);
  };
  on_device.poison_outputs(data);
  const std::optional<f64> first_time = device->time_once(launch);
  on_device.download_outputs(data);

  const verdict judged = problem.judge(data);
  measurement result{problem.op, facts.name, problem.shape, "default", problem.flop, judged.verified, judged.error};
  result.bytes = bytes;
  if (judged.verified) {
    result.time_us = options.iterations == 1 ? first_time : device->time_in_turns({&launch, 1}, options.iterations)[0];
    if (!options.output_file.empty()) save_outputs(options.output_file, problem, data);
  }
  print(result, options.json);
  return judged.verified;
}

}  // namespace tile::profiler
