#pragma once

#include <tile/host/device.hpp>
#include <tile/pipeline/dispatch.hpp>
#include <tile/pipeline/validation.hpp>
#include <vector>

namespace tile {

// Device memory for a launch's parts of split tiles and aligned copies of operands. It need not be initialized, and can
// be used again by the next launch on the same stream.
struct workspace {
  void* data = nullptr;
  std::size_t bytes = 0;
};

// What a pipeline sees of the device during one launch. One that only measures queues nothing.
template <class Device> class launch_context {
 public:
  static constexpr std::size_t alignment = 256;

  launch_context(const Device& device, workspace supplied, bool only_measures)
      : device_(device), supplied_(supplied), only_measures_(only_measures) {
    if (reinterpret_cast<u64>(supplied.data) % alignment != 0)
      throw error("the workspace is not aligned to ", alignment, " bytes");
  }

  const Device& device() const { return device_; }
  int compute_units() const { return device_.compute_units(); }
  std::size_t scratch_bytes() const { return used_; }
  bool ends_with_copy() const { return ends_with_copy_; }

  void* scratch(std::size_t bytes) {
    const std::size_t start = used_;
    used_ += round_up(bytes, alignment);
    if (only_measures_) return reinterpret_cast<void*>(alignment);  // NOLINT(performance-no-int-to-ptr)
    if (supplied_.data == nullptr) return allocated_.emplace_back(device_.scratch(bytes)).get();
    if (used_ > supplied_.bytes)
      throw error("the workspace of ", supplied_.bytes, " bytes is too small: ask workspace_size()");
    return static_cast<char*>(supplied_.data) + start;
  }

  template <class Program, class... Size> void run(const Program& program, u32 blocks, Size... size) {
    ends_with_copy_ = requires { Program::is_copy; };
    if (!only_measures_) device_.run(program, blocks, size...);
  }

  template <class Pipeline, class Kernel> void launch(const Pipeline& pipeline, const Kernel& kernel) {
    kernel.feed().check();
    if constexpr (requires { kernel.check(); }) kernel.check();
    device_.with_target([&]<class Target>(Target /*target*/) { pipeline.template launch<Target>(*this, kernel); });
  }

 private:
  const Device& device_;
  workspace supplied_;
  bool only_measures_;
  bool ends_with_copy_ = false;
  std::size_t used_ = 0;
  std::vector<typename Device::scratch_memory> allocated_;
};

namespace detail {

// The first of the targets on which a launch breaks a rule.
template <class Kernel, class Pipeline, class... Targets> struct verdict {
  static constexpr int id = 0;
  using target = void;
};

template <class Kernel, class Pipeline, class First, class... Others>
struct verdict<Kernel, Pipeline, First, Others...> {
  using rest = verdict<Kernel, Pipeline, Others...>;
  static constexpr int on_first = why_launch_is_invalid<First, Kernel, Pipeline>().id;
  static constexpr int id = on_first != 0 ? on_first : rest::id;
  using target = std::conditional_t<on_first != 0, First, typename rest::target>;
};

template <class Kernel, class Pipeline, class Runtime, class... Targets>
verdict<Kernel, Pipeline, Targets...> verdict_on(const basic_device<Runtime, Targets...>* device);
template <class Kernel, class Pipeline> verdict<Kernel, Pipeline> verdict_on(const void* other_device);

}  // namespace detail

// Queues a kernel on the device. Invalid arguments throw before the output is touched. Without a workspace, what is
// needed is allocated and freed in stream order.
template <class Pipeline = default_pipeline, class Device, class Kernel>
void launch(const Device& device, const Kernel& kernel, const Pipeline& pipeline = {}, workspace supplied = {}) {
  // Here a misuse is one error, next to the caller's line. Further in, it would set off dozens.
  using verdict = decltype(detail::verdict_on<Kernel, Pipeline>(&device));
  static_cast<void>(broken_rule<verdict::id, typename verdict::target>{});
  if constexpr (verdict::id == 0) launch_context<Device>(device, supplied, false).launch(pipeline, kernel);
}

// The bytes of workspace that this launch needs. They depend on the sizes and on the operands' alignment.
template <class Pipeline = default_pipeline, class Device, class Kernel>
std::size_t workspace_size(const Device& device, const Kernel& kernel, const Pipeline& pipeline = {}) {
  launch_context<Device> context(device, {}, true);
  using verdict = decltype(detail::verdict_on<Kernel, Pipeline>(&device));
  static_cast<void>(broken_rule<verdict::id, typename verdict::target>{});
  if constexpr (verdict::id == 0) context.launch(pipeline, kernel);
  return context.scratch_bytes();
}

// A pipeline with a scheduler other than its own.
template <class Pipeline, class Scheduler> struct scheduled_pipeline {
  Scheduler scheduler{};
  Pipeline pipeline{};

  template <class Target, class Kernel> static constexpr rule why_invalid() {
    return why_schedule_is_invalid<Target, Kernel, Pipeline, Scheduler>();
  }

  template <class Target, class Context, class Kernel> void launch(Context& context, const Kernel& kernel) const {
    pipeline.template launch<Target>(context, kernel, scheduler);
  }
};

template <class Pipeline, class Scheduler>
constexpr scheduled_pipeline<Pipeline, Scheduler> scheduled(const Scheduler& scheduler, const Pipeline& pipeline = {}) {
  return {scheduler, pipeline};
}

}  // namespace tile
