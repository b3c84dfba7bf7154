#include <fmt/format.h>

#include <CLI/CLI.hpp>

#include "gemm_command.hpp"
#include "instructions_command.hpp"
#include "suites.hpp"

namespace tile::profiler {
namespace {

CLI::App* add_gemm(CLI::App& app, gemm_options& options) {
  CLI::App* gemm = app.add_subcommand("gemm", "Verify and time D = alpha * A * B + beta * C");
  auto* suite =
      gemm->add_option("--suite", options.suite, "A named list of problems")->check(CLI::IsMember(gemm_suites(0)));
  auto* input = gemm->add_option("--input", options.input, "A safetensors file with a, b and, if beta is set, c")
                    ->excludes(suite);
  gemm->add_option("--seed", options.seed, "Draws the shapes of the suite 'random'")->needs(suite);
  gemm->add_option("--output", options.output, "A safetensors file to write d to")->excludes(suite);
  for (const auto& [flag, size] : {std::pair{"-m", &options.m}, {"-n", &options.n}, {"-k", &options.k}})
    gemm->add_option(flag, *size, "A size of the problem: A is m x k and B is k x n")
        ->capture_default_str()
        ->check(CLI::Range(i64{0}, i64{1} << 40))
        ->excludes(suite, input);
  gemm->add_option("--dtype", options.dtype,
                   "The type of A and B: f16, bf16, f32, f64, i8, e4m3, e5m2, e4m3fnuz or e5m2fnuz");
  gemm->add_option("--out-dtype", options.out_dtype,
                   "The type of C and D: by default the inputs', i32 for i8 and bf16 for fp8; or f32");
  gemm->add_option("--layout", options.layout, "How A and B lie in memory: row- or column-major; default: rc")
      ->check(CLI::IsMember({"rr", "rc", "cr", "cc"}));
  gemm->add_option("--alpha", options.alpha, "Scales A * B")->capture_default_str();
  gemm->add_option("--beta", options.beta, "Scales C")->capture_default_str();
  auto* sweep = gemm->add_flag("--sweep", options.sweep, "Try every config, and list the best first");
  gemm->add_option("--config", options.config, "Force a config, such as large or small")->excludes(sweep);
  gemm->add_option("--iterations", options.iterations, "How many launches to time; 1 means no warm-up")
      ->check(CLI::Range(1, 100'000'000));
  gemm->add_flag("--compare", options.compare, "Also time the vendor's library, in turns with ours");
  gemm->add_flag("--json", options.json, "Print one JSON object a line");
  return gemm;
}

CLI::App* add_instructions(CLI::App& app, instructions_options& options) {
  CLI::App* instructions =
      app.add_subcommand("instructions", "List the types and sizes of the products that a device supports");
  auto* json = instructions->add_flag("--json", options.json, "Print one JSON object a line");
  instructions->add_flag("--table", options.table, "Print all targets as Markdown instead")->excludes(json);
  return instructions;
}

// Nothing runs, so an emulated target need not be among those that the profiler has kernels for.
std::string processor_of(const std::string& device_name) {
  return device_name.starts_with("emu:") ? device_name.substr(4) : open_device(device_name)->processor();
}

int run(int argc, char** argv) {
  CLI::App app("Verifies and times Wavetile's kernels", "tile-profiler");
  app.require_subcommand(1);
  std::string device_name;
  gemm_options options;
  instructions_options listing;
  CLI::App* const instructions = add_instructions(app, listing);
  for (CLI::App* command : {add_gemm(app, options), instructions})
    command->add_option("--device", device_name,
                        "emu:ARCHITECTURE, hip[:N] or cuda[:N]; default: the first GPU, else emu:gfx942");
  CLI11_PARSE(app, argc, argv);

  if (instructions->parsed()) {
    if (listing.table)
      print_instruction_tables();
    else
      list_instructions(processor_of(device_name), listing.json);
    return 0;
  }

  const std::unique_ptr<executor> device = open_device(device_name);
  fmt::print(stderr, "{}: {}\n", device->name(), device->description());
  return run_gemm(*device, options) ? 0 : 1;
}

}  // namespace
}  // namespace tile::profiler

int main(int argc, char** argv) try { return tile::profiler::run(argc, argv); } catch (const std::exception& failure) {
  std::fprintf(stderr, "tile-profiler: %s\n", failure.what());
  return 2;
}
