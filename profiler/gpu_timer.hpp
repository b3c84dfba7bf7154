// Times launches with device events. Batches are replayed as graphs, so that the host's speed does not count.
#pragma once

#include <algorithm>
#include <tile/host/gpu_api.hpp>

#include "executor.hpp"

namespace tile::profiler {

// Owns a handle of the GPU's runtime.
template <class Handle> using owned = std::shared_ptr<std::remove_pointer_t<Handle>>;

template <class Handle, class Create, class Destroy> owned<Handle> make_owned(Create create, Destroy destroy) {
  Handle handle = nullptr;
  gpu_api::check(create(&handle), "create a stream, event or graph");
  return {handle, [destroy](Handle done) { static_cast<void>(destroy(done)); }};
}

class gpu_timer {
 public:
  explicit gpu_timer(gpu_api::stream stream) : stream_(stream) {}

  template <class Work> f64 microseconds(Work work) const {
    gpu_api::check(TILE_GPU(EventRecord)(start_.get(), stream_), "record an event");
    work();
    gpu_api::check(TILE_GPU(EventRecord)(stop_.get(), stream_), "record an event");
    gpu_api::check(TILE_GPU(EventSynchronize)(stop_.get()), "finish the timed work");
    f32 milliseconds = 0;
    gpu_api::check(TILE_GPU(EventElapsedTime)(&milliseconds, start_.get(), stop_.get()), "read a time");
    return 1000.0 * milliseconds;
  }

  std::vector<std::optional<f64>> in_turns(std::span<const repeated_launch> contenders, int iterations) const {
    // Rounds of about 10 ms are long against an event's resolution and short against a change of clock speed.
    constexpr int most_rounds = 21;
    constexpr int longest_batch = 1000;
    const auto suggested_batch = [&] {
      return static_cast<int>(std::clamp<f64>(1e4 / microseconds([&] { contenders[0](1); }), 1, longest_batch));
    };
    const int batch =
        iterations == 0 ? suggested_batch() : std::min(ceil_div<i64>(iterations, most_rounds), i64{longest_batch});
    const int rounds = iterations == 0 ? most_rounds : ceil_div<i64>(iterations, batch);

    std::vector<owned<graph_exec>> graphs;
    for (const repeated_launch& launch : contenders) graphs.push_back(capture(launch, batch));
    std::vector<std::vector<f64>> samples(graphs.size());
    for (int round = -warm_up_rounds; round < rounds; ++round) {
      for (std::size_t turn = 0; turn < graphs.size(); ++turn) {
        const std::size_t who = round % 2 == 0 ? turn : graphs.size() - 1 - turn;
        const f64 time =
            microseconds([&] { gpu_api::check(TILE_GPU(GraphLaunch)(graphs[who].get(), stream_), "replay a graph"); });
        if (round >= 0) samples[who].push_back(time / batch);
      }
    }

    std::vector<std::optional<f64>> medians;
    for (std::vector<f64>& times : samples) {
      std::ranges::sort(times);
      medians.emplace_back(times[times.size() / 2]);
    }
    return medians;
  }

 private:
  using event = TILE_GPU(Event_t);
  using graph = TILE_GPU(Graph_t);
  using graph_exec = TILE_GPU(GraphExec_t);
  static constexpr int warm_up_rounds = 2;

  static owned<event> make_event() {
    return make_owned<event>([](event* made) { return TILE_GPU(EventCreate)(made); }, &TILE_GPU(EventDestroy));
  }

  owned<graph_exec> capture(const repeated_launch& launch, int count) const {
    gpu_api::check(TILE_GPU(StreamBeginCapture)(stream_, TILE_GPU(StreamCaptureModeGlobal)), "capture a graph");
    for (int i = 0; i < count; ++i) launch(i);
    const auto captured = make_owned<graph>([&](graph* made) { return TILE_GPU(StreamEndCapture)(stream_, made); },
                                            &TILE_GPU(GraphDestroy));
    return make_owned<graph_exec>(
        [&](graph_exec* made) { return TILE_GPU(GraphInstantiateWithFlags)(made, captured.get(), 0); },
        &TILE_GPU(GraphExecDestroy));
  }

  gpu_api::stream stream_;
  owned<event> start_ = make_event();
  owned<event> stop_ = make_event();
};

}  // namespace tile::profiler
