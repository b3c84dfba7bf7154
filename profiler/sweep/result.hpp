// What is known of one config on one problem. A row stands alone, so that files of rows can be merged.
#pragma once

#include <nlohmann/json.hpp>
#include <span>

#include "../report.hpp"
#include "machine_code.hpp"

namespace tile::profiler {

enum class status { pending, verified, wrong, crashed, hung, not_compiled, refused };

struct result : measurement {
  static constexpr int format = 1;

  status state = status::pending;
  std::string reason{};
  std::optional<int> rank{};  // configs that tie have the same
  bool is_default = false;
  std::optional<f64> spread_us{};

  std::string label{}, dtype{}, out_dtype{}, layout{}, shard{};
  i64 m = 0, n = 0, k = 0;
  std::string full_name{}, cpp{};

  std::string description{}, processor{}, target{};
  int compute_units = 0;  // for an emulated device, those of the product that stands for it
  f64 least_bytes = 0;    // each operand moved once
  f64 peak_tflops = 0, peak_terabytes_per_second = 0;

  std::optional<f64> estimate_us{};
  std::string verified_shape{};  // if a smaller problem was emulated; the emulator's counts are then that one's
  std::optional<int> registers{}, lds_bytes{}, scratch_bytes{};
  std::optional<f64> waves_per_simd{};
  std::optional<instruction_mix> loop{};
  std::optional<f64> bank_conflicts{};  // their share of LDS cycles
  std::optional<u64> bytes_moved{};

  f64 roofline_us() const { return std::max(flop / peak_tflops, least_bytes / peak_terabytes_per_second) / 1e6; }
  std::optional<f64> ranked_us() const { return time_us ? time_us : estimate_us; }
  bool is_emulated() const { return device.starts_with("emu"); }
  // Whether it makes the exit status 1.
  bool has_failed() const { return state != status::verified && state != status::refused; }
};

std::string name_of(status state);

// Every field, with null for those that have no value.
nlohmann::ordered_json fields_of(const result& row);
// The fixed fields, and the others that have a value.
std::string json_line(const result& row);
result result_from(const nlohmann::json& fields);

}  // namespace tile::profiler
