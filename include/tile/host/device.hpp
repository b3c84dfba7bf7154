// A device is a runtime and the targets that its kernels are compiled for.
#pragma once

#include <tile/core/error.hpp>
#include <tile/core/targets.hpp>

#if defined(TILE_BACKEND_CUDA)
#include <tile/host/cuda_runtime.hpp>
#elif defined(TILE_BACKEND_HIP)
#include <tile/host/gpu_runtime.hpp>
#else
#include <tile/host/emulated_runtime.hpp>
#endif

namespace tile {

template <class Runtime, target First, target... Others> class basic_device : public Runtime {
 public:
  using runtime_type = Runtime;

  // The first GPU, or an emulation of the first target.
  basic_device() : basic_device(default_runtime()) {}

  // A GPU's index and stream, or the architecture to emulate.
  template <class... Arguments>
    requires std::constructible_from<Runtime, Arguments...>
  explicit basic_device(const Arguments&... arguments) : Runtime(arguments...) {
    if (!supports(this->processor()))
      throw error(this->name(), " is a ", this->processor(), ", but this program was built for ",
                  (std::string(First::name) + ... + (", " + std::string(Others::name))), ": ",
                  this->missing_target_advice());
  }

  static constexpr bool supports(std::string_view processor) {
    return (First::runs_on(processor) || ... || Others::runs_on(processor));
  }

  // Calls visit(Target{}) for the first target that runs on this device.
  template <class Visit> void with_target(Visit visit) const {
    const auto attempt = [&]<class Target>(Target target) {
      if (!Target::runs_on(this->processor())) return false;
      visit(target);
      return true;
    };
    static_cast<void>((attempt(First{}) || ... || attempt(Others{})));
  }

 private:
  static Runtime default_runtime() {
    if constexpr (std::default_initializable<Runtime>)
      return Runtime();
    else
      return Runtime(First::name);
  }
};

#if defined(TILE_BACKEND_EMULATOR)
template <target... Targets> using emulator = basic_device<emulated_runtime, Targets...>;
template <target... Targets> using device_for = emulator<Targets...>;
#elif defined(TILE_BACKEND_CUDA)
template <target... Targets> using device_for = basic_device<cuda_runtime, Targets...>;
#else
template <target... Targets> using device_for = basic_device<gpu_runtime, Targets...>;
#endif

using device = device_for<TILE_TARGETS>;

}  // namespace tile
