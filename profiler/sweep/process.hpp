#pragma once

#include <filesystem>
#include <functional>
#include <nlohmann/json.hpp>
#include <string>
#include <vector>

namespace tile::profiler {

using command = std::vector<std::string>;

// Runs a program with no shell, and sends all that it prints to `log`. Returns whether it succeeded.
bool run_program(const command& words, const std::filesystem::path& log);

struct ending {
  enum { finished, failed, timed_out } kind;
  std::string cause;  // an exception's message, or a signal's name
};

using sender = std::function<void(const nlohmann::json&)>;
// Returns how many seconds the next message may take.
using receiver = std::function<double(const nlohmann::json&)>;
inline constexpr double no_deadline = -1;

// Runs `work` in a fork of this process, which must have one thread. Nothing that it does can end the caller.
ending run_in_child(const std::function<void(const sender&)>& work, const receiver& receive);

}  // namespace tile::profiler
