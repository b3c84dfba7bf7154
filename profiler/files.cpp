#include "files.hpp"

#include <unistd.h>

#include <cstring>
#include <fstream>
#include <sstream>
#include <tile/core/error.hpp>

namespace tile::profiler {

namespace fs = std::filesystem;

std::string read_file(const fs::path& file) {
  std::ifstream in(file, std::ios::binary);
  if (!in) throw error(file.string(), ": ", std::strerror(errno));
  if (fs::is_directory(file)) throw error(file.string(), ": ", std::strerror(EISDIR));
  std::ostringstream text;
  text << in.rdbuf();
  return std::move(text).str();
}

void check_writable(const fs::path& file) {
  const fs::path target = fs::weakly_canonical(fs::absolute(file));
  if (fs::exists(target) && !fs::is_regular_file(target))
    throw error("cannot write ", file.string(), ": it is not a regular file");
  if (access((target.parent_path() / "").c_str(), W_OK) != 0)
    throw error("cannot write ", file.string(), ": ", std::strerror(errno));
}

// The jobs of an array on several machines may share a folder.
fs::path partial_name(const fs::path& file) {
  char host[256]{};
  gethostname(host, sizeof host - 1);
  return file.string() + ".partial." + host + "." + std::to_string(gettid());
}

void replace_file(const fs::path& file, std::initializer_list<std::string_view> pieces) {
  check_writable(file);
  const fs::path target = fs::weakly_canonical(file);
  const fs::path partial = partial_name(target);
  std::ofstream out(partial, std::ios::binary);
  for (const std::string_view piece : pieces) out << piece;
  out.close();
  if (!out) {
    const std::string cause = std::strerror(errno);
    fs::remove(partial);
    throw error("cannot write ", file.string(), ": ", cause);
  }
  fs::rename(partial, target);
}

}  // namespace tile::profiler
