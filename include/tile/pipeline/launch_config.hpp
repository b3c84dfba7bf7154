// A pipeline and its scheduler as plain values. Their names are stored in tuning files, so they never change.
#pragma once

#include <string>
#include <tile/pipeline/dispatch.hpp>
#include <tile/pipeline/pipeline_config.hpp>

namespace tile {

// In the order of pipeline_kind and of level.
inline constexpr std::string_view pipeline_names[] = {"register_staged", "no_lds",          "interleaved",  "ping_pong",
                                                      "async_copy",      "async_ping_pong", "tma_pipeline", "custom"};
inline constexpr std::string_view mapping_names[] = {"block_level", "wave_level", "workgroup_level"};

struct launch_config : pipeline_config {
  static constexpr int usual_band = 8;

  int band = usual_band;
  std::string scheduler{};  // empty for the pipeline's own, and "auto" for the cost model's choice
  int split = 0;            // the parts of split_k, or the workers of stream_k

  std::string pipeline_name() const { return std::string(pipeline_names[static_cast<int>(kind)]); }
  std::string mapping_name() const { return std::string(mapping_names[static_cast<int>(mapping)]); }

  bool takes_prefetch() const { return kind == pipeline_kind::register_staged || kind == pipeline_kind::no_lds; }
  bool takes_stages() const {
    return kind != pipeline_kind::no_lds && kind != pipeline_kind::interleaved && kind != pipeline_kind::ping_pong;
  }

  // As in async_copy-128x256x32-w2x4-s3-split_k4. Most of what has its usual value is left out.
  std::string name() const {
    using std::to_string;
    const auto part = [](bool is_needed, const std::string& text) { return is_needed ? "-" + text : ""; };
    return pipeline_name() + "-" + to_string(shape.m) + "x" + to_string(shape.n) + "x" + to_string(shape.k) + "-w" +
           to_string(shape.waves_m) + "x" + to_string(shape.waves_n) +
           part(shape.instruction != 0, "i" + to_string(shape.instruction)) +
           part(takes_stages() && stages != 0, "s" + to_string(stages)) +
           part(takes_prefetch() && prefetch != 1, "p" + to_string(prefetch)) +
           part(cluster_m != 1 || cluster_n != 1, "c" + to_string(cluster_m) + "x" + to_string(cluster_n)) +
           part(teams != 1, "t" + to_string(teams)) + part(band != usual_band, "b" + to_string(band)) +
           part(mapping != level::workgroup, mapping_name()) +
           part(!scheduler.empty(), scheduler + (split == 0 ? "" : to_string(split)));
  }
};

// How A and B lie in memory, as in "rc".
template <class Feed> std::string layout_name() {
  return {Feed::left_order == row_major ? 'r' : 'c', Feed::right_order == row_major ? 'c' : 'r'};
}

template <class Pipeline> launch_config config_of(Pipeline /*pipeline*/) {
  const auto band_of = []<u32 Band>(banded_order<Band> /*order*/) { return static_cast<int>(Band); };
  return {Pipeline::config, band_of(typename Pipeline::policies::tile_order{})};
}

template <class Pipeline> launch_config config_of(well_scheduled<Pipeline> /*pipeline*/) {
  launch_config config = config_of(Pipeline{});
  config.scheduler = "auto";
  return config;
}

template <class Pipeline, class Scheduler, int... Count>
launch_config config_of(with_scheduler<Pipeline, Scheduler, Count...> /*pipeline*/) {
  launch_config config = config_of(Pipeline{});
  config.scheduler = std::is_same_v<Scheduler, split_k>      ? "split_k"
                     : std::is_same_v<Scheduler, stream_k>   ? "stream_k"
                     : std::is_same_v<Scheduler, persistent> ? "persistent"
                                                             : "tile_per_block";
  config.split = (0 + ... + Count);
  return config;
}

}  // namespace tile
