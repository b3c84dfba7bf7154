// An operator of several kernels. Its feed is steps{}, and in place of run() it has queue(), which runs on the host.
#pragma once

#include <tile/pipeline/dispatch.hpp>

namespace tile {

template <class Target, class Context> class step_queue {
 public:
  explicit step_queue(Context& context) : context_(context) {}

  int compute_units() const { return context_.compute_units(); }

  // Part of the launch's workspace, not initialized.
  template <class T> T* scratch(i64 count) {
    return static_cast<T*>(context_.scratch(greater<i64>(count, 1) * sizeof(T)));
  }

  // The operator's own check() must have made sure that its kernels' arguments are valid.
  template <class Pipeline = default_pipeline, class Kernel> void launch(const Kernel& kernel) {
    Pipeline::template launch<Target>(context_, kernel);
  }

 private:
  Context& context_;
};

struct steps {
  static void check() {}

  struct own_pipeline {
    template <class Target, class Context, class Kernel> static void launch(Context& context, const Kernel& kernel) {
      step_queue<Target, Context> queue(context);
      kernel.queue(queue);
    }
  };
};

}  // namespace tile
