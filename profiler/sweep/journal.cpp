#include "journal.hpp"

#include <fmt/format.h>

namespace tile::profiler {

journal::journal(std::filesystem::path file, std::vector<job>& jobs) : file_(std::move(file)), jobs_(jobs) {
  std::ifstream in(file_);
  bool is_cut = false;
  for (std::string line; std::getline(in, line); is_cut = in.eof())
    if (const auto entry = nlohmann::json::parse(line, nullptr, false); entry.is_object()) apply(entry);

  std::error_code ignored;
  std::filesystem::create_directories(file_.parent_path(), ignored);
  out_.open(file_, std::ios::app);
  if (is_cut) out_ << '\n';
  if (!out_) fmt::print(stderr, "This sweep cannot be resumed: {} cannot be written. See --cache\n", file_.string());
}

nlohmann::json journal::row_entry(std::size_t job_index, std::size_t candidate_index, const result& row) {
  return {{"job", job_index}, {"candidate", candidate_index}, {"row", nlohmann::json::parse(json_line(row))}};
}

nlohmann::json journal::done_entry(std::size_t job_index) { return {{"job", job_index}}; }

void journal::add(const nlohmann::json& entry) {
  apply(entry);
  out_ << entry.dump() + "\n" << std::flush;
}

void journal::remove() const {
  std::error_code ignored;
  std::filesystem::remove(file_, ignored);
}

void journal::apply(const nlohmann::json& entry) const {
  job& work = jobs_.at(entry.at("job").get<std::size_t>());
  if (entry.contains("row"))
    work.candidates.at(entry.at("candidate").get<std::size_t>()).row = result_from(entry["row"]);
  else
    work.is_done = true;
}

}  // namespace tile::profiler
