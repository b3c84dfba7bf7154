// The configs that are built into the profiler.
#pragma once

#include <algorithm>
#include <set>

#include "gemm_recipe.hpp"
#include "gemm_registry.hpp"
#include "sweep/compiled_pipeline.hpp"

namespace tile::profiler {

enum class layout { rr, rc, cr, cc };
enum class configs { small, two, all };

// A default pipeline, with the workers that the cost model would choose, or with others. Both are the same kernel.
template <class Pipeline> struct with_workers {
  u32 workers;  // 0 lets the model choose

  template <class Target, class Context, class Kernel> void launch(Context& context, const Kernel& kernel) const {
    if (workers != 0) return well_scheduled<Pipeline>::template launch<Target>(context, kernel, workers);
    well_scheduled<Pipeline>::template launch<Target>(context, kernel);
  }
};
template <class Pipeline> struct unscheduled<with_workers<Pipeline>> : std::type_identity<Pipeline> {};

// The numbers of workers that the model weighs and does not choose. 1 splits nothing.
inline std::set<u32> other_splits(const cost_model& model) {
  std::set<u32> workers{1};
  model.for_each_split([&](u32 count) { workers.insert(count); });
  workers.erase(model.best(true).workers);
  return workers;
}

// For gfx942 and f16, a first sweep needs no compiler.
using sampler =
    type_list<register_staged<tile_shape{32, 32, 32, 1, 2}>, register_staged<tile_shape{32, 64, 64, 2, 2}>,
              register_staged<tile_shape{64, 128, 32, 2, 2}, staging{1, 2}>,
              register_staged<tile_shape{128, 128, 32, 2, 2}>, register_staged<tile_shape{128, 128, 32, 2, 2, 32}>,
              register_staged<tile_shape{192, 128, 32, 2, 2}, staging{}, policies_with<wave_level, 8>>,
              ping_pong<tile_shape{128, 256, 32, 2, 4}>, async_copy<tile_shape{128, 128, 32, 2, 2}>,
              no_lds<tile_shape{64, 64, 32, 2, 2}>>;

// Device tells apart the copies of this class that are compiled for different back ends.
template <class In, class Out, layout Layout, configs Built, class Device = device> class gemm_registration {
  static constexpr order a_order = Layout == layout::rr || Layout == layout::rc ? row_major : col_major;
  static constexpr order b_order = Layout == layout::rr || Layout == layout::cr ? row_major : col_major;
  using recipe = gemm_recipe<In, Out, a_order, b_order>;
  using kernel = kernel_of<recipe>;

 public:
  gemm_registration() {
    gemm_registry().push_back({{&number_type_of<In>(), &number_type_of<Out>(), a_order, b_order}, &configs_for});
  }

 private:
  struct model_context {
    int units;
    int compute_units() const { return units; }
  };

  static std::vector<built_in_config> configs_for(const device_facts& device, const problem_size& size) {
    std::vector<built_in_config> found;
#ifdef TILE_BACKEND_EMULATOR
    if (!device.is_emulated()) return found;
#else
    if (device.is_emulated()) return found;
#endif
    arch::for_each_type(type_list<TILE_TARGETS>{}, [&]<class Target>(std::type_identity<Target> /*target*/) {
      // Only gfx942 has instructions for the FNUZ types.
      if constexpr (!one_of<In, e4m3fnuz, e5m2fnuz> || Target::name == "gfx942") {
        if (Target::runs_on(device.processor)) add_target<Target>(found, device, kernel_from<recipe>(size));
      }
    });
    return found;
  }

  template <class... Pipelines> static constexpr int count_of(type_list<Pipelines...> /*list*/) {
    return sizeof...(Pipelines);
  }

  template <class Target, class Large, class Small, class... Others>
  static auto built(type_list<Large, Small, Others...> all) {
    // nvcc is the slowest compiler and Hopper has the most pipelines, so NVIDIA gets fewer in the rarer layouts.
    constexpr bool is_thinned = Target::name.starts_with("sm_") && Layout != layout::rc;
    constexpr bool is_one_of_many =
        count_of(type_list<TILE_TARGETS>{}) > 2 && Target::name != "gfx942" && Layout != layout::rc;
    if constexpr (Built == configs::small || (Target::name == "sm_80" && Built == configs::two) ||
                  (is_thinned && (Built == configs::two || Target::name == "sm_80")))
      return type_list<Small>{};
    else if constexpr (Built == configs::two || is_one_of_many || (is_thinned && std::is_same_v<In, f16>))
      return type_list<Large, Small>{};
    else
      return all;
  }

  template <class Target, class Pipeline> static kernel_opener opener(Pipeline pipeline) {
    return [pipeline](const std::any& runtime) {
      return std::unique_ptr<compiled_kernel>(new compiled_pipeline<recipe, Target, Pipeline>(runtime, pipeline));
    };
  }

  template <class Target>
  static void add_target(std::vector<built_in_config>& found, const device_facts& device, const kernel& problem) {
    // An H100 also runs sm_80's kernels. They are listed under that name, and are never the default.
    const std::string prefix = found.empty() ? "" : std::string(Target::name) + "_";
    using pipelines = decltype(built<Target>(default_pipelines<Target, kernel>{}));
    const int chosen =
        prefix.empty() ? fastest<Target>(model_context{device.compute_units}, problem, pipelines{}).index : -1;
    int index = 0;
    arch::for_each_type(pipelines{}, [&]<class Pipeline>(std::type_identity<Pipeline> /*pipeline*/) {
      const int place = count_of(pipelines{}) == 1 ? 1 : index;
      launch_config config = config_of(well_scheduled<Pipeline>{});
      const std::string size = std::to_string(config.shape.m) + "x" + std::to_string(config.shape.n);
      const bool is_taken = std::ranges::count(found, prefix + size, &built_in_config::name) > 0;
      const std::string name = prefix + (place == 0 ? "large" : place == 1 ? "small" : is_taken ? config.name() : size);
      found.push_back({name, config, index++ == chosen, opener<Target>(with_workers<Pipeline>{0})});

      // The emulator's few compute units say nothing of how a GPU should split K.
      if (device.is_emulated() || !prefix.empty() || !well_scheduled<Pipeline>::template may_split<kernel>) return;
      config.scheduler = "stream_k";
      for (const u32 workers : other_splits(
               {Pipeline::template traits<Target, feed_of<kernel>>(), traits_of(problem), device.compute_units})) {
        config.split = workers;
        found.push_back({is_taken ? config.name() : name + "-stream_k" + std::to_string(workers), config, false,
                         opener<Target>(with_workers<Pipeline>{workers})});
      }
    });

    if constexpr ((Target::name == "gfx90a" || Target::name == "gfx942") && sizeof(In) == 2 && Layout == layout::rc &&
                  Built == configs::all) {
      found.push_back({"four_waves", config_of(four_waves<In>{}), false, opener<Target>(four_waves<In>{})});
      if constexpr (Target::name == "gfx942" && std::is_same_v<In, f16>)
        arch::for_each_type(sampler{}, [&]<class Pipeline>(std::type_identity<Pipeline> /*pipeline*/) {
          const launch_config config = config_of(Pipeline{});
          found.push_back({config.name(), config, false, opener<Target>(Pipeline{})});
        });
    }
  }
};

}  // namespace tile::profiler
