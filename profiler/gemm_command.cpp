#include "gemm_command.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <tile/core/error.hpp>

#include "gemm_data.hpp"
#include "gemm_registry.hpp"
#include "report.hpp"
#include "safetensors.hpp"
#include "suites.hpp"

namespace tile::profiler {
namespace {

gemm_kind kind_of(const gemm_options& options, const number_type& input, const std::string& usual_layout = "rc") {
  const std::string& layout = options.layout.empty() ? usual_layout : options.layout;
  const auto storage = [&](int operand) { return layout[operand] == 'r' ? row_major : col_major; };
  const std::string_view usual_output = input.is_integer() ? "i32" : input.is_fp8() ? "bf16" : input.name;
  const number_type& output = number_type_named(options.out_dtype.empty() ? usual_output : options.out_dtype);
  for (const f64 scale : {options.alpha, options.beta})
    if (output.is_integer() && (std::abs(scale) >= 0x1p31 || scale != std::trunc(scale)))
      throw error("--alpha and --beta must be 32-bit integers for an integer output");
  return {&input, &output, storage(0), storage(1)};
}

gemm_arguments arguments_of(const gemm_options& options, gemm_kind kind, gemm_size size) {
  return {kind, size.m, size.n, size.k, options.alpha, options.beta, nullptr, nullptr, nullptr, nullptr};
}

// The host holds the inputs, the result and an f64 reference, and in the emulator the device's copies too.
void check_memory(const gemm_arguments& problem) {
  const f64 m = problem.m;
  const f64 n = problem.n;
  const f64 inputs = (m + n) * static_cast<f64>(problem.k) * problem.kind.input->bytes;
  const f64 needed = 2 * inputs + m * n * (sizeof(f64) + 4 * problem.kind.output->bytes) + 32 * (m + n);
  const f64 installed = static_cast<f64>(sysconf(_SC_PHYS_PAGES)) * static_cast<f64>(sysconf(_SC_PAGESIZE));
  if (needed > installed)
    throw error(fmt::format("verifying {}x{}x{} needs {:.3g} GB of host memory, but this machine has {:.3g} GB",
                            problem.m, problem.n, problem.k, needed / 1e9, installed / 1e9));
}

std::vector<gemm_config> chosen_configs(const executor& device, const gemm_options& options,
                                        const gemm_arguments& problem) {
  std::vector<gemm_config> configs;
  for (const gemm_instances& instances : gemm_registry())
    if (instances.kind == problem.kind && configs.empty()) configs = instances.configs(device.runtime(), problem);
  if (configs.empty())
    throw error("there is no GEMM from ", problem.kind.input->name, " to ", problem.kind.output->name,
                " in this layout built in for ", device.name(), ": docs/profiler.md lists the kinds");
  if (options.sweep) return configs;

  std::string names;
  for (const gemm_config& config : configs) {
    if (options.config.empty() ? config.is_default : config.name == options.config) return {config};
    names += (names.empty() ? "" : ", ") + config.name;
  }
  throw error("there is no config '", options.config, "' for ", device.name(), ": use ", names);
}

// The problem in device memory, with enough copies of A and B that consecutive launches miss the cache.
class device_problem {
 public:
  device_problem(const executor& device, const gemm_data& data, gemm_arguments problem, bool timed,
                 std::size_t workspace_bytes)
      : device_(device), problem_(problem) {
    const i64 input_bytes = std::ssize(data.a.bytes) + std::ssize(data.b.bytes);
    const i64 copies =
        timed ? std::clamp<i64>(ceil_div(3 * device.cache_bytes(), greater<i64>(input_bytes, 1)), 1, 256) : 1;
    for (i64 i = 0; i < copies; ++i) inputs_.emplace_back(upload(data.a), upload(data.b));
    problem_.workspace = memory_.emplace_back(device.allocate(workspace_bytes)).get();
    problem_.workspace_bytes = workspace_bytes;
    problem_.c = upload(data.c);
    problem_.d = memory_.emplace_back(device.allocate(problem.m * problem.n * problem.kind.output->bytes)).get();
  }

  gemm_arguments arguments(int launch) const {
    gemm_arguments result = problem_;
    std::tie(result.a, result.b) = inputs_[launch % inputs_.size()];
    return result;
  }

  repeated_launch repeat(const gemm_launcher& launcher) const {
    return [this, launcher](int launch) { launcher(arguments(launch)); };
  }

  // Fills D with NaNs, or a large integer, so that an element that the kernel skips cannot pass.
  void poison(host_matrix& result) const {
    std::ranges::fill(result.bytes, result.type->is_integer() ? 0x7f : 0xff);
    device_.copy(problem_.d, result.bytes.data(), result.bytes.size());
  }

  void download(host_matrix& result) const { device_.copy(result.bytes.data(), problem_.d, result.bytes.size()); }

 private:
  const void* upload(const host_matrix& matrix) {
    void* const memory = memory_.emplace_back(device_.allocate(matrix.bytes.size())).get();
    device_.copy(memory, matrix.bytes.data(), matrix.bytes.size());
    return memory;
  }

  const executor& device_;
  gemm_arguments problem_;
  std::vector<std::shared_ptr<void>> memory_;
  std::vector<std::pair<const void*, const void*>> inputs_;
};

class gemm_job {
 public:
  gemm_job(const executor& device, const gemm_options& options)
      : device_(device), options_(options), peer_(options.compare ? device.peer() : std::nullopt) {
    if (options.compare && !peer_)
      throw error("--compare needs a vendor's library, and ", device.name(), " has none built in");
  }

  bool run_random(const suite_entry& entry) const {
    const gemm_size size = entry.size;
    const std::string& dtype = options_.dtype.empty() ? entry.dtype : options_.dtype;
    const gemm_arguments problem =
        arguments_of(options_, kind_of(options_, number_type_named(dtype), entry.layout), size);
    check_memory(problem);
    const std::vector<gemm_config> configs = chosen_configs(device_, options_, problem);
    const gemm_kind kind = problem.kind;
    return run({random_matrix(*kind.input, size.m, size.k, kind.a_order, 1),
                random_matrix(*kind.input, size.k, size.n, kind.b_order, 2),
                options_.beta == 0 ? host_matrix{} : random_matrix(*kind.output, size.m, size.n, row_major, 3),
                options_.alpha, options_.beta},
               problem, configs);
  }

  bool run_file() const {
    host_matrix a = read_matrix(options_.input, "a");
    host_matrix b = read_matrix(options_.input, "b");
    if (a.type != b.type) throw error(options_.input, ": a is ", a.type->name, " but b is ", b.type->name);
    if (!options_.dtype.empty() && options_.dtype != a.type->name)
      throw error(options_.input, ": a and b are ", a.type->name, ", but --dtype is ", options_.dtype);
    if (a.cols != b.rows) throw error(options_.input, ": a has ", a.cols, " columns but b has ", b.rows, " rows");
    const gemm_arguments problem = arguments_of(options_, kind_of(options_, *a.type), {a.rows, b.cols, a.cols});
    check_memory(problem);
    const std::vector<gemm_config> configs = chosen_configs(device_, options_, problem);
    host_matrix c = options_.beta == 0 ? host_matrix{} : read_matrix(options_.input, "c");
    if (options_.beta != 0 && (c.type != problem.kind.output || c.rows != problem.m || c.cols != problem.n))
      throw error(options_.input, ": c must be ", problem.m, " x ", problem.n, " and ", problem.kind.output->name);
    return run({with_order(std::move(a), problem.kind.a_order), with_order(std::move(b), problem.kind.b_order),
                std::move(c), options_.alpha, options_.beta},
               problem, configs);
  }

 private:
  bool run(const gemm_data& data, const gemm_arguments& problem, const std::vector<gemm_config>& configs) const {
    const device_problem on_device(device_, data, problem, options_.iterations != 1,
                                   std::ranges::max(configs, {}, &gemm_config::workspace_bytes).workspace_bytes);
    const std::vector<f64> product = reference(data, on_device.arguments(0));
    host_matrix result{problem.kind.output, problem.m, problem.n};

    std::vector<measurement> rows;
    std::vector<repeated_launch> contenders;
    for (const gemm_config& config : configs) {
      on_device.poison(result);
      const std::optional<f64> first_time = device_.time_once(on_device.repeat(config.launch));
      on_device.download(result);
      const verdict judged = judge(data, product, result);
      rows.push_back({"gemm", device_.name(), fmt::format("{}x{}x{}", problem.m, problem.n, problem.k), config.name,
                      2.0 * problem.m * problem.n * problem.k, judged.verified, judged.error,
                      judged.verified ? first_time : std::nullopt});
      if (judged.verified) contenders.push_back(on_device.repeat(config.launch));
    }
    const bool all_verified = contenders.size() == configs.size();
    time(rows, std::move(contenders), on_device);

    std::ranges::sort(rows, {},
                      [](const measurement& row) { return std::tuple(!row.verified, row.time_us, row.config); });
    for (const measurement& row : rows) print(row, options_.json);
    if (!options_.output.empty() && all_verified) write_matrix(options_.output, "d", result);
    if (!options_.output.empty() && !all_verified)
      fmt::print(stderr, "{} was not written: the result is not verified\n", options_.output);
    return all_verified;
  }

  std::vector<f64> reference(const gemm_data& data, gemm_arguments problem) const {
    if (auto product = device_.reference(problem)) return *std::move(product);
    problem.a = data.a.bytes.data();
    problem.b = data.b.bytes.data();
    return host_reference(problem);
  }

  // The contenders belong to the verified rows, in order.
  void time(std::vector<measurement>& rows, std::vector<repeated_launch> contenders,
            const device_problem& on_device) const {
    if (contenders.empty()) return;
    std::optional<f64> peer_time;
    const vendor_gemm peer = peer_ ? (*peer_)(on_device.arguments(0)) : vendor_gemm{};
    if (peer_) peer_time = device_.time_once(contenders.emplace_back(on_device.repeat(peer.launch)));
    if (options_.iterations != 1) {
      const std::vector<std::optional<f64>> times = device_.time_in_turns(contenders, options_.iterations);
      auto next = times.begin();
      for (measurement& row : rows)
        if (row.verified) row.time_us = *next++;
      peer_time = times.back();
    }
    if (!peer_) return;
    for (measurement& row : rows) {
      row.peer = peer.name;
      row.peer_time_us = peer_time;
    }
  }

  const executor& device_;
  const gemm_options& options_;
  std::optional<vendor_library> peer_;
};

}  // namespace

bool run_gemm(const executor& device, const gemm_options& options) {
  const gemm_job job(device, options);
  if (!options.input.empty()) return job.run_file();
  if (options.suite.empty()) return job.run_random({{options.m, options.n, options.k}, "f16"});
  const auto suites = gemm_suites(options.seed);
  bool verified = true;
  for (const suite_entry& entry : suites.at(options.suite)) verified = job.run_random(entry) && verified;
  return verified;
}

}  // namespace tile::profiler
