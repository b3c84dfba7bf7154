#pragma once

#include <filesystem>
#include <string>

#include "host_matrix.hpp"

namespace tile::profiler {

host_matrix read_matrix(const std::filesystem::path& file, const std::string& name);

// Replaces the file only once the new one is complete.
void write_matrix(const std::filesystem::path& file, const std::string& name, const host_matrix& matrix);

}  // namespace tile::profiler
