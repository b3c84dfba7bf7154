#include "gpu_timer.hpp"
#include "reference.hpp"
#include "runtime_executor.hpp"

#ifdef TILE_BACKEND_CUDA
#include "cublas_peer.hpp"
#elif defined(TILE_PROFILER_HAS_ROCBLAS)
#include "rocblas_peer.hpp"
#endif

namespace tile::profiler {
namespace {

template <class Target, class Reference> struct reference_program {
  using target_type = Target;
  static constexpr int threads = 128;
  static constexpr int lds_bytes = 0;

  Reference reference;

  TILE_FN void operator()() const {
    const i64 patch = i64{Target::block_index()} * threads + Target::thread_index();
    if (patch < reference.patches()) reference.compute(patch);
  }
};

class gpu_executor final : public runtime_executor<device> {
 public:
  explicit gpu_executor(int index)
      : runtime_executor(device(index)), stream_(make_stream(index)), timer_(stream_.get()) {
    device_.use_stream(stream_.get());
  }

  std::string description() const override { return device_.model() + ", " + device_.processor(); }
  std::string compile_flag() const override { return gpu_api::compile_flag(device_.processor()); }
  i64 cache_bytes() const override { return device_.l2_bytes(); }

  std::optional<i64> memory_bytes() const override {
    std::size_t free = 0;
    std::size_t total = 0;
    gpu_api::check(TILE_GPU(MemGetInfo)(&free, &total), "query the GPU's memory");
    return free;
  }

  std::optional<f64> time_once(const repeated_launch& launch) const override {
    return timer_.microseconds([&] { launch(0); });
  }

  std::vector<timing> timings(std::span<const repeated_launch> contenders, int iterations,
                              const turn_observer& before_turn) const override {
    return timer_.in_turns(contenders, iterations, before_turn);
  }

  std::optional<std::vector<f64>> reference(const gemm_arguments& problem) const override {
    // The host needs a second or two for this many. Below it, the kernel under test is the only one launched.
    if (static_cast<f64>(problem.m) * static_cast<f64>(problem.n) * static_cast<f64>(problem.k) <= 0x1p32)
      return std::nullopt;
    std::vector<f64> product(problem.m * problem.n);
    const std::shared_ptr<void> on_device = allocate(product.size() * sizeof(f64));
    with_reference(problem, {static_cast<f64*>(on_device.get()), product.size()},
                   [&]<class Reference>(const Reference& work) {
                     device_.with_target([&]<class Target>(Target /*target*/) {
                       using program = reference_program<Target, Reference>;
                       device_.run(program{work}, ceil_div<i64>(work.patches(), program::threads));
                     });
                   });
    copy(product.data(), on_device.get(), product.size() * sizeof(f64));
    return product;
  }

  std::optional<vendor_library> peer() const override {
#ifdef TILE_BACKEND_CUDA
    return cublas_peer(*this, stream_.get());
#elif defined(TILE_PROFILER_HAS_ROCBLAS)
    return rocblas_peer(stream_.get());
#else
    return std::nullopt;
#endif
  }

 private:
  static owned<gpu_api::stream> make_stream(int index) {
    gpu_api::check(TILE_GPU(SetDevice)(index), "select the GPU");
    return make_owned<gpu_api::stream>(&TILE_GPU(StreamCreate), &TILE_GPU(StreamDestroy));
  }

  owned<gpu_api::stream> stream_;
  gpu_timer timer_;
};

}  // namespace

int gpu_count() { return device::count(); }

std::unique_ptr<executor> open_gpu(const std::string& api, int index) {
  if (!api.empty() && api != gpu_api::name)
    throw error("this profiler was built for ", gpu_api::name, ": run ./dev build ", api, " and use build/", api,
                "/profiler/tile-profiler");
  return std::make_unique<gpu_executor>(index);
}

}  // namespace tile::profiler
