// The profiler's view of a device. Kernels are compiled in other files, as HIP, CUDA or plain C++.
#pragma once

#include <any>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "gemm_arguments.hpp"

namespace tile::profiler {

// Queues launch number i. Consecutive launches use different copies of the inputs.
using repeated_launch = std::function<void(int)>;

struct vendor_gemm {
  std::string name;
  gemm_launcher launch;
};

// Sets up the vendor's GEMM for one problem.
using vendor_library = std::function<vendor_gemm(const gemm_arguments&)>;

// Hears which contender is about to run, so that a crash or a hang can be laid at its door.
using turn_observer = std::function<void(std::size_t)>;

struct timing {
  f64 median_us;
  f64 spread_us;  // half of the range that holds the middle half of the rounds
};

class executor {
 public:
  virtual ~executor() = default;

  virtual std::string name() const = 0;
  virtual std::string processor() const = 0;
  virtual std::string target() const = 0;        // the name of the target type that serves the processor
  virtual std::string compile_flag() const = 0;  // makes a GPU compiler produce its machine code
  virtual std::string description() const = 0;
  virtual std::any runtime() const = 0;  // the library's emulated_runtime or GPU runtime
  virtual int compute_units() const = 0;
  virtual i64 cache_bytes() const = 0;
  virtual std::optional<i64> memory_bytes() const = 0;  // nothing if it uses the host's

  virtual std::shared_ptr<void> allocate(std::size_t bytes) const = 0;
  virtual void copy(void* to, const void* from, std::size_t bytes) const = 0;

  // Microseconds for one launch that is made here and now; nothing where time means nothing.
  virtual std::optional<f64> time_once(const repeated_launch& launch) const = 0;
  // Each contender's time, taken in turns; none where time means nothing. `iterations` of 0 chooses by their length.
  virtual std::vector<timing> timings(std::span<const repeated_launch> contenders, int iterations,
                                      const turn_observer& before_turn) const = 0;
  // Only their medians.
  std::vector<std::optional<f64>> time_in_turns(std::span<const repeated_launch> contenders, int iterations) const;

  // A * B in f64, if the device is the better place to compute it.
  virtual std::optional<std::vector<f64>> reference(const gemm_arguments& arguments) const = 0;
  virtual std::optional<vendor_library> peer() const = 0;
};

std::unique_ptr<executor> open_emulator(const std::string& processor);

int gpu_count();
// `api` is "hip" or "cuda"; empty takes the one that was built in.
std::unique_ptr<executor> open_gpu(const std::string& api, int index);

// `name` is the value of --device.
std::unique_ptr<executor> open_device(const std::string& name);

}  // namespace tile::profiler
