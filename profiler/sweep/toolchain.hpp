// How configs are compiled on demand. CMake gives the compilers and flags that it builds the profiler with.
#pragma once

#include <string>
#include <vector>

#include "device_facts.hpp"

namespace tile::profiler {

struct toolchain {
  using words = std::vector<std::string>;

  words compiler;         // with the flags that every step takes
  words to_dependencies;  // print make rules for the target "all"
  words to_product;       // follow the source
  words to_precompiled;   // empty if the compiler has no precompiled headers
  words disassembler{};   // if it is there, what it prints of the compiler's output is the product
  std::string extension = ".so";
};

// Makes a library that the device can run.
toolchain library_toolchain(const device_facts& device);
// Makes a listing of the machine code, also for a device that is emulated.
toolchain listing_toolchain(const device_facts& device);

}  // namespace tile::profiler
