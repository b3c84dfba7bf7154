#include "gemm_command.hpp"

#include <fmt/format.h>

#include <CLI/CLI.hpp>

#include "files.hpp"
#include "gemm_registry.hpp"
#include "safetensors.hpp"
#include "suites.hpp"
#include "sweep/outputs.hpp"
#include "sweep/shapes.hpp"
#include "sweep/sweep.hpp"

namespace tile::profiler {
namespace {

gemm_kind kind_of(const problem& task) {
  const auto storage = [&](int operand) { return task.layout[operand] == 'r' ? row_major : col_major; };
  return {&number_type_named(task.dtype), &number_type_named(task.out_dtype), storage(0), storage(1)};
}

gemm_arguments arguments_of(const gemm_kind& kind, const problem_size& size, std::span<void* const> memory) {
  return {kind, size.m, size.n, size.k, size.alpha, size.beta, memory[0], memory[1], memory[2], memory[3]};
}

class gemm_subject final : public subject {
 public:
  explicit gemm_subject(std::string output_file) : output_file_(std::move(output_file)) {
    op = "gemm";
    header = "gemm_recipe.hpp";
    if (saves_output()) check_writable(output_file_);
  }

  // Takes the inputs from a file, and returns their problem.
  problem read_inputs(const std::string& file, problem task) {
    inputs_.push_back(read_matrix(file, "a"));
    inputs_.push_back(read_matrix(file, "b"));
    if (task.size.beta != 0) inputs_.push_back(read_matrix(file, "c"));
    const host_matrix& a = inputs_[0];
    const host_matrix& b = inputs_[1];
    if (a.type != b.type) throw error(file, ": a is ", a.type->name, " but b is ", b.type->name);
    if (!task.dtype.empty() && task.dtype != a.type->name)
      throw error(file, ": a and b are ", a.type->name, ", but --dtype is ", task.dtype);
    if (a.cols != b.rows) throw error(file, ": a has ", a.cols, " columns but b has ", b.rows, " rows");
    task.size = {a.rows, b.cols, a.cols, task.size.alpha, task.size.beta};
    task.dtype = a.type->name;
    task = completed(task);
    const host_matrix& c = inputs_.back();
    if (task.size.beta != 0 && (c.type->name != task.out_dtype || c.rows != a.rows || c.cols != b.cols))
      throw error(file, ": c must be ", a.rows, " x ", b.cols, " and ", task.out_dtype);
    return task;
  }

  problem completed(problem task) const override {
    if (task.dtype.empty()) task.dtype = "f16";
    const number_type& input = number_type_named(task.dtype);
    if (task.out_dtype.empty()) task.out_dtype = input.is_integer() ? "i32" : input.is_fp8() ? "bf16" : input.name;
    const number_type& output = number_type_named(task.out_dtype);
    if (task.dtype == "i32" || (output.is_integer() && (task.dtype != "i8" || task.out_dtype != "i32")))
      throw error("there is no GEMM from ", task.dtype, " to ", task.out_dtype);
    for (const f64 scale : {task.size.alpha, task.size.beta}) {
      if (!std::isfinite(scale)) throw error("--alpha and --beta must be finite");
      if (output.is_integer() && (std::abs(scale) >= 0x1p31 || scale != std::trunc(scale)))
        throw error("--alpha and --beta must be 32-bit integers for an integer output");
    }
    if (task.layout.empty()) task.layout = "rc";
    if (task.layout.size() != 2 || task.layout.find_first_not_of("rc") != std::string::npos)
      throw error("the layout '", task.layout, "' is not known: use rc, rr, cr or cc");
    return task;
  }

  std::string recipe(const problem& task) const override {
    const auto storage = [&](int operand) { return task.layout[operand] == 'r' ? "row_major" : "col_major"; };
    return fmt::format("tile::profiler::gemm_recipe<tile::{}, tile::{}, tile::{}, tile::{}>", task.dtype,
                       task.out_dtype, storage(0), storage(1));
  }

  std::vector<operand> operands_of(const problem& task) const override {
    const gemm_kind kind = kind_of(task);
    const problem_size& size = task.size;
    return {{kind.input->name, size.m, size.k, kind.a_order},
            {kind.input->name, size.k, size.n, kind.b_order},
            {kind.output->name, size.beta == 0 ? 0 : size.m, size.n},
            {kind.output->name, size.m, size.n, row_major, true}};
  }

  judge_function judge_of(const executor& device, const problem& task, const host_operands& data) const override {
    return [inputs = gemm_data{data[0], data[1], data[2], task.size.alpha, task.size.beta},
            product = exact_product(device, data[0], data[1])](const host_operands& result) {
      return judge(inputs, product, result[3]);
    };
  }

  std::vector<built_in_config> built_in(const device_facts& device, const problem& task) const override {
    std::vector<built_in_config> configs;
    for (const gemm_instances& instances : gemm_registry())
      if (instances.kind == kind_of(task) && configs.empty()) configs = instances.configs(device, task.size);
    return configs;
  }

  std::optional<peer_launch> peer(const executor& device, const problem& task) const override {
    const std::optional<vendor_library> library = device.peer();
    if (!library) return std::nullopt;
    const gemm_kind kind = kind_of(task);
    void* const nowhere[4]{};
    const vendor_gemm vendor = (*library)(arguments_of(kind, task.size, nowhere));
    return peer_launch{vendor.name,
                       [=](const kernel_call& call) { vendor.launch(arguments_of(kind, call.size, call.memory)); }};
  }

  std::span<const host_matrix> given_inputs() const override { return inputs_; }
  bool saves_output() const override { return !output_file_.empty(); }
  void save_output(const host_operands& verified) const override {
    const host_matrix& d = verified[3];
    write_tensors(output_file_, {{"d", {d.rows, d.cols}, &d}});
  }

 private:
  std::string output_file_;
  host_operands inputs_;
};

}  // namespace

CLI::App* add_gemm(CLI::App& app, gemm_options& options) {
  CLI::App* gemm = app.add_subcommand("gemm", "Verify and time D = alpha * A * B + beta * C");
  add_sweep_options(*gemm, options);
  auto* suite = gemm->add_option("--suite", options.suite, "A named list of problems")
                    ->check(CLI::IsMember(gemm_suites(0)))
                    ->excludes("--shapes", "-m", "-n", "-k");
  gemm->add_option("--seed", options.seed, "Draws the shapes of the suite 'random'")->needs(suite);
  gemm->add_option("--input", options.input_file, "A safetensors file with a, b and, if beta is set, c")
      ->excludes("--suite", "--shapes", "-m", "-n", "-k");
  gemm->add_option("--output", options.output_file, "A safetensors file to write d to")
      ->excludes("--suite", "--shapes");
  gemm->add_option("--dtype", options.dtype,
                   "The type of A and B: f16, bf16, f32, f64, i8, e4m3, e5m2, e4m3fnuz or e5m2fnuz");
  gemm->add_option("--out-dtype", options.out_dtype,
                   "The type of C and D: by default the inputs', i32 for i8 and bf16 for fp8; or f32");
  gemm->add_option("--layout", options.layout,
                   "How A and B lie in memory, row- or column-major: rc (default), rr, cr or cc");
  gemm->add_option("--alpha", options.size.alpha, "Scales A * B")->capture_default_str();
  gemm->add_option("--beta", options.size.beta, "Scales C")->capture_default_str();
  gemm->add_flag("--compare", options.compare, "Also time the vendor's library, in turns with ours");
  return gemm;
}

bool run_gemm(const gemm_options& options) {
  check_apart(options.output, {options.input_file, options.output_file});
  gemm_subject kernel(options.output_file);
  const problem asked{options.size, options.dtype, options.out_dtype, options.layout};
  if (!options.input_file.empty()) return profile(kernel, options, {kernel.read_inputs(options.input_file, asked)});
  if (options.suite.empty()) return profile(kernel, options, problems_of(kernel, options, asked));

  std::vector<problem> problems;
  const auto suites = gemm_suites(options.seed);
  for (const auto& [size, dtype, layout] : suites.at(options.suite))
    problems.push_back({{size.m, size.n, size.k, options.size.alpha, options.size.beta},
                        asked.dtype.empty() ? dtype : asked.dtype,
                        asked.out_dtype,
                        asked.layout.empty() ? layout : asked.layout});
  return profile(kernel, options, problems);
}

}  // namespace tile::profiler
