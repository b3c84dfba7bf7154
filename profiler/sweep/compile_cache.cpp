#include "compile_cache.hpp"

#include <dlfcn.h>
#include <fmt/format.h>

#include <cstring>
#include <sstream>
#include <tile/core/error.hpp>

#include "../files.hpp"
#include "process.hpp"

namespace tile::profiler {
namespace {

namespace fs = std::filesystem;

// The files that make rules depend on. A backslash continues a line or protects a character, and $ is doubled.
std::vector<std::string> prerequisites(const std::string& rule) {
  std::vector<std::string> files(1);
  for (const char* at = rule.c_str(); *at != '\0'; ++at) {
    const bool is_escaped = (*at == '\\' || *at == '$') && at[1] != '\0';
    if (is_escaped) ++at;
    if (*at == '\n' || (*at == ' ' && !is_escaped))
      files.emplace_back();
    else
      files.back() += *at;
  }
  return files;
}

std::string first_error(const std::string& log) {
  std::istringstream lines(log);
  for (std::string line; std::getline(lines, line);)
    if (line.find("error:") != std::string::npos || line.find("error ") != std::string::npos) return line;
  return log.empty() ? "the compiler ended without a message" : log.substr(0, log.find('\n'));
}

compiled_file failure_in(const fs::path& log) {
  const std::string line = first_error(read_file(log));
  const std::size_t assertion = line.find("static assertion failed");
  return {log, assertion == std::string::npos ? line : line.substr(assertion), assertion != std::string::npos};
}

}  // namespace

std::string digest(std::string_view text) { return fmt::format("{:016x}", std::hash<std::string_view>{}(text)); }

fs::path cache_folder(const std::string& chosen) {
  if (!chosen.empty()) return chosen;
  const auto variable = [](const char* name) {
    return fs::path(std::getenv(name) == nullptr ? "" : std::getenv(name));
  };
  return (variable("XDG_CACHE_HOME").empty() ? variable("HOME") / ".cache" : variable("XDG_CACHE_HOME")) / "wavetile";
}

void* load_entry(const fs::path& library, const std::string& suffix) {
  void* const handle = dlopen(fs::absolute(library).c_str(), RTLD_NOW | RTLD_LOCAL);
  void* const entry = handle == nullptr ? nullptr : dlsym(handle, ("wavetile_entry" + suffix).c_str());
  if (entry == nullptr) throw error("cannot load a compiled config; delete it if it is damaged: ", dlerror());
  return entry;
}

compile_cache::scratch_folder::scratch_folder() {
  std::string name = fs::temp_directory_path() / "wavetile-XXXXXX";
  if (mkdtemp(name.data()) == nullptr) throw error("cannot create ", name, ": ", std::strerror(errno));
  path = name;
}

compile_cache::scratch_folder::~scratch_folder() {
  std::error_code ignored;
  fs::remove_all(path, ignored);
}

compile_cache::compile_cache(toolchain tools, const std::string& header, fs::path folder)
    : tools_(std::move(tools)), folder_(std::move(folder)) {
  const fs::path log = scratch_.path / "log";
  replace_file(header_, {header});
  run_program({tools_.compiler[0], "--version"}, log);
  identity_ = fmt::format("{}\n{}\n{}\n{}", read_file(log), fmt::join(tools_.compiler, "\n"),
                          fmt::join(tools_.to_product, "\n"), header);
  if (!run_compiler({tools_.to_dependencies, {header_}}, log))
    throw error(tools_.compiler[0], " cannot read the kernel's headers: ", first_error(read_file(log)));
  included_ = prerequisites(read_file(log));
  // The rules' targets are no files, and neither are the words of a notice among them.
  std::erase_if(included_, [&](const std::string& file) { return file == header_ || !fs::is_regular_file(file); });
  times_ = header_times();
  for (const std::string& file : included_) identity_ += digest(read_file(file));
}

compiled_file compile_cache::compile(const std::string& source) {
  if (!is_known(source)) make({source});
  const fs::path product = kept(source, tools_.extension);
  return fs::exists(product) ? compiled_file{product} : failure_in(kept(source, ".log"));
}

void compile_cache::compile_together(std::vector<std::string> sources) {
  std::erase_if(sources, [&](const std::string& source) { return is_known(source); });
  if (sources.size() > 1) make(sources);
}

fs::path compile_cache::kept(const std::string& source, const std::string& extension) const {
  return folder_ / (digest(identity_ + source) + extension);
}

// A failure other than a refusal may have been for want of memory or disk, so it is tried again.
bool compile_cache::is_known(const std::string& source) const {
  const fs::path log = kept(source, ".log");
  return fs::exists(kept(source, tools_.extension)) || (fs::exists(log) && failure_in(log).is_refusal);
}

void compile_cache::make(const std::vector<std::string>& sources) {
  // Precompiling takes as long as it saves on two sources.
  if (++misses_ > 2 && !tools_.to_precompiled.empty()) std::call_once(precompiled_, [this] { precompile(); });
  const std::string text = fmt::format("{}", fmt::join(sources, "\n"));
  const std::string stem = scratch_.path / digest(text);
  const fs::path log = stem + ".log";
  fs::path made = stem + ".out";
  replace_file(stem + ".cpp", {text});
  bool succeeded = run_compiler({{"-include", header_, stem + ".cpp", "-o", made}, tools_.to_product}, log);
  if (succeeded && !tools_.disassembler.empty()) {
    command words = tools_.disassembler;
    words.push_back(std::exchange(made, log));
    succeeded = run_program(words, log);
  }
  if (header_times() != times_) throw error("a header changed while configs were being compiled: run the sweep again");
  if (succeeded || sources.size() == 1)
    for (const std::string& source : sources)
      replace_file(kept(source, succeeded ? tools_.extension : ".log"), {read_file(succeeded ? made : log)});
  fs::remove(made);
}

fs::path compile_cache::compile_or_throw(const std::string& source) {
  const compiled_file file = compile(source);
  if (!file.failure.empty())
    throw error("cannot compile the kernel: ", file.failure, " (see ", file.path.string(), ")");
  return file.path;
}

bool compile_cache::run_compiler(std::initializer_list<toolchain::words> arguments, const fs::path& log) const {
  command words = tools_.compiler;
  for (const toolchain::words& more : arguments) words.insert(words.end(), more.begin(), more.end());
  return run_program(words, log);
}

// Both g++ and clang look for this name. It is large, and valid only until a header is touched, so it is not kept.
void compile_cache::precompile() const {
  const fs::path partial = scratch_.path / "precompiled";
  if (run_compiler({tools_.to_precompiled, {header_, "-o", partial}}, scratch_.path / "log"))
    fs::rename(partial, header_ + ".gch");
}

std::vector<fs::file_time_type> compile_cache::header_times() const {
  std::vector<fs::file_time_type> times;
  times.reserve(included_.size());
  for (const std::string& file : included_) times.push_back(fs::last_write_time(file));
  return times;
}

}  // namespace tile::profiler
