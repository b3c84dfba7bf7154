// The configs that are built into the profiler.
#pragma once

#include <tile/tile.hpp>

#include "gemm_registry.hpp"

namespace tile::profiler {

// Device tells apart the copies of this class that are compiled for different back ends.
template <class In, class Out, order AOrder, order BOrder, class Device = device> class gemm_registration {
 public:
  gemm_registration() {
    gemm_registry().push_back({{&number_type_of<In>(), &number_type_of<Out>(), AOrder, BOrder}, &configs});
  }

 private:
  using runtime_type = typename Device::runtime_type;

  static std::vector<gemm_config> configs(const std::any& erased, const gemm_arguments& problem) {
    std::vector<gemm_config> found;
    if (const auto* runtime = std::any_cast<runtime_type>(&erased)) add_targets<TILE_TARGETS>(found, *runtime, problem);
    return found;
  }

  template <class... Targets>
  static void add_targets(std::vector<gemm_config>& found, const runtime_type& runtime, const gemm_arguments& problem) {
    (add_target<Targets>(found, runtime, problem), ...);
  }

  template <class Target>
  static void add_target(std::vector<gemm_config>& found, const runtime_type& runtime, const gemm_arguments& problem) {
    if (!Target::runs_on(runtime.processor())) return;
    // An H100 also runs sm_80's kernels. They are listed under that name, and never the default.
    const bool native = found.empty();
    const std::string prefix = native ? "" : std::string(Target::name) + "_";
    const bool large = prefers_large<Target>(problem.m, problem.n, runtime.compute_units());
    found.push_back({prefix + "large", native && large, launcher<Target, large_pipeline>(runtime)});
    found.push_back({prefix + "small", native && !large, launcher<Target, small_pipeline>(runtime)});
  }

  template <class Target, class Pipeline> static gemm_launcher launcher(const runtime_type& runtime) {
    return [gpu = device_for<Target>(runtime)](const gemm_arguments& p) {
      launch<Pipeline>(gpu, gemm<In, Out, AOrder, BOrder>{.a = {static_cast<const In*>(p.a), p.m, p.k},
                                                          .b = {static_cast<const In*>(p.b), p.k, p.n},
                                                          .d = {static_cast<Out*>(p.d), p.m, p.n},
                                                          .alpha = p.alpha,
                                                          .beta = p.beta,
                                                          .c = {static_cast<const Out*>(p.c), p.m, p.n}});
    };
  }
};

}  // namespace tile::profiler
