#include "commands.hpp"

#include <CLI/CLI.hpp>

#include "../sweep/options.hpp"
#include "problem.hpp"

namespace tile::profiler {
namespace {

// A subcommand, and what its flags are read into.
template <class Sizes> struct command {
  CLI::App* flags = nullptr;
  operator_options options;
  Sizes size;

  void add_size(const std::string& names, i64& value, const std::string& meaning) {
    flags->add_option(names, value, meaning)
        ->check(CLI::Range(i64{0}, i64{1} << 30))
        ->excludes("--input")
        ->default_str(value < 0 ? "" : std::to_string(value));
  }
};

template <class Sizes, class Run>
command<Sizes>& add_command(CLI::App& app, std::optional<bool>& verified, const std::string& name,
                            const std::string& formula, const std::string& inputs, Run run) {
  const auto added = std::make_shared<command<Sizes>>();
  CLI::App& flags = *(added->flags = app.add_subcommand(name, "Verify and time " + formula));
  operator_options& options = added->options;
  add_run_options(flags, options.device, options.iterations, options.cache);
  flags.add_option("--dtype", options.dtype, "The type of the inputs; default: the file's, else f16");
  flags.add_option("--input", options.input_file, "A safetensors file with " + inputs);
  flags.add_option("--output", options.output_file, "A safetensors file to write the verified results to");
  flags.add_flag("--json", options.json, "Print a JSON object");
  flags.callback([added, run, &verified] { verified = run(added->options, added->size); });
  return *added;
}

void add_row_options(command<row_sizes>& rows, const std::string& outputs) {
  rows.add_size("-m,--rows", rows.size.rows, "The number of rows");
  rows.add_size("-n,--cols", rows.size.cols, "The length of a row");
  rows.flags->add_option("--out-dtype", rows.options.out_dtype, "The type of y: by default that of x; " + outputs);
}

void add_norm(CLI::App& app, std::optional<bool>& verified, bool subtracts_mean) {
  auto& norm = add_command<row_sizes>(
      app, verified, subtracts_mean ? "layernorm" : "rmsnorm",
      subtracts_mean ? "y = (x - mean) / sqrt(variance + eps) * gamma + beta" : "y = x / sqrt(mean(x^2) + eps) * gamma",
      "x and gamma, and optionally beta and residual",
      [subtracts_mean](const operator_options& options, row_sizes size) {
        return run_norm(options, size, subtracts_mean);
      });
  add_row_options(norm, "f16, bf16 or f32, or i8 or fp8 with a scale for each row");
  norm.flags->add_option("--eps", norm.size.eps, "Is added under the root")
      ->capture_default_str()
      ->check(CLI::Range(0.0, 1e30));
  norm.flags->add_flag("--residual", norm.size.has_residual, "Add a residual first, and store the sum too")
      ->excludes("--input");
}

void add_attention(CLI::App& app, std::optional<bool>& verified) {
  auto& attention = add_command<attention_sizes>(app, verified, "attention", "o = softmax(scale * q k^T) v",
                                                 "q, k and v, each batch x heads x length x dim", run_attention);
  attention_sizes& size = attention.size;
  attention.add_size("--batch", size.batch, "The number of sequences");
  attention.add_size("--heads", size.heads, "The heads of q");
  attention.add_size("--kv-heads", size.kv_heads, "The heads of k and v; default: those of q");
  attention.add_size("-m,--queries", size.queries, "The length of q");
  attention.add_size("-n,--keys", size.keys, "The length of k and v; default: that of q");
  attention.add_size("-k,--dim", size.dim, "The head size, up to 256");
  attention.flags->add_flag("--causal", size.causal, "A query sees no later key. The last query is at the last key");
  attention.flags->add_option("--window", size.window, "A query sees only this many keys before its own")
      ->check(CLI::Range(i64{0}, i64{1} << 30));
  attention.flags->add_option("--scale", size.scale, "Scales the scores; default: 1 / sqrt(dim)")
      ->check(CLI::Range(1e-30, 1e30));
}

void add_moe(CLI::App& app, std::optional<bool>& verified) {
  auto& moe =
      add_command<moe_sizes>(app, verified, "moe", "a mixture of experts with SwiGLU, from the router's logits on",
                             "x, logits, gate, up and down", run_moe);
  moe.add_size("-m,--tokens", moe.size.tokens, "The number of tokens");
  moe.add_size("-n,--hidden", moe.size.hidden, "The hidden width of an expert");
  moe.add_size("-k,--width", moe.size.width, "The width of a token");
  moe.add_size("--experts", moe.size.experts, "The number of experts");
  moe.flags->add_option("--top-k", moe.size.top_k, "How many experts each token goes to")->capture_default_str();
}

}  // namespace

void add_operators(CLI::App& app, std::optional<bool>& verified) {
  add_attention(app, verified);
  add_norm(app, verified, false);
  add_norm(app, verified, true);
  add_row_options(add_command<row_sizes>(app, verified, "softmax", "the softmax of each row", "x", run_softmax),
                  "f16, bf16 or f32");
  add_moe(app, verified);
}

}  // namespace tile::profiler
