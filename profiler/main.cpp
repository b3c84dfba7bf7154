#include <CLI/CLI.hpp>

#include "executor.hpp"
#include "gemm_command.hpp"
#include "instructions_command.hpp"
#include "layout_command.hpp"
#include "operators/commands.hpp"
#include "sweep/merge.hpp"

namespace tile::profiler {
namespace {

CLI::App* add_instructions(CLI::App& app, instructions_options& options) {
  CLI::App* instructions =
      app.add_subcommand("instructions", "List the types and sizes of the products that a device supports");
  auto* json = instructions->add_flag("--json", options.json, "Print one JSON object a line");
  instructions->add_flag("--table", options.table, "Print all targets as Markdown instead")->excludes(json);
  return instructions;
}

CLI::App* add_layout(CLI::App& app, layout_options& options) {
  CLI::App* layout = app.add_subcommand("layout", "Draw an instruction's operands, and the banks of a tile in LDS");
  for (const auto& [flag, size] : {std::pair{"-m", &options.m}, {"-n", &options.n}, {"-k", &options.k}})
    layout->add_option(flag, *size, "A size of the instruction; default: that of the one which pipelines prefer")
        ->check(CLI::Range(1, 4096));
  layout->add_option("--dtype", options.dtype, "The type of A and B")->capture_default_str();
  layout->add_option("--svg", options.svg, "Write the pictures to this file instead");
  return layout;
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
  merge_options merging;
  const CLI::App* const gemm = add_gemm(app, options);
  std::optional<bool> operator_verified;
  add_operators(app, operator_verified);
  const CLI::App* const merge = add_merge(app, merging);
  CLI::App* const instructions = add_instructions(app, listing);
  layout_options drawing;
  CLI::App* const layout = add_layout(app, drawing);
  for (CLI::App* command : {instructions, layout})
    command->add_option("--device", device_name,
                        "emu:ARCHITECTURE, hip[:N] or cuda[:N]; default: the first GPU, else emu:gfx942");
  CLI11_PARSE(app, argc, argv);

  if (operator_verified) return *operator_verified ? 0 : 1;
  if (gemm->parsed()) return run_gemm(options) ? 0 : 1;
  if (merge->parsed()) return run_merge(merging) ? 0 : 1;
  if (layout->parsed())
    draw_layouts(processor_of(device_name), drawing);
  else if (listing.table)
    print_instruction_tables();
  else
    list_instructions(processor_of(device_name), listing.json);
  return 0;
}

}  // namespace
}  // namespace tile::profiler

int main(int argc, char** argv) try { return tile::profiler::run(argc, argv); } catch (const std::exception& failure) {
  std::fprintf(stderr, "tile-profiler: %s\n", failure.what());
  return 2;
}
