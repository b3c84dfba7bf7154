#include "tuning.hpp"

#include "../files.hpp"

namespace tile::profiler {
namespace {

tuning_file::problem key_of(const result& row) { return {row.dtype, row.out_dtype, row.layout, row.m, row.n, row.k}; }

// `units` is 0 for an emulated device.
void check(const tuning_file& tuning, const std::string& path, const std::string& op, const std::string& processor,
           int units, bool is_for_sweep) {
  if (tuning.op != op) throw error(path, " was tuned for the kernel ", tuning.op, ", not ", op);
  if (is_for_sweep && tuning.processor == processor && (tuning.compute_units == 0) != (units == 0))
    throw error(path, " ranks by ", units == 0 ? "times" : "estimates",
                " and this sweep does not: give it a file of its own");
  tuning.check_device(path, processor, units == 0 ? tuning.compute_units : units);
}

}  // namespace

tuning_file open_tuning(const std::string& path, const std::string& op, const device_facts& device, bool is_for_sweep) {
  if (path.empty() || (is_for_sweep && !std::filesystem::exists(path))) return {};
  tuning_file tuning = tuning_file::read(path);
  check(tuning, path, op, device.processor, device.is_emulated() ? 0 : device.compute_units, is_for_sweep);
  return tuning;
}

std::string best_config(const tuning_file& tuning, const result& row) {
  const auto listed = tuning.rankings.find(key_of(row));
  return listed == tuning.rankings.end() || listed->second.empty() ? "" : listed->second[0];
}

void update_tuning(const std::string& path, const std::vector<ranking>& rankings) {
  if (rankings.empty()) return;
  const auto units_of = [](const result& row) { return row.is_emulated() ? 0 : row.compute_units; };
  const result& first = rankings[0][0];
  tuning_file tuning =
      std::filesystem::exists(path) ? tuning_file::read(path) : tuning_file{first.op, first.processor, units_of(first)};
  for (const ranking& rows : rankings) {
    check(tuning, path, rows[0].op, rows[0].processor, units_of(rows[0]), true);
    std::vector<std::string> names;
    for (const result& row : rows)
      if (row.rank) names.push_back(row.full_name);
    if (!names.empty()) tuning.rankings[key_of(rows[0])] = std::move(names);
  }

  nlohmann::ordered_json file{{"wavetile_tuning", tuning_file::format},
                              {"op", tuning.op},
                              {"processor", tuning.processor},
                              {"compute_units", tuning.compute_units},
                              {"problems", nlohmann::ordered_json::array()}};
  for (const auto& [key, names] : tuning.rankings)
    file["problems"].push_back({{"m", key.m},
                                {"n", key.n},
                                {"k", key.k},
                                {"dtype", key.dtype},
                                {"out_dtype", key.out_dtype},
                                {"layout", key.layout},
                                {"ranking", names}});
  replace_file(path, {file.dump(2), "\n"});
}

}  // namespace tile::profiler
