// The profiler's side of tuning files.
#pragma once

#include <tile/host/tuning_file.hpp>

#include "device_facts.hpp"
#include "ranking.hpp"

namespace tile::profiler {

// Empty if there is no path, or no file yet for a sweep to add to. Throws if it is for another kernel or device.
tuning_file open_tuning(const std::string& path, const std::string& op, const device_facts& device, bool is_for_sweep);

// Empty if the file does not list the row's problem.
std::string best_config(const tuning_file& tuning, const result& row);

// Keeps the other problems that the file has.
void update_tuning(const std::string& path, const std::vector<ranking>& rankings);

}  // namespace tile::profiler
