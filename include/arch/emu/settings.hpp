// What the environment asks of the emulator.
#pragma once

#include <arch/core/integers.hpp>
#include <charconv>
#include <cstdlib>
#include <cstring>
#include <stdexcept>
#include <string>
#include <thread>

namespace tile::emu {

inline u32 setting(const char* name, u32 unset) {
  const char* const text = std::getenv(name);
  if (text == nullptr || *text == '\0') return unset;
  const char* const end = text + std::strlen(text);
  u32 value = 0;
  const std::from_chars_result parsed = std::from_chars(text, end, value);
  if (parsed.ec != std::errc{} || parsed.ptr != end)
    throw std::invalid_argument(std::string(name) + " must be a number, not " + text);
  return value;
}

inline bool checks_memory() { return setting("TILE_EMU_CHECKS", 1) != 0; }
inline bool prints_counters() { return setting("TILE_EMU_COUNTERS", 0) != 0; }
inline bool reverses_waves() { return setting("TILE_EMU_REVERSE", 0) != 0; }
inline u32 host_threads() { return greater(setting("TILE_EMU_THREADS", std::thread::hardware_concurrency()), 1U); }

}  // namespace tile::emu
