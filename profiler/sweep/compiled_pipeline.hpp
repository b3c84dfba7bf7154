// The part of the profiler that is compiled with each config.
#pragma once

#include <tile/tile.hpp>

#include "compiled_kernel.hpp"

namespace tile::profiler {

// Notes the size of the first kernel that follows a work plan: those before it copy, and the one after it adds parts.
template <class Device> struct watched_device : Device {
  launch_facts* seen;

  template <class Program>
  void run(const Program& program, u32 blocks, block_size size = {Program::threads, Program::lds_bytes}) const {
    if (requires { program.plan; } && seen->waves == 0)
      *seen = {size.threads / Program::target_type::wave_size, size.lds_bytes};
    Device::run(program, blocks, size);
  }
};

template <class Pipeline> struct unscheduled : std::type_identity<Pipeline> {};
template <class Pipeline> struct unscheduled<well_scheduled<Pipeline>> : std::type_identity<Pipeline> {};
template <class Pipeline, class Scheduler, int... Count>
struct unscheduled<with_scheduler<Pipeline, Scheduler, Count...>> : std::type_identity<Pipeline> {};

// Device tells apart the copies of this class that are compiled for different back ends.
template <class Recipe, class Target, class Pipeline, class Device = device_for<Target>>
class compiled_pipeline final : public compiled_kernel {
 public:
  explicit compiled_pipeline(const std::any& runtime, Pipeline pipeline = {})
      : device_(std::any_cast<const typename Device::runtime_type&>(runtime)), pipeline_(pipeline) {}

  std::size_t workspace_bytes(const problem_size& size) const override {
    return workspace_size(watched_device<Device>{device_, nullptr}, kernel_from<Recipe>(size), pipeline_);
  }

  model_inputs traits(const problem_size& size) const override {
    using bare = typename unscheduled<Pipeline>::type;
    return {bare::template traits<Target, feed_of<kernel_of<Recipe>>>(), traits_of(kernel_from<Recipe>(size)),
            well_scheduled<bare>::template may_split<kernel_of<Recipe>>};
  }

  launch_facts launch(const kernel_call& call, [[maybe_unused]] bool counts) const override {
    launch_facts facts;
    watched_device<Device> watched{device_, &facts};
#ifdef TILE_BACKEND_EMULATOR
    emu::counters counted;
    if (counts) watched.count_into(&counted);
#endif
    tile::launch(watched, kernel_from<Recipe>(call.size, call.memory), pipeline_,
                 {call.workspace, call.workspace_bytes});
#ifdef TILE_BACKEND_EMULATOR
    const emu::counts total = counted.total();
    if (counts)
      facts.counts = {total.lds_cycles, total.lds_conflict_cycles, total.global_read_bytes + total.global_write_bytes};
#endif
    return facts;
  }

 private:
  Device device_;
  Pipeline pipeline_;
};

// Empty if the config suits the kernel.
template <class Recipe, class Target> std::string_view reason_against(const pipeline_config& config, bool splits) {
  if (splits && !splits_along_k<kernel_of<Recipe>>) return rules::splits_k.text;
  return why_invalid<Target, feed_of<kernel_of<Recipe>>>(config).text;
}

}  // namespace tile::profiler
