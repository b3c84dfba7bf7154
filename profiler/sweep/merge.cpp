#include "merge.hpp"

#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <tile/core/error.hpp>

#include "../files.hpp"
#include "machines.hpp"
#include "outputs.hpp"
#include "table.hpp"

namespace tile::profiler {
namespace {

void read_rows(const std::string& file, std::vector<result>& rows) {
  std::istringstream lines(read_file(file));
  int number = 0;
  for (std::string line; std::getline(lines, line);) {
    ++number;
    if (line.find_first_not_of(" \t\r") == std::string::npos) continue;
    try {
      const result& row = rows.emplace_back(result_from(nlohmann::json::parse(line)));
      machine_of(row.target);
      if (row.state == status::pending) throw error("the row has no known status");
    } catch (const nlohmann::json::parse_error&) {
      throw error(file, ": line ", number,
                  " is cut off, or is not JSON: merge takes what --json prints on standard output");
    } catch (const std::exception& failure) {
      throw error(file, ": line ", number, ": ", failure.what());
    }
  }
  if (number == 0) fmt::print(stderr, "{} is empty\n", file);
}

void mention_missing_shards(const std::vector<result>& rows) {
  std::map<std::string, std::set<std::string>> seen;  // by the number of shards
  for (const result& row : rows)
    if (!row.shard.empty()) seen[row.shard.substr(row.shard.find('/') + 1)].insert(row.shard);
  for (const auto& [count, shards] : seen)
    if (std::to_string(shards.size()) != count)
      fmt::print(stderr, "Only {} of {} shards have rows here: {}\n", shards.size(), count, fmt::join(shards, ", "));
}

}  // namespace

CLI::App* add_merge(CLI::App& app, merge_options& options) {
  CLI::App* merge =
      app.add_subcommand("merge", "Rank together the rows that sweeps or their shards printed with --json");
  merge->add_option("files", options.files, "Files of JSON lines")->required();
  add_output_options(*merge, options.output);
  return merge;
}

bool run_merge(const merge_options& options) {
  check_apart(options.output, options.files);
  outputs out(options.output, true);
  std::vector<result> rows;
  for (const std::string& file : options.files) read_rows(file, rows);
  if (rows.empty()) throw error("the files have no rows");
  mention_missing_shards(rows);

  // Problems stay in the order of their first rows. Of two rows for one config, the later one counts.
  std::map<std::string, std::size_t> places;
  std::vector<std::vector<result>> problems;
  for (result& row : rows) {
    row.shard.clear();
    const auto [place, is_new] = places.emplace(title_of({row}), problems.size());
    if (is_new) problems.emplace_back();
    std::erase_if(problems[place->second], [&](const result& earlier) { return earlier.config == row.config; });
    problems[place->second].push_back(row);
  }
  for (std::vector<result>& problem : problems) out.add(ranked(std::move(problem)));
  return out.finish();
}

}  // namespace tile::profiler
