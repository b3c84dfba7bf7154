# Finds what the chosen back end needs, in the source tree and in an installed package alike.

set(WAVETILE_BACKEND emu CACHE STRING "Where kernels run: emu, hip or cuda")
set(WAVETILE_TARGETS "" CACHE STRING
    "The architectures to build kernels for; empty means all of the back end's, and native this machine's AMD GPU")
if(NOT WAVETILE_BACKEND MATCHES "^(emu|hip|cuda)$")
  message(FATAL_ERROR "WAVETILE_BACKEND is '${WAVETILE_BACKEND}': use emu, hip or cuda")
endif()

# Only the emulator needs a compiled part of Boost. Making the package needs none, as it holds only sources.
if(WAVETILE_BACKEND STREQUAL "emu" AND NOT wavetile_only_packs)
  find_package(Boost 1.74 CONFIG REQUIRED COMPONENTS context)
else()
  find_package(Boost 1.74 CONFIG REQUIRED OPTIONAL_COMPONENTS context)
endif()
find_package(Threads REQUIRED)

if(WAVETILE_BACKEND STREQUAL "hip")
  if(NOT CMAKE_CXX_COMPILER_ID STREQUAL "Clang")
    message(FATAL_ERROR "The hip back end needs clang: in a new build folder, set CMAKE_CXX_COMPILER to clang++-22 or amdclang++")
  endif()
  # CMake 3.25 cannot enable its HIP language on Debian, and HIP's own package adds flags that slow compiles fortyfold.
  find_path(WAVETILE_HIP_INCLUDE hip/hip_runtime_api.h HINTS ENV ROCM_PATH /opt/rocm PATH_SUFFIXES include REQUIRED)
  find_library(WAVETILE_HIP_LIBRARY amdhip64 HINTS ENV ROCM_PATH /opt/rocm PATH_SUFFIXES lib REQUIRED)
endif()
