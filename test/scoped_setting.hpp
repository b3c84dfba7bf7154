#pragma once

#include <cstdlib>

namespace tile::test {

// An environment variable that is set for a while.
class scoped_setting {
 public:
  scoped_setting(const char* name, const char* value) : name_(name) { setenv(name, value, 1); }
  scoped_setting(const scoped_setting&) = delete;
  scoped_setting& operator=(const scoped_setting&) = delete;
  ~scoped_setting() { unsetenv(name_); }

 private:
  const char* name_;
};

}  // namespace tile::test
