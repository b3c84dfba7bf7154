// Dispatch by a tuning file. It is apart from <tile/tile.hpp> because the JSON parser takes a while to compile.
#pragma once

#include <arch/core/number_names.hpp>
#include <charconv>
#include <tile/host/tuning_file.hpp>
#include <tile/pipeline/launch_config.hpp>
#include <tile/tile.hpp>

namespace tile {

// Stands in launch() for a pipeline. For a problem that the file lists, it runs the best of the ranked configs that
// are compiled in: the target's defaults, and the Winners. The cost model chooses for other problems.
template <class... Winners> class tuned {
 public:
  template <class Device> tuned(const Device& device, const std::string& path) : file_(tuning_file::read(path)) {
    file_.check_device(path, device.processor(), device.compute_units());
  }

  template <class Target, class Context, class Kernel> void launch(Context& context, const Kernel& kernel) const {
    const auto listed = file_.rankings.find(problem_key(kernel));
    if (listed != file_.rankings.end())
      for (const std::string& name : listed->second)
        if ((launch_if_named<Target>(context, kernel, name, Winners{}) || ...) ||
            launch_default_if_named<Target>(context, kernel, name, default_pipelines<Target, Kernel>{}))
          return;
    default_pipeline::launch<Target>(context, kernel);
  }

 private:
  template <class Kernel> tuning_file::problem problem_key(const Kernel& kernel) const {
    using feed_type = feed_of<Kernel>;
    const feed_type feed = kernel.feed();
    // Only the stock GEMM is tuned for several output types in one file.
    std::string_view output;
    if constexpr (requires { typename decltype(kernel.d)::value_type; })
      if (file_.op == "gemm") output = number_name<typename decltype(kernel.d)::value_type>;
    return {std::string(number_name<typename feed_type::left_type>),
            std::string(output),
            layout_name<feed_type>(),
            feed.a.rows,
            feed.b.cols,
            feed.k()};
  }

  template <class Pipeline> static const std::string& name_of() {
    static const std::string name = config_of(Pipeline{}).name();
    return name;
  }

  template <class Target, class Context, class Kernel, class Tuned, class Pipeline>
  static bool launch_if_named(Context& context, const Kernel& kernel, std::string_view name,
                              tuned_for<Tuned, Pipeline> /*winner*/) {
    if constexpr (std::is_same_v<Target, Tuned>) return launch_if_named<Target>(context, kernel, name, Pipeline{});
    return false;
  }

  template <class Target, class Context, class Kernel, class Pipeline>
  static bool launch_if_named(Context& context, const Kernel& kernel, std::string_view name, Pipeline /*pipeline*/) {
    if (name != name_of<Pipeline>()) return false;
    Pipeline::template launch<Target>(context, kernel);
    return true;
  }

  template <class Target, class Context, class Kernel, class... Pipelines>
  static bool launch_default_if_named(Context& context, const Kernel& kernel, std::string_view name,
                                      type_list<Pipelines...> /*defaults*/) {
    return ((launch_if_named<Target>(context, kernel, name, well_scheduled<Pipelines>{}) ||
             launch_split_if_named<Target, Pipelines>(context, kernel, name)) ||
            ...);
  }

  // A default that may split is compiled with stream_k, so it can take any number of workers.
  template <class Target, class Pipeline, class Context, class Kernel>
  static bool launch_split_if_named(Context& context, const Kernel& kernel, std::string_view name) {
    if constexpr (well_scheduled<Pipeline>::template may_split<Kernel>) {
      const std::string& start = name_of<with_scheduler<Pipeline, stream_k>>();
      if (name.starts_with(start)) {
        stream_k scheduler;
        std::from_chars(name.data() + start.size(), name.data() + name.size(), scheduler.workers);
        Pipeline::template launch<Target>(context, kernel, scheduler);
        return true;
      }
    }
    return false;
  }

  tuning_file file_;
};

template <class Device> tuned(const Device&, const std::string&) -> tuned<>;

}  // namespace tile
