#pragma once

#include <filesystem>
#include <fstream>

#include "job.hpp"

namespace tile::profiler {

// A line for each step of a sweep, written as it happens, from which the same sweep goes on after an interruption.
class journal {
 public:
  // Brings the jobs up to what the file holds.
  journal(std::filesystem::path file, std::vector<job>& jobs);

  static nlohmann::json row_entry(std::size_t job_index, std::size_t candidate_index, const result& row);
  static nlohmann::json done_entry(std::size_t job_index);

  // Applies the entry to the jobs, and stores it.
  void add(const nlohmann::json& entry);
  void remove() const;

 private:
  void apply(const nlohmann::json& entry) const;

  std::filesystem::path file_;
  std::vector<job>& jobs_;
  std::ofstream out_;
};

}  // namespace tile::profiler
