#pragma once

#include <cstdarg>
#include <cstdio>
#include <string>

namespace tile::detail {

// printf into a string. g++ 12 has no <format>, and the headers depend on Boost alone.
// NOLINTNEXTLINE(modernize-avoid-variadic-functions): the compiler checks the arguments of only such a function
[[gnu::format(printf, 1, 2), gnu::noinline]] inline std::string formatted(const char* format, ...) {
  std::va_list arguments;
  va_start(arguments, format);
  std::string text(std::vsnprintf(nullptr, 0, format, arguments), '\0');
  va_end(arguments);
  va_start(arguments, format);
  std::vsnprintf(text.data(), text.size() + 1, format, arguments);
  va_end(arguments);
  return text;
}

}  // namespace tile::detail
