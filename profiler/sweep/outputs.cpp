#include "outputs.hpp"

#include <fmt/format.h>

#include <iomanip>
#include <tile/core/error.hpp>

#include "../files.hpp"
#include "html.hpp"
#include "table.hpp"
#include "tuning.hpp"

namespace tile::profiler {
namespace {

// A spreadsheet runs a cell that starts like a formula, unless an apostrophe comes first.
std::string csv_of(const std::vector<ranking>& rankings) {
  std::ostringstream csv;
  const auto add_line = [&](const nlohmann::ordered_json& fields, bool is_header) {
    const char* separator = "";
    for (const auto& [name, value] : fields.items()) {
      csv << std::exchange(separator, ",");
      if (is_header) {
        csv << name;
      } else if (value.is_string()) {
        const auto text = value.get<std::string>();
        csv << std::quoted(text.find_first_of("=+-@\t\r") == 0 ? "'" + text : text, '"', '"');
      } else if (value.dump() != "null") {
        csv << value.dump();
      }
    }
    csv << "\r\n";
  };
  add_line(fields_of({}), true);
  for (const ranking& rows : rankings)
    for (const result& row : rows) add_line(fields_of(row), false);
  return csv.str();
}

}  // namespace

void check_apart(const output_options& options, std::vector<std::string> others) {
  const auto place = [](const std::string& file) { return weakly_canonical(std::filesystem::absolute(file)); };
  std::erase(others, "");
  for (const std::string& file : {options.csv, options.report, options.tuning}) {
    if (file.empty()) continue;
    if (std::ranges::count(others, place(file), place) > 0)
      throw error(file, " is named twice, and would be overwritten: give the results a file of their own");
    others.push_back(file);
  }
}

outputs::outputs(output_options options, bool is_sweep) : options_(std::move(options)), is_sweep_(is_sweep) {
  for (const std::string& file : {options_.csv, options_.report, is_sweep ? options_.tuning : ""})
    if (!file.empty()) check_writable(file);
}

void outputs::add(const ranking& rows) {
  if (rows.empty()) return;
  const auto invalid = std::ranges::count(rows, status::refused, &result::state);
  // A shard's share may be all invalid by chance.
  const bool is_all_invalid = invalid == std::ssize(rows) && (rows[0].shard.empty() || !is_sweep_);
  is_verified_ = is_verified_ && !is_all_invalid && std::ranges::none_of(rows, &result::has_failed);
  const ranking shown(rows.begin(), options_.explain || is_all_invalid ? rows.end() : rows.end() - invalid);

  if (options_.json)
    for (const result& row : shown) fmt::print("{}", json_line(row));
  std::FILE* const prose = options_.json ? stderr : stdout;
  if (!shown.empty()) {
    const bool is_one_line = !is_sweep_ && !rows[0].estimate_us && rows[0].reason.empty();
    if (!options_.json && is_one_line) print(rows[0], false);
    if (!options_.json && !is_one_line) fmt::print("\n{}\n{}", title_of(shown), aligned(table_of(shown)));
    if (is_sweep_) {
      for (const std::string& remark : remarks_on(shown)) fmt::print(prose, "{}\n", remark);
      fmt::print(prose, "{}", winner_code(shown));
    }
    rankings_.push_back(shown);
  }
  if (shown.size() < rows.size()) fmt::print(prose, "Invalid configs dropped: {}. --explain says why.\n", invalid);
  std::fflush(stdout);
}

bool outputs::finish() const {
  if (is_sweep_ && !options_.tuning.empty()) update_tuning(options_.tuning, rankings_);
  if (!options_.csv.empty()) replace_file(options_.csv, {csv_of(rankings_)});
  if (!options_.report.empty()) replace_file(options_.report, {html_report(rankings_)});
  return is_verified_;
}

}  // namespace tile::profiler
