#include "report.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

namespace tile::profiler {
namespace {

nlohmann::ordered_json to_json(const measurement& result) {
  const auto or_null = [](std::optional<f64> time) {
    return time ? nlohmann::ordered_json(*time) : nlohmann::ordered_json();
  };
  nlohmann::ordered_json object{{"op", result.op},
                                {"device", result.device},
                                {"shape", result.shape},
                                {"config", result.config},
                                {"verified", result.verified},
                                {"error", result.error},
                                {"time_us", or_null(result.time_us)}};
  if (!result.peer.empty()) {
    object["peer"] = result.peer;
    object["peer_time_us"] = or_null(result.peer_time_us);
  }
  return object;
}

}  // namespace

void print(const measurement& result, bool as_json) {
  if (as_json) {
    fmt::print("{}\n", to_json(result).dump());
  } else {
    fmt::print("{} {:<18} {:<12} {:<8}  error {:.1e}", result.op, result.shape, result.config,
               result.verified ? "verified" : "WRONG", result.error);
    if (result.time_us && result.flop == 0 && result.bytes > 0)
      fmt::print("  {:9.1f} us  {:6.0f} GB/s", *result.time_us, result.bytes / *result.time_us / 1e3);
    else if (result.time_us)
      fmt::print("  {:9.1f} us  {:6.1f} TFLOP/s", *result.time_us, result.flop / *result.time_us / 1e6);
    if (result.time_us && result.peer_time_us)
      fmt::print("  {:.3f}x {} ({:.1f} us)", *result.peer_time_us / *result.time_us, result.peer, *result.peer_time_us);
    fmt::print("\n");
  }
  std::fflush(stdout);
}

}  // namespace tile::profiler
