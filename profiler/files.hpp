#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace tile::profiler {

std::string read_file(const std::filesystem::path& file);

// Throws unless replace_file could write there, so that a long run is refused before it starts.
void check_writable(const std::filesystem::path& file);

// A name beside the file that no other process or thread uses.
std::filesystem::path partial_name(const std::filesystem::path& file);

// Replaces the file only once the new one is complete.
void replace_file(const std::filesystem::path& file, std::initializer_list<std::string_view> pieces);

}  // namespace tile::profiler
