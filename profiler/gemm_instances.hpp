// The configs that are built into the profiler.
#pragma once

#include <tile/tile.hpp>

#include "gemm_registry.hpp"

namespace tile::profiler {

enum class layout { rr, rc, cr, cc };
enum class configs { small, two, all };

// Device tells apart the copies of this class that are compiled for different back ends.
template <class In, class Out, layout Layout, configs Built, class Device = device> class gemm_registration {
  static constexpr order a_order = Layout == layout::rr || Layout == layout::rc ? row_major : col_major;
  static constexpr order b_order = Layout == layout::rr || Layout == layout::cr ? row_major : col_major;
  using kernel = gemm<In, Out, a_order, b_order>;
  using runtime_type = typename Device::runtime_type;

 public:
  gemm_registration() {
    gemm_registry().push_back({{&number_type_of<In>(), &number_type_of<Out>(), a_order, b_order}, &configs_for});
  }

 private:
  static kernel kernel_of(const gemm_arguments& p) {
    return {{static_cast<const In*>(p.a), p.m, p.k},      {static_cast<const In*>(p.b), p.k, p.n},
            {static_cast<Out*>(p.d), p.m, p.n},           static_cast<typename kernel::scalar>(p.alpha),
            static_cast<typename kernel::scalar>(p.beta), {static_cast<const Out*>(p.c), p.m, p.n}};
  }

  static std::vector<gemm_config> configs_for(const std::any& erased, gemm_arguments problem) {
    std::vector<gemm_config> found;
    const auto* runtime = std::any_cast<runtime_type>(&erased);
    // Nothing is allocated yet. Only the alignment of the pointers counts here.
    alignas(256) static char somewhere;
    problem.a = problem.b = problem.c = problem.d = &somewhere;
    arch::for_each_type(type_list<TILE_TARGETS>{}, [&]<class Target>(std::type_identity<Target> /*target*/) {
      // Only gfx942 has instructions for the FNUZ types.
      if constexpr (!one_of<In, e4m3fnuz, e5m2fnuz> || Target::name == "gfx942") {
        if (runtime != nullptr && Target::runs_on(runtime->processor()))
          add_target<Target>(found, device_for<Target>(*runtime), kernel_of(problem));
      }
    });
    return found;
  }

  template <class Target, class Large, class Small, class... Others>
  static auto built(type_list<Large, Small, Others...> all) {
    // nvcc is the slowest compiler and Hopper has the most pipelines, so NVIDIA gets fewer in the rarer layouts.
    constexpr bool is_thinned = Target::name.starts_with("sm_") && Layout != layout::rc;
    if constexpr (Built == configs::small || (Target::name == "sm_80" && Built == configs::two) ||
                  (is_thinned && (Built == configs::two || Target::name == "sm_80")))
      return type_list<Small>{};
    else if constexpr (Built == configs::two || (is_thinned && std::is_same_v<In, f16>))
      return type_list<Large, Small>{};
    else
      return all;
  }

  template <class... Pipelines> static int count_of(type_list<Pipelines...> /*list*/) { return sizeof...(Pipelines); }

  template <class Target>
  static void add_target(std::vector<gemm_config>& found, const device_for<Target>& gpu, const kernel& problem) {
    // An H100 also runs sm_80's kernels. They are listed under that name, and are never the default.
    const std::string prefix = found.empty() ? "" : std::string(Target::name) + "_";
    const auto add = [&]<class Pipeline>(Pipeline pipeline, const std::string& name, bool is_default) {
      found.push_back({prefix + name, is_default && prefix.empty(), workspace_size(gpu, problem, pipeline),
                       [gpu](const gemm_arguments& p) {
                         launch(gpu, kernel_of(p), Pipeline{}, {p.workspace, p.workspace_bytes});
                       }});
    };

    using pipelines = decltype(built<Target>(default_pipelines<Target, kernel>{}));
    const int chosen = fastest<Target>(gpu, problem, pipelines{});
    int index = 0;
    arch::for_each_type(pipelines{}, [&]<class Pipeline>(std::type_identity<Pipeline> /*pipeline*/) {
      const int place = count_of(pipelines{}) == 1 ? 1 : index;
      const std::string size = std::to_string(Pipeline::shape.m) + "x" + std::to_string(Pipeline::shape.n);
      add(well_scheduled<Pipeline>{}, place == 0 ? "large" : place == 1 ? "small" : size, index++ == chosen);
    });
    if constexpr ((Target::name == "gfx90a" || Target::name == "gfx942") && sizeof(In) == 2 && Layout == layout::rc &&
                  Built == configs::all)
      add(four_waves<In>{}, "four_waves", false);
  }
};

}  // namespace tile::profiler
