#pragma once

#include <arch/core/numbers.hpp>
#include <optional>
#include <string>

namespace tile::profiler {

struct measurement {
  std::string op, device, shape, config;
  f64 flop = 0;
  bool verified = false;
  f64 error = 0;
  std::optional<f64> time_us{};
  std::string peer{};  // empty if none was asked for
  std::optional<f64> peer_time_us{};
  f64 bytes = 0;  // read and written, for an operator with no flop to speak of
};

// One line on standard output: a JSON object, or a row for people.
void print(const measurement& result, bool as_json);

}  // namespace tile::profiler
