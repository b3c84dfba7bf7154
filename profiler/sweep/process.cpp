#include "process.hpp"

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstring>
#include <tile/core/error.hpp>

namespace tile::profiler {
namespace {

int wait_for(pid_t child) {
  int status = 0;
  while (waitpid(child, &status, 0) < 0 && errno == EINTR) {
  }
  return status;
}

// Messages are lines of JSON. An exception's is a bare string.
[[noreturn]] void be_child(int pipe, const std::function<void(const sender&)>& work) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  const rlimit none{0, 0};
  setrlimit(RLIMIT_CORE, &none);
  dup2(STDERR_FILENO, STDOUT_FILENO);  // what a kernel prints is no result
  const sender send = [pipe](const nlohmann::json& message) {
    dprintf(pipe, "%s\n", message.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace).c_str());
  };
  try {
    work(send);
  } catch (const std::exception& failure) {
    send(failure.what());
  }
  std::fflush(nullptr);
  _exit(0);
}

}  // namespace

bool run_program(const command& words, const std::filesystem::path& log) {
  std::vector<char*> arguments;
  for (const std::string& word : words) arguments.push_back(const_cast<char*>(word.c_str()));
  arguments.push_back(nullptr);
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, log.c_str(), O_WRONLY | O_CREAT | O_TRUNC, 0666);
  posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO);
  pid_t child = 0;
  const int failure = posix_spawnp(&child, arguments[0], &actions, nullptr, arguments.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (failure != 0) throw error("cannot run ", words[0], ": ", std::strerror(failure));
  const rlimit cpu_seconds{600, 600};  // a compiler can hang too
  prlimit(child, RLIMIT_CPU, &cpu_seconds, nullptr);
  return wait_for(child) == 0;
}

ending run_in_child(const std::function<void(const sender&)>& work, const receiver& receive) {
  int ends[2];
  std::fflush(nullptr);
  const pid_t child = pipe2(ends, O_CLOEXEC) == 0 ? fork() : -1;
  if (child < 0) throw error("cannot start a process: ", std::strerror(errno));
  if (child == 0) be_child(ends[1], work);
  close(ends[1]);

  ending end{ending::finished, ""};
  double seconds = no_deadline;
  for (std::string text;;) {
    pollfd readable{ends[0], POLLIN, 0};
    if (poll(&readable, 1, static_cast<int>(seconds * 1000)) == 0) {
      kill(child, SIGKILL);
      end.kind = ending::timed_out;
      break;
    }
    char piece[4096];
    const ssize_t size = read(ends[0], piece, sizeof piece);
    if (size <= 0) break;
    text.append(piece, size);
    for (std::size_t length = 0; (length = text.find('\n')) != std::string::npos; text.erase(0, length + 1)) {
      const auto message = nlohmann::json::parse(text.substr(0, length));
      if (message.is_string())
        end = {ending::failed, message.get<std::string>()};
      else
        seconds = receive(message);
    }
  }
  close(ends[0]);
  const int status = wait_for(child);
  if (end.kind != ending::finished || status == 0) return end;
  return {ending::failed,
          WIFSIGNALED(status) ? strsignal(WTERMSIG(status)) : "exit status " + std::to_string(WEXITSTATUS(status))};
}

}  // namespace tile::profiler
