#include "build.hpp"

#include <fmt/format.h>

#include <future>
#include <map>
#include <ranges>
#include <set>
#include <thread>

#include "../files.hpp"
#include "compile_cache.hpp"
#include "machines.hpp"
#include "progress.hpp"
#include "toolchain.hpp"

namespace tile::profiler {
namespace {

std::string entry_suffix(const result& row) { return digest(row.dtype + row.out_dtype + row.layout + row.cpp); }

std::string kernel_source(const std::string& recipe, const result& row) {
  return fmt::format(R"({}{}(const std::any& runtime, std::unique_ptr<tile::profiler::compiled_kernel>& kernel) {{
  kernel.reset(new tile::profiler::compiled_pipeline<{}, tile::{}, {}>(runtime));
}}
)",
                     exported_entry, entry_suffix(row), recipe, row.target, row.cpp);
}

std::string validator_source(const std::string& recipe, const std::string& target) {
  return fmt::format(
      R"({}(const tile::pipeline_config& config, bool splits, std::string_view& reason) {{
  reason = tile::profiler::reason_against<{}, tile::{}>(config, splits);
}}
)",
      exported_entry, recipe, target);
}

class builder {
 public:
  builder(const subject& kernel, const sweep_options& options, const device_facts& device, std::filesystem::path folder)
      : kernel_(kernel), options_(options), device_(device), folder_(std::move(folder)) {}

  std::string build(std::vector<job>& jobs) {
    for (job& work : jobs) {
      const std::string recipe = kernel_.recipe(work.task);
      for (candidate& config : work.candidates) {
        if (!config.open) validate(recipe, config);
        if (config.row.state == status::pending) users_[kernel_source(recipe, config.row)].push_back(&config);
      }
    }
    if (options_.estimate || (options_.sweeps() && device_.is_emulated())) open_listings();
    if (libraries_ || listings_) compile_all();
    return fmt::format("{}", fmt::join(products_, " "));
  }

 private:
  using validator = void (*)(const pipeline_config&, bool, std::string_view&);

  void open(std::unique_ptr<compile_cache>& cache, toolchain tools) const {
    for (const auto* flags : {&kernel_.compiler_flags, &options_.compiler_flags})
      tools.compiler.insert(tools.compiler.end(), flags->begin(), flags->end());
    std::filesystem::create_directories(folder_);
    cache = std::make_unique<compile_cache>(
        std::move(tools), fmt::format("#include <sweep/compiled_pipeline.hpp>\n#include \"{}\"\n", kernel_.header),
        folder_);
  }

  void open_listings() try { open(listings_, listing_toolchain(device_)); } catch (const error& failure) {
    fmt::print(stderr, "The estimates do without registers and instruction counts: {}\n", failure.what());
  }

  // The rules depend on the target and on the kernel's types, so they too are compiled on demand, once for all configs.
  void validate(const std::string& recipe, candidate& config) {
    if (!libraries_) open(libraries_, library_toolchain(device_));
    if (!validators_.contains(recipe))
      validators_[recipe] = entry_of<const pipeline_config&, bool, std::string_view&>(
          libraries_->compile_or_throw(validator_source(recipe, device_.target)));
    std::string_view reason;
    validators_[recipe](config.config, config.config.scheduler.ends_with("_k"), reason);
    config.row.reason = reason;
    if (!reason.empty()) config.row.state = status::refused;
  }

  static bool is_built_in(const std::vector<candidate*>& users) {
    return std::ranges::all_of(users, [](const candidate* config) { return static_cast<bool>(config->open); });
  }

  void compile_all() {
    std::vector<std::future<void>> workers(options_.jobs > 0 ? options_.jobs
                                                             : greater(std::thread::hardware_concurrency(), 1U));
    // Most of a library's code is the same for every config, so eight compile in about twice the time of one.
    const auto batch_size = lesser<std::size_t>(ceil_div(users_.size(), workers.size()), 8);
    progress bar("compiling", users_.size());
    auto next = users_.begin();
    const auto work = [&] {
      for (std::unique_lock lock(mutex_); next != users_.end(); lock.lock()) {
        const auto first = next;
        std::ranges::advance(next, batch_size, users_.end());
        const std::ranges::subrange batch(first, next);
        lock.unlock();
        std::vector<std::string> sources;
        for (const auto& [source, users] : batch)
          if (!is_built_in(users)) sources.push_back(source);
        if (libraries_) libraries_->compile_together(sources);
        for (const auto& [source, users] : batch) {
          const std::string product = compile(source, users);
          const std::scoped_lock done(mutex_);
          products_.insert(product);
          bar.advance();
        }
      }
    };
    for (std::future<void>& worker : workers) worker = std::async(std::launch::async, work);
    for (std::future<void>& worker : workers) worker.get();
  }

  // Returns the names of the files that it made.
  std::string compile(const std::string& source, const std::vector<candidate*>& users) {
    const compiled_file library = is_built_in(users) ? compiled_file{} : libraries_->compile(source);
    const compiled_file listing = listings_ && library.failure.empty() ? listings_->compile(source) : compiled_file{};
    // A config that runs in the emulator is of no use if the GPU's compiler rejects it.
    const compiled_file& failed = library.failure.empty() ? listing : library;
    std::optional<machine_code> code;
    if (listings_ && failed.failure.empty())
      code = read_listing(read_file(listing.path), machine_of(device_.target).wave_size);

    for (candidate* config : users) {
      config->code = code;
      if (config->open) continue;
      if (!failed.failure.empty()) {
        config->row.state = failed.is_refusal ? status::refused : status::not_compiled;
        config->row.reason = failed.failure + " (see " + failed.path.string() + ")";
      }
      config->open = [path = library.path, suffix = entry_suffix(config->row)](const std::any& runtime) {
        std::unique_ptr<compiled_kernel> opened;
        entry_of<const std::any&, std::unique_ptr<compiled_kernel>&>(path, suffix)(runtime, opened);
        return opened;
      };
    }
    return library.path.filename().string() + listing.path.filename().string();
  }

  const subject& kernel_;
  const sweep_options& options_;
  const device_facts& device_;
  std::filesystem::path folder_;
  std::unique_ptr<compile_cache> libraries_, listings_;
  std::map<std::string, validator> validators_;
  std::map<std::string, std::vector<candidate*>> users_;  // of each source, which problems may share
  std::set<std::string> products_;
  std::mutex mutex_;
};

}  // namespace

std::string build_candidates(std::vector<job>& jobs, const subject& kernel, const sweep_options& options,
                             const device_facts& device, const std::filesystem::path& cache) {
  return builder(kernel, options, device, cache).build(jobs);
}

}  // namespace tile::profiler
