#pragma once

#include <atomic>
#include <filesystem>
#include <mutex>

#include "toolchain.hpp"

namespace tile::profiler {

struct compiled_file {
  std::filesystem::path path;  // the product, or else what the compiler printed
  std::string failure{};       // its first error
  bool is_refusal = false;     // the error is a static_assert
};

// Compiles sources that share a header, and keeps the products. Their names are hashes of the source, the flags, the
// compiler's version and every file that the header includes. Threads and processes can share a cache.
class compile_cache {
 public:
  // Throws if the compiler cannot read the header.
  compile_cache(toolchain tools, const std::string& header, std::filesystem::path folder);
  compile_cache(const compile_cache&) = delete;
  compile_cache& operator=(const compile_cache&) = delete;

  compiled_file compile(const std::string& source);
  std::filesystem::path compile_or_throw(const std::string& source);
  // Saves compile() its work on these. Each gets the product of all as one file, or nothing if any is at fault.
  void compile_together(std::vector<std::string> sources);

 private:
  // Compilers see only this folder, because nvcc passes the paths that it is given through a shell.
  struct scratch_folder {
    std::filesystem::path path;
    scratch_folder();
    scratch_folder(const scratch_folder&) = delete;
    scratch_folder& operator=(const scratch_folder&) = delete;
    ~scratch_folder();
  };

  std::filesystem::path kept(const std::string& source, const std::string& extension) const;
  bool is_known(const std::string& source) const;
  void make(const std::vector<std::string>& sources);
  bool run_compiler(std::initializer_list<toolchain::words> arguments, const std::filesystem::path& log) const;
  void precompile() const;
  std::vector<std::filesystem::file_time_type> header_times() const;

  toolchain tools_;
  std::filesystem::path folder_;
  scratch_folder scratch_;
  std::string header_ = scratch_.path / "common.cpp";
  std::vector<std::string> included_;
  std::vector<std::filesystem::file_time_type> times_;
  std::string identity_;
  std::atomic<int> misses_ = 0;
  std::once_flag precompiled_;
};

std::string digest(std::string_view text);

// `chosen` is the value of --cache.
std::filesystem::path cache_folder(const std::string& chosen);

// How a source starts the function that it offers. A suffix tells apart those of sources that are compiled together.
inline constexpr std::string_view exported_entry = R"(extern "C" __attribute__((visibility("default")))
void wavetile_entry)";

// The library stays loaded.
void* load_entry(const std::filesystem::path& library, const std::string& suffix);

template <class... Arguments> auto* entry_of(const std::filesystem::path& library, const std::string& suffix = "") {
  return reinterpret_cast<void (*)(Arguments...)>(load_entry(library, suffix));
}

}  // namespace tile::profiler
