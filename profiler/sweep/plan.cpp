#include "plan.hpp"

#include <fmt/format.h>

#include <regex>
#include <set>

#include "machines.hpp"
#include "space.hpp"
#include "tuning.hpp"

namespace tile::profiler {
namespace {

std::string shape_of(const problem_size& size) { return fmt::format("{}x{}x{}", size.m, size.n, size.k); }

// Shard N is shard 0, so that a job array can count from either 0 or 1.
struct shard {
  std::size_t index = 0, count = 1;

  explicit shard(const std::string& text) {
    if (text.empty()) return;
    std::smatch parts;
    if (!std::regex_match(text, parts, std::regex("([0-9]{1,6})/([1-9][0-9]{0,5})")) ||
        std::stoi(parts[1]) > std::stoi(parts[2]))
      throw error("--shard '", text, "' is not I/N with I at most N");
    count = std::stoi(parts[2]);
    index = (std::stoi(parts[1]) + count - 1) % count;
  }

  template <class T> void keep_own(std::vector<T>& all) const {
    std::vector<T> own;
    for (std::size_t i = index; i < all.size(); i += count) own.push_back(std::move(all[i]));
    all = std::move(own);
  }
};

// Each size keeps its remainder, on which alignment and the last step depend, and still spans several tiles.
problem shrunk(problem task) {
  problem_size& size = task.size;
  if (static_cast<f64>(size.m) * static_cast<f64>(size.n) * static_cast<f64>(size.k) > 0x1p27)
    for (i64* side : {&size.m, &size.n, &size.k})
      if (*side > 512) *side = 320 + *side % 64;
  return task;
}

struct footprint {
  f64 inputs = 0, outputs = 0;  // in bytes
  f64 output_elements = 0;
};

footprint footprint_of(const subject& kernel, const problem& task) {
  footprint total;
  for (const operand& matrix : kernel.operands_of(task)) {
    const f64 elements = static_cast<f64>(matrix.rows) * static_cast<f64>(matrix.cols);
    (matrix.is_output ? total.outputs : total.inputs) += elements * number_type_named(matrix.type).bytes;
    if (matrix.is_output) total.output_elements += elements;
  }
  return total;
}

// The host holds copies of the inputs and results, and an f64 reference, which a GPU computes in its own memory.
void check_memory(const subject& kernel, const device_facts& device, const problem& task) {
  const footprint total = footprint_of(kernel, task);
  const f64 reference = total.output_elements * sizeof(f64) + 32.0 * (task.size.m + task.size.n);
  const f64 operands = total.inputs + total.outputs;
  device.check_memory(shape_of(task.size), 3 * operands + reference, operands + reference);
}

// A problem that is only estimated must still be one that a GPU could hold.
void check_plausible(const subject& kernel, const problem& task) {
  const footprint total = footprint_of(kernel, task);
  if (total.inputs + total.outputs > 1e12)
    throw error(fmt::format("the operands of {} take {:.3g} GB, more than any GPU's memory", shape_of(task.size),
                            (total.inputs + total.outputs) / 1e9));
}

result blank_row(const subject& kernel, const device_facts& device, const job& work) {
  const machine& model = machine_of(device.target);
  const problem& task = work.task;
  const footprint total = footprint_of(kernel, task);
  result row{
      {kernel.op, device.name, shape_of(task.size), "", 2.0 * task.size.m * task.size.n * task.size.k, false, NAN}};
  std::tie(row.m, row.n, row.k) = std::tie(task.size.m, task.size.n, task.size.k);
  std::tie(row.label, row.dtype, row.out_dtype, row.layout) =
      std::tie(task.label, task.dtype, task.out_dtype, task.layout);
  std::tie(row.description, row.processor, row.target) = std::tie(device.description, device.processor, device.target);
  row.compute_units = device.is_emulated() ? model.units : device.compute_units;
  row.least_bytes = total.inputs + total.outputs;
  row.peak_tflops = model.flop_per_unit_us(task.dtype) * row.compute_units / 1e6;
  row.peak_terabytes_per_second = model.terabytes_per_second;
  if (shape_of(work.checked.size) != row.shape) row.verified_shape = shape_of(work.checked.size);
  return row;
}

built_in_config on_demand(const launch_config& config) { return {config.name(), config, false, {}}; }

std::vector<built_in_config> swept_configs(std::vector<built_in_config> configs, const sweep_options& options,
                                           const device_facts& device, const problem& task) {
  std::set<std::string> names;
  for (const built_in_config& config : configs) names.insert(config.config.name());
  for (const std::string& space :
       options.spaces.empty() && configs.empty() ? std::vector<std::string>{"common"} : options.spaces)
    for (const launch_config& config : expand_space(space, device.target, number_type_named(task.dtype).bytes))
      if (names.insert(config.name()).second) configs.push_back(on_demand(config));
  return configs;
}

built_in_config single_config(const std::vector<built_in_config>& built_in, const std::string& name,
                              const device_facts& device, const problem& task) {
  std::vector<std::string> names;
  for (const built_in_config& config : built_in) {
    if (name.empty() ? config.is_default : name == config.name || name == config.config.name()) return config;
    if (config.name.find('-') == std::string::npos) names.push_back(config.name);
  }
  if (name.find('-') != std::string::npos) return on_demand(config_named(name));
  if (built_in.empty())
    throw error("no config from ", task.dtype, " in layout ", task.layout, " with this output is built in for ",
                device.name, ": add --sweep, or give --config a full name, to compile some");
  throw error("there is no config '", name, "' for ", device.name, ": use ", fmt::format("{}", fmt::join(names, ", ")),
              " or a name that a sweep prints");
}

}  // namespace

std::vector<job> plan_jobs(const subject& kernel, const sweep_options& options, const device_facts& device,
                           const std::vector<problem>& problems) {
  const shard share(options.shard);
  const tuning_file tuning = open_tuning(options.output.tuning, kernel.op, device, options.sweeps());
  const bool may_shrink = device.is_emulated() && (options.sweeps() || options.estimate) &&
                          kernel.given_inputs().empty() && !kernel.saves_output();

  std::vector<job> jobs;
  for (const problem& task : problems) {
    job& work = jobs.emplace_back(job{task, may_shrink ? shrunk(task) : task});
    check_memory(kernel, device, work.checked);
    check_plausible(kernel, task);
    result row = blank_row(kernel, device, work);
    if (share.count > 1) row.shard = fmt::format("{}/{}", share.index + 1, share.count);

    const std::vector<built_in_config> built_in = kernel.built_in(device, task);
    const std::string name = options.config.empty() ? best_config(tuning, row) : options.config;
    for (const built_in_config& config : options.sweeps() ? swept_configs(built_in, options, device, task)
                                                          : std::vector{single_config(built_in, name, device, task)}) {
      row.config = config.name;
      row.full_name = config.config.name();
      row.cpp = cpp_type(config.config);
      row.is_default = config.is_default;
      work.candidates.push_back({config.config, row, config.open});
    }
  }

  // The configs of one problem compare best on one GPU, so they part only if there are too few problems.
  if (jobs.size() >= share.count)
    share.keep_own(jobs);
  else
    for (job& work : jobs) share.keep_own(work.candidates);
  return jobs;
}

}  // namespace tile::profiler
