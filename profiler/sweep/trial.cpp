#include "trial.hpp"

#include <fmt/format.h>

#include "device_operands.hpp"
#include "estimate.hpp"

namespace tile::profiler {
namespace {

host_operands make_data(const subject& kernel, const std::vector<operand>& roles) {
  host_operands data;
  for (const operand& role : roles) {
    const number_type& type = number_type_named(role.type);
    if (data.size() < kernel.given_inputs().size())
      data.push_back(with_order(kernel.given_inputs()[data.size()], role.storage));
    else if (role.is_output)
      data.push_back({&type, role.rows, role.cols, role.storage});
    else if (role.value != nullptr)
      data.push_back(matrix_of(type, role.rows, role.cols, role.storage, role.value));
    else
      data.push_back(random_matrix(type, role.rows, role.cols, role.storage, data.size() + 1));
  }
  return data;
}

class trial {
 public:
  trial(const executor& device, const subject& kernel, const sweep_options& options, job& work,
        const trial_observer& observer)
      : device_(device), kernel_(kernel), options_(options), work_(work), observer_(observer) {}

  void run() {
    std::size_t workspace_bytes = 0;
    for (std::size_t i = 0; i < work_.candidates.size(); ++i) workspace_bytes = std::max(workspace_bytes, open(i));
    observer_.running(std::nullopt);
    const std::shared_ptr<void> workspace = device_.allocate(workspace_bytes);
    call_ = {work_.checked.size, {}, workspace.get(), workspace_bytes};

    for (const auto& [index, compiled] : opened_)
      if (row(index).state == status::pending || (kernel_.saves_output() && verdicts_.empty())) verify(index);
    time();
    if (kernel_.saves_output()) save();
  }

 private:
  result& row(std::size_t index) const { return work_.candidates[index].row; }

  // Returns the workspace that it needs.
  std::size_t open(std::size_t index) {
    if (row(index).state != status::pending && row(index).state != status::verified) return 0;
    observer_.running(index);
    std::unique_ptr<compiled_kernel> compiled = work_.candidates[index].open(device_.runtime());
    try {
      const std::size_t bytes = compiled->workspace_bytes(work_.checked.size);
      opened_[index] = std::move(compiled);
      return bytes;
    } catch (const error& refusal) {
      row(index).state = status::refused;
      row(index).reason = refusal.what();
      observer_.changed(index);
      return 0;
    }
  }

  kernel_call call(int launch) const {
    kernel_call made = call_;
    made.memory = on_device_.memory(launch);
    return made;
  }

  void verify(std::size_t index) {
    const compiled_kernel& compiled = *opened_[index];
    result& found = row(index);
    const bool estimates = options_.estimate || (options_.sweeps() && found.is_emulated());
    on_device_.poison_outputs(data_);
    observer_.running(index);
    launch_facts seen;
    const std::optional<f64> first_time =
        device_.time_once([&](int launch) { seen = compiled.launch(call(launch), estimates); });
    on_device_.download_outputs(data_);
    observer_.running(std::nullopt);

    const verdict judged = judge();
    found.verified = judged.verified;
    found.error = judged.error;
    found.state = judged.verified ? status::verified : status::wrong;
    if (judged.verified && options_.iterations == 1) found.time_us = first_time;
    if (judged.verified && estimates) add_estimate(work_.candidates[index], compiled.traits(work_.task.size), seen);
    if (!judged.verified) on_device_.upload_inputs(data_);  // it may have written anywhere
    observer_.changed(index);
  }

  // Most configs add in the same order, and give the same bits.
  verdict judge() {
    std::vector<std::size_t> hashes;
    for (std::size_t i = 0; i < data_.size(); ++i)
      if (roles_[i].is_output)
        hashes.push_back(std::hash<std::string_view>{}(
            {reinterpret_cast<const char*>(data_[i].bytes.data()), data_[i].bytes.size()}));
    if (!verdicts_.contains(hashes)) verdicts_[hashes] = judge_(data_);
    return verdicts_[hashes];
  }

  void time() {
    std::vector<std::size_t> indices;
    std::vector<repeated_launch> contenders;
    for (const auto& [index, compiled] : opened_) {
      if (!row(index).verified) continue;
      indices.push_back(index);
      contenders.emplace_back([this, ours = compiled.get()](int launch) { ours->launch(call(launch), false); });
    }
    if (contenders.empty()) return;

    const std::optional<peer_launch> peer = options_.compare ? kernel_.peer(device_, work_.checked) : std::nullopt;
    std::optional<f64> peer_time;
    if (peer) peer_time = device_.time_once(contenders.emplace_back([&](int launch) { peer->launch(call(launch)); }));
    std::vector<timing> times;
    if (options_.iterations != 1)
      times = device_.timings(contenders, options_.iterations, [&](std::size_t who) {
        observer_.running(who < indices.size() ? std::optional(indices[who]) : std::nullopt);
      });
    observer_.running(std::nullopt);

    for (std::size_t who = 0; who < indices.size(); ++who) {
      result& timed = row(indices[who]);
      if (!times.empty())
        std::tie(timed.time_us, timed.spread_us) = std::pair(times[who].median_us, times[who].spread_us);
      if (peer)
        std::tie(timed.peer, timed.peer_time_us) =
            std::pair(peer->name, times.empty() ? peer_time : times.back().median_us);
      observer_.changed(indices[who]);
    }
  }

  void save() const {
    if (verdicts_.empty() || std::ranges::any_of(work_.candidates, &result::has_failed, &candidate::row))
      fmt::print(stderr, "The output was not written: the result is not verified\n");
    else
      kernel_.save_output(data_);
  }

  const executor& device_;
  const subject& kernel_;
  const sweep_options& options_;
  job& work_;
  const trial_observer& observer_;

  std::vector<operand> roles_ = kernel_.operands_of(work_.checked);
  host_operands data_ = make_data(kernel_, roles_);
  judge_function judge_ = kernel_.judge_of(device_, work_.checked, data_);
  device_operands on_device_{device_, data_, roles_, options_.iterations != 1};
  kernel_call call_{};
  std::map<std::size_t, std::unique_ptr<compiled_kernel>> opened_;
  std::map<std::vector<std::size_t>, verdict> verdicts_;
};

}  // namespace

void run_trial(const executor& device, const subject& kernel, const sweep_options& options, job& work,
               const trial_observer& observer) {
  trial(device, kernel, options, work, observer).run();
}

}  // namespace tile::profiler
