#pragma once

#include <fmt/format.h>
#include <unistd.h>

namespace tile::profiler {

// A bar on the last line of standard error, if that is a terminal.
class progress {
 public:
  progress(std::string_view activity, std::size_t total) : activity_(activity), total_(total) { advance(0); }
  progress(const progress&) = delete;
  progress& operator=(const progress&) = delete;
  ~progress() { hide(); }

  void advance(std::size_t steps = 1) {
    done_ += steps;
    if (!is_shown_) return;
    constexpr std::size_t width = 30;
    fmt::print(stderr, "\r{} [{:<{}}] {} of {}", activity_, std::string(width * std::min(done_, total_) / total_, '#'),
               width, done_, total_);
  }

  std::size_t done() const { return done_; }

  // Until the next advance.
  void hide() const {
    if (is_shown_) std::fputs("\r\033[K", stderr);
  }

 private:
  std::string_view activity_;
  std::size_t total_;
  std::size_t done_ = 0;
  bool is_shown_ = total_ > 1 && isatty(STDERR_FILENO) != 0;
};

}  // namespace tile::profiler
