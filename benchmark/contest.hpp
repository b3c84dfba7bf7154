// Times our way and its peers in turns, as the profiler does, after checking that they agree.
#pragma once

#include <cmath>
#include <cstdio>
#include <tile/host/buffer.hpp>
#include <tile/host/device.hpp>

#include "../profiler/gpu_timer.hpp"

namespace tile::benchmark {

struct contender {
  std::string name;
  profiler::repeated_launch launch;
};

// Copies of a random input, enough that consecutive launches miss the cache.
template <class T> class rotation {
 public:
  rotation(const device& gpu, i64 size, u32 seed)
      : pitch_(round_up<i64>(size, 256)),
        copies_(cache_bytes * 3 / (pitch_ * sizeof(T)) + 1),
        all_(gpu, pitch_ * copies_) {
    std::minstd_rand random(seed);
    std::vector<T> values(pitch_);
    for (T& value : values) value = static_cast<T>(static_cast<f32>(random()) * 0x1p-30F - 1);
    for (int i = 0; i < copies_; ++i) gpu.copy((*this)[i], values.data(), pitch_ * sizeof(T));
  }

  T* operator[](int launch) const { return all_.data() + launch % copies_ * pitch_; }
  int copies() const { return copies_; }

 private:
  static constexpr i64 cache_bytes = 50 << 20;  // an H100's

  i64 pitch_;
  int copies_;
  buffer<T> all_;
};

// Graphs cannot be captured on the default stream.
inline device gpu_with_stream() {
  cudaStream_t stream = nullptr;
  gpu_api::check(cudaStreamCreate(&stream), "create a stream");
  return device(0, stream);
}

// All write `output`. Ours is the first.
template <class T>
void compare(const device& gpu, const std::string& title, const buffer<T>& output, const std::vector<contender>& all) {
  std::vector<T> ours;
  std::vector<profiler::repeated_launch> launches;
  for (const contender& one : all) {
    gpu_api::check(cudaMemsetAsync(output.data(), 0xff, output.size() * sizeof(T), gpu.stream()), "write NaNs");
    one.launch(0);
    const std::vector<T> found = output.download(gpu);
    if (launches.empty()) ours = found;
    f64 difference = 0;
    f64 norm = 0;
    for (std::size_t i = 0; i < found.size(); ++i) {
      const f64 value = number_cast<f64>(found[i]);
      difference += (value - number_cast<f64>(ours[i])) * (value - number_cast<f64>(ours[i]));
      norm += value * value;
    }
    if (!(std::sqrt(difference / norm) < 4e-3)) throw error(title, ": ", one.name, " differs from ", all[0].name);
    launches.push_back(one.launch);
  }
  const auto times = profiler::gpu_timer(gpu.stream()).in_turns(launches, 0, [](std::size_t /*who*/) {});
  std::printf("%-40s %9.1f us", title.c_str(), times[0].median_us);
  for (std::size_t i = 1; i < all.size(); ++i)
    std::printf("  %.3fx %s (%.1f us)", times[i].median_us / times[0].median_us, all[i].name.c_str(),
                times[i].median_us);
  std::printf("\n");
}

}  // namespace tile::benchmark
