// Chooses among a target's default pipelines, and how to split K, by the cost model.
#pragma once

#include <tile/pipeline/cost_model.hpp>
#include <tile/pipeline/defaults.hpp>

namespace tile {

// A pipeline with the scheduler that suits the problem.
template <class Pipeline> struct well_scheduled {
  // A loop over tiles would cost the largest staged pipelines their last registers.
  template <class Kernel>
  static constexpr bool may_split =
      splits_along_k<Kernel> && (Pipeline::is_persistent || sum_words<feed_of<Kernel>>(Pipeline::shape) <= 64 * 128);

  template <class Target, class Kernel> static constexpr rule why_invalid() {
    return why_launch_is_invalid<Target, Kernel, Pipeline>();
  }

  template <class Target, class Context, class Kernel>
  static estimate estimate_for(const Context& context, const Kernel& kernel, const problem_traits& problem) {
    if (!Pipeline::can_address(kernel.feed())) return {3e38F, 1};
    return cost_model(Pipeline::template traits<Target, feed_of<Kernel>>(), problem, context.compute_units())
        .best(may_split<Kernel>);
  }

  template <class Target, class Context, class Kernel> static void launch(Context& context, const Kernel& kernel) {
    launch<Target>(context, kernel, estimate_for<Target>(context, kernel, traits_of(kernel)).workers);
  }

  template <class Target, class Context, class Kernel>
  static void launch(Context& context, const Kernel& kernel, u32 workers) {
    if constexpr (may_split<Kernel>)
      Pipeline::template launch<Target>(context, kernel, stream_k{workers});
    else
      Pipeline::template launch<Target>(context, kernel);
  }
};

template <class Target, class Kernel, class Pipeline, class Scheduler> constexpr rule why_schedule_is_invalid() {
  return Scheduler::splits && !splits_along_k<Kernel> ? rules::splits_k
                                                      : why_launch_is_invalid<Target, Kernel, Pipeline>();
}

// A scheduler as part of a type, so that one type names a whole config.
template <class Pipeline, class Scheduler, int... Count> struct with_scheduler {
  template <class Target, class Kernel> static constexpr rule why_invalid() {
    return why_schedule_is_invalid<Target, Kernel, Pipeline, Scheduler>();
  }

  template <class Target, class Context, class Kernel> static void launch(Context& context, const Kernel& kernel) {
    Pipeline::template launch<Target>(context, kernel, Scheduler{Count...});
  }
};

template <class Mapping, u32 Band> struct policies_with : default_policies {
  using mapping = Mapping;
  using tile_order = banded_order<Band>;
};

struct pipeline_choice {
  int index;
  u32 workers;
};

// The pipeline that should be fastest.
template <class Target, class Context, class Kernel, class... Pipelines>
pipeline_choice fastest(const Context& context, const Kernel& kernel, type_list<Pipelines...> /*candidates*/) {
  const problem_traits problem = traits_of(kernel);
  const estimate all[] = {well_scheduled<Pipelines>::template estimate_for<Target>(context, kernel, problem)...};
  int best = 0;
  for (int i = 1; i < static_cast<int>(sizeof...(Pipelines)); ++i)
    best = all[i].microseconds < all[best].microseconds ? i : best;
  return {best, all[best].workers};
}

// A kernel may offer another that gives the same result sooner on a target.
template <class Kernel, class Target>
concept has_stand_in = requires(const Kernel& kernel) { kernel.template stand_in<Target>(); };

struct default_pipeline {
  // A feed that is no product brings its pipeline with it.
  template <class Target, class Context, class Kernel, class Own = typename feed_of<Kernel>::own_pipeline>
  static void launch(Context& context, const Kernel& kernel) {
    Own::template launch<Target>(context, kernel);
  }

  template <class Target, class Context, has_stand_in<Target> Kernel>
  static void launch(Context& context, const Kernel& kernel) {
    launch<Target>(context, kernel.template stand_in<Target>());
  }

  template <class Target, class Context, class Kernel>
    requires(!requires { typename feed_of<Kernel>::own_pipeline; } && !has_stand_in<Kernel, Target>)
  static void launch(Context& context, const Kernel& kernel) {
    pipeline_choice choice = fastest<Target>(context, kernel, default_pipelines<Target, Kernel>{});
    arch::for_each_type(default_pipelines<Target, Kernel>{},
                        [&]<class Pipeline>(std::type_identity<Pipeline> /*candidate*/) {
                          if (choice.index-- == 0)
                            well_scheduled<Pipeline>::template launch<Target>(context, kernel, choice.workers);
                        });
  }
};

// A pipeline for one target of a program that may have others. Those keep their defaults.
template <class Tuned, class Pipeline> struct tuned_for {
  template <class Target> using choice = std::conditional_t<std::is_same_v<Target, Tuned>, Pipeline, default_pipeline>;

  template <class Target, class Kernel> static constexpr rule why_invalid() {
    return why_launch_is_invalid<Target, Kernel, choice<Target>>();
  }

  template <class Target, class Context, class Kernel> static void launch(Context& context, const Kernel& kernel) {
    choice<Target>::template launch<Target>(context, kernel);
  }
};

// Only the target's default for large problems, or for small ones: quicker to compile than all of them.
template <bool Large> struct one_default_pipeline {
  template <class First, class Second, class... Rest>
  static std::conditional_t<Large, First, Second> pick(type_list<First, Second, Rest...> candidates);
  template <class Only> static Only pick(type_list<Only> candidates);

  template <class Target, class Context, class Kernel, class... Scheduler>
  static void launch(Context& context, const Kernel& kernel, const Scheduler&... scheduler) {
    decltype(pick(default_pipelines<Target, Kernel>{}))::template launch<Target>(context, kernel, scheduler...);
  }
};

using large_pipeline = one_default_pipeline<true>;
using small_pipeline = one_default_pipeline<false>;

}  // namespace tile
