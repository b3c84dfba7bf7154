// Times launches with device events. Batches are replayed as graphs, so that the host's speed does not count.
#pragma once

#include <algorithm>
#include <numeric>
#include <random>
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

  std::vector<timing> in_turns(std::span<const repeated_launch> contenders, int iterations,
                               const turn_observer& before_turn) const {
    // A turn is long against an event's resolution, and a round is short against a change of clock speed.
    const f64 turn_us = std::clamp(4e4 / static_cast<f64>(contenders.size()), 1e3, 1e4);
    constexpr int most_rounds = 21;
    constexpr int longest_batch = 1000;
    const int fixed_batch = std::min(ceil_div(iterations, most_rounds), longest_batch);
    const int rounds = iterations == 0 ? most_rounds : ceil_div(iterations, fixed_batch);

    std::vector<entrant> entrants;
    int launches = 0;
    for (const repeated_launch& launch : contenders) {
      before_turn(entrants.size());
      const int batch =
          iterations != 0
              ? fixed_batch
              : static_cast<int>(std::clamp<f64>(turn_us / microseconds([&] { launch(1); }), 1, longest_batch));
      entrants.push_back({capture(launch, launches, batch), batch});
      launches += batch;
    }

    // A hot kernel lowers the clock for the one after it, so none always follows the same one.
    std::vector<std::size_t> order(entrants.size());
    std::iota(order.begin(), order.end(), 0);
    std::mt19937 random;
    for (int round = -warm_up_rounds; round < rounds; ++round) {
      std::shuffle(order.begin(), order.end(), random);
      for (const std::size_t who : order) {
        before_turn(who);
        entrant& next = entrants[who];
        const f64 time = microseconds(
            [&] { gpu_api::check(TILE_GPU(GraphLaunch)(next.launches.get(), stream_), "replay a graph"); });
        if (round >= 0) next.times.push_back(time / next.batch);
      }
    }

    std::vector<timing> found;
    for (entrant& done : entrants) {
      std::ranges::sort(done.times);
      found.push_back({done.times[rounds / 2], (done.times[rounds - 1 - rounds / 4] - done.times[rounds / 4]) / 2});
    }
    return found;
  }

 private:
  using event = TILE_GPU(Event_t);
  using graph = TILE_GPU(Graph_t);
  using graph_exec = TILE_GPU(GraphExec_t);
  static constexpr int warm_up_rounds = 2;

  struct entrant {
    owned<graph_exec> launches;
    int batch;
    std::vector<f64> times{};
  };

  static owned<event> make_event() {
    return make_owned<event>([](event* made) { return TILE_GPU(EventCreate)(made); }, &TILE_GPU(EventDestroy));
  }

  owned<graph_exec> capture(const repeated_launch& launch, int first, int count) const {
    gpu_api::check(TILE_GPU(StreamBeginCapture)(stream_, TILE_GPU(StreamCaptureModeGlobal)), "capture a graph");
    for (int i = 0; i < count; ++i) launch(first + i);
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
