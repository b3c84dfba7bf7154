#include "sweep.hpp"

#include <fmt/format.h>

#include "build.hpp"
#include "compile_cache.hpp"
#include "journal.hpp"
#include "outputs.hpp"
#include "plan.hpp"
#include "process.hpp"
#include "progress.hpp"
#include "trial.hpp"

namespace tile::profiler {
namespace {

namespace fs = std::filesystem;

ranking ranking_of(const job& work) {
  std::vector<result> rows;
  rows.reserve(work.candidates.size());
  for (const candidate& config : work.candidates) rows.push_back(config.row);
  return ranked(std::move(rows));
}

// All that the results depend on, so that only the same sweep of the same code is resumed.
std::string identity_of(const subject& kernel, const sweep_options& options, const std::vector<job>& jobs,
                        std::string code) {
  const fs::path program = "/proc/self/exe";
  code += fmt::format(" {} {} {} {} {} {} {} {}", fs::last_write_time(program).time_since_epoch().count(),
                      options.size.alpha, options.size.beta, options.iterations, options.compare, options.estimate,
                      options.timeout_seconds, kernel.saves_output());
  for (const host_matrix& input : kernel.given_inputs())
    code += digest({reinterpret_cast<const char*>(input.bytes.data()), input.bytes.size()});
  for (const job& work : jobs)
    for (const candidate& config : work.candidates)
      code +=
          fmt::format("\n{} {} {} {} {} {} {} {} {} {} {}", config.row.op, config.row.device, config.row.description,
                      config.row.shape, config.row.dtype, config.row.out_dtype, config.row.layout, config.row.label,
                      config.row.shard, config.row.full_name, config.row.reason);
  return digest(code);
}

// Runs the jobs in a child process, and starts another whenever a config ends it or stops answering.
class supervisor {
 public:
  supervisor(const subject& kernel, const sweep_options& options, std::vector<job>& jobs, journal& steps, outputs& out)
      : kernel_(kernel), options_(options), jobs_(jobs), steps_(steps), out_(out) {}

  void run() {
    for (show_progress(); shown_ < jobs_.size();) {
      const ending end = run_in_child([&](const sender& send) { work(send); },
                                      [&](const nlohmann::json& message) { return receive(message); });
      if (end.kind != ending::finished || shown_ < jobs_.size()) blame(end);
    }
  }

 private:
  void work(const sender& send) const {
    const std::unique_ptr<executor> device = open_device(options_.device);
    for (std::size_t j = shown_; j < jobs_.size(); ++j) {
      run_trial(
          *device, kernel_, options_, jobs_[j],
          {[&](std::optional<std::size_t> index) { send({{"running", index ? nlohmann::json(*index) : nullptr}}); },
           [&](std::size_t index) { send(journal::row_entry(j, index, jobs_[j].candidates[index].row)); }});
      send(journal::done_entry(j));
    }
  }

  f64 receive(const nlohmann::json& message) {
    running_.reset();
    if (!message.contains("running")) {
      steps_.add(message);
      show_progress();
    } else if (!message["running"].is_null()) {
      running_ = message["running"].get<std::size_t>();
    }
    return running_ ? options_.timeout_seconds : no_deadline;
  }

  void blame(const ending& end) {
    if (!running_) throw error("the sweep stopped: ", end.cause);
    result row = jobs_[shown_].candidates[*running_].row;
    row.verified = false;
    row.time_us = row.estimate_us = std::nullopt;
    row.state = end.kind == ending::timed_out ? status::hung : status::crashed;
    row.reason = end.kind == ending::timed_out ? fmt::format("no end after {} s", options_.timeout_seconds) : end.cause;
    receive(journal::row_entry(shown_, *running_, row));
  }

  void show_progress() {
    for (; shown_ < jobs_.size() && jobs_[shown_].is_done; ++shown_) {
      bar_.hide();
      out_.add(ranking_of(jobs_[shown_]));
    }
    bar_.advance(count([](const result& row) { return row.state != status::pending; }) - bar_.done());
  }

  std::size_t count(bool (*counts)(const result&)) const {
    std::size_t total = 0;
    for (const job& work : jobs_)
      for (const candidate& config : work.candidates) total += counts(config.row) ? 1 : 0;
    return total;
  }

  const subject& kernel_;
  const sweep_options& options_;
  std::vector<job>& jobs_;
  journal& steps_;
  outputs& out_;
  std::size_t shown_ = 0;  // the jobs before it are done
  std::optional<std::size_t> running_;
  progress bar_{"running", count([](const result& /*row*/) { return true; })};
};

// In this process, where a debugger or a vendor's profiler can see it.
void run_each(const subject& kernel, const sweep_options& options, std::vector<job>& jobs, outputs& out) {
  const std::unique_ptr<executor> device = open_device(options.device);
  for (job& work : jobs) {
    run_trial(*device, kernel, options, work,
              {[](std::optional<std::size_t> /*index*/) {}, [](std::size_t /*index*/) {}});
    out.add(ranking_of(work));
  }
}

}  // namespace

bool profile(const subject& kernel, const sweep_options& options, std::vector<problem> problems) {
  for (problem& task : problems) task = kernel.completed(task);
  check_apart(options.output, {options.shapes});
  outputs out(options.output, options.sweeps());
  const device_facts device = ask_device(options.device, options.sweeps(), options.compare);
  if (options.compare && !device.has_peer)
    throw error("--compare needs a vendor's library, and ", device.name, " has none built in");
  std::vector<job> jobs = plan_jobs(kernel, options, device, problems);
  fmt::print(stderr, "{}: {}\n", device.name, device.description);

  const fs::path cache = cache_folder(options.cache);
  const std::string code = build_candidates(jobs, kernel, options, device, cache / "compiled");
  if (!options.sweeps()) {
    run_each(kernel, options, jobs, out);
    return out.finish();
  }

  journal steps(cache / "sweeps" / identity_of(kernel, options, jobs, code), jobs);
  supervisor(kernel, options, jobs, steps, out).run();
  const bool is_verified = out.finish();
  // The emulator would find the same again. Times and failures are found afresh.
  if (!device.is_emulated() || !is_verified || kernel.saves_output()) steps.remove();
  return is_verified;
}

}  // namespace tile::profiler
