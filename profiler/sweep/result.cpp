#include "result.hpp"

#include <tile/core/error.hpp>

namespace tile::profiler {

NLOHMANN_JSON_SERIALIZE_ENUM(status, {{status::pending, "pending"},
                                      {status::verified, "verified"},
                                      {status::wrong, "wrong"},
                                      {status::crashed, "crashed"},
                                      {status::hung, "hung"},
                                      {status::not_compiled, "not compiled"},
                                      {status::refused, "refused"}})

namespace {

constexpr int fixed_fields = 7;

// These names are in users' files: add to them, and change none.
void for_each_field(auto& row, auto visit) {
  visit("op", row.op);
  visit("device", row.device);
  visit("shape", row.shape);
  visit("config", row.config);
  visit("verified", row.verified);
  visit("error", row.error);
  visit("time_us", row.time_us);
  visit("peer", row.peer);
  visit("peer_time_us", row.peer_time_us);
  visit("spread_us", row.spread_us);
  visit("status", row.state);
  visit("reason", row.reason);
  visit("rank", row.rank);
  visit("default", row.is_default);
  visit("name", row.label);
  visit("m", row.m);
  visit("n", row.n);
  visit("k", row.k);
  visit("dtype", row.dtype);
  visit("out_dtype", row.out_dtype);
  visit("layout", row.layout);
  visit("shard", row.shard);
  visit("full_name", row.full_name);
  visit("cpp", row.cpp);
  visit("description", row.description);
  visit("processor", row.processor);
  visit("target", row.target);
  visit("compute_units", row.compute_units);
  visit("flop", row.flop);
  visit("least_bytes", row.least_bytes);
  visit("peak_tflops", row.peak_tflops);
  visit("peak_terabytes_per_second", row.peak_terabytes_per_second);
  visit("estimate_us", row.estimate_us);
  visit("verified_shape", row.verified_shape);
  visit("registers", row.registers);
  visit("lds_bytes", row.lds_bytes);
  visit("scratch_bytes", row.scratch_bytes);
  visit("waves_per_simd", row.waves_per_simd);
  visit("bank_conflicts", row.bank_conflicts);
  visit("bytes_moved", row.bytes_moved);
}

constexpr std::pair<const char*, int instruction_mix::*> loop_fields[] = {
    {"loop_matrix", &instruction_mix::matrix}, {"loop_vector", &instruction_mix::vector},
    {"loop_scalar", &instruction_mix::scalar}, {"loop_lds", &instruction_mix::lds},
    {"loop_global", &instruction_mix::global}, {"loop_scratch", &instruction_mix::scratch},
    {"loop_sync", &instruction_mix::sync}};

template <class T> nlohmann::ordered_json field(const T& value) { return value; }
template <class T> nlohmann::ordered_json field(const std::optional<T>& value) {
  return value ? field(*value) : nullptr;
}
nlohmann::ordered_json field(const std::string& text) {
  return text.empty() ? nlohmann::ordered_json() : nlohmann::ordered_json(text);
}

template <class T> void read(const nlohmann::json& from, T& value) { from.get_to(value); }
template <class T> void read(const nlohmann::json& from, std::optional<T>& value) { value = from.get<T>(); }

}  // namespace

std::string name_of(status state) { return nlohmann::json(state).get<std::string>(); }

nlohmann::ordered_json fields_of(const result& row) {
  nlohmann::ordered_json fields;
  for_each_field(row, [&](const char* name, const auto& value) { fields[name] = field(value); });
  for (const auto& [name, count] : loop_fields) fields[name] = row.loop ? field((*row.loop).*count) : nullptr;
  fields["roofline_us"] = row.roofline_us();
  fields["format"] = result::format;
  return fields;
}

std::string json_line(const result& row) {
  const nlohmann::ordered_json all = fields_of(row);
  nlohmann::ordered_json kept;
  for (const auto& [name, value] : all.items())
    if (!value.is_null() || kept.size() < fixed_fields || (name == "peer_time_us" && !row.peer.empty()))
      kept[name] = value;
  return kept.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace) + "\n";
}

result result_from(const nlohmann::json& fields) {
  if (!fields.contains("format")) throw error("not a row that a sweep's --json printed");
  if (fields["format"] > result::format)
    throw error("the row has format ", fields["format"].dump(), ", and this release reads up to ", result::format);
  result row;
  row.error = NAN;  // which JSON spells null
  const auto take = [&](const char* name, auto& value) {
    if (fields.contains(name) && !fields[name].is_null()) read(fields[name], value);
  };
  for_each_field(row, take);
  if (fields.contains(loop_fields[0].first)) {
    instruction_mix& loop = row.loop.emplace();
    for (const auto& [name, count] : loop_fields) take(name, loop.*count);
  }
  return row;
}

}  // namespace tile::profiler
