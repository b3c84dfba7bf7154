#include "toolchain.hpp"

#include <compilers.hpp>

namespace tile::profiler {
namespace {

using words = toolchain::words;

words operator+(words first, const words& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

words common_flags(const device_facts& device) { return include_flags + words{"-DTILE_TARGETS=" + device.target}; }

// Each library keeps its own copy of the headers' code, which may be newer than the profiler's.
const words library_flags{"-fPIC", "-fvisibility=hidden"};

const words list_includes{"-w", "-M", "-MT", "all"};
// clang's -M leaves out the device pass of HIP, so each pass is asked by itself.
const words list_hip_includes{"-w",        "-fsyntax-only", "-Xclang=-Eonly", "-Xclang=-dependency-file",
                              "-Xclang=-", "-Xclang=-MT",   "-Xclang=all",    "-Xclang=-sys-header-deps"};

}  // namespace

toolchain library_toolchain(const device_facts& device) {
  if (device.is_emulated())
    return {host_compiler + common_flags(device) + library_flags + words{"-O1"},
            list_includes,
            words{"-shared"} + emulator_libraries,
            {"-xc++-header"}};
  words compiler = gpu_compiler + common_flags(device) + words{device.compile_flag};
  const bool is_nvcc = device.name.starts_with("cuda");
  for (const std::string& flag : library_flags) compiler.push_back(is_nvcc ? "-Xcompiler=" + flag : flag);
  return {compiler, is_nvcc ? list_includes : list_hip_includes, words{"-shared"} + gpu_libraries, {}};
}

toolchain listing_toolchain(const device_facts& device) {
  const words flags = common_flags(device) + words{device.compile_flag};
  if (device.name.starts_with("cuda"))
    return {gpu_compiler + flags,
            list_includes,
            {"-cubin"},
            {},
            cuda_disassembler + words{"--dump-resource-usage", "--dump-sass"},
            ".sass"};
  return {(device.is_emulated() ? amd_compiler : gpu_compiler) + flags + words{"--cuda-device-only"},
          list_hip_includes,
          {"-S"},
          {"-S", "-Xclang", "-emit-pch", "-fpch-instantiate-templates"},
          {},
          ".s"};
}

}  // namespace tile::profiler
