cmake_minimum_required(VERSION 3.25)
project(wavetile VERSION 0.1.0 LANGUAGES CXX)

set(WAVETILE_BACKEND emu CACHE STRING "Where kernels run: emu, hip or cuda")
set(WAVETILE_TARGETS "" CACHE STRING "The architectures to build kernels for; empty means all of the back end's")
set(WAVETILE_TEST_LAUNCHER "" CACHE STRING
    "A command to run GPU tests through, as a list. <target> in it stands for each architecture in turn")
option(WAVETILE_BUILD_PROGRAMS "Build the profiler, the examples and the tests" ${PROJECT_IS_TOP_LEVEL})

# Only the emulator needs a compiled part of Boost.
if(WAVETILE_BACKEND STREQUAL "emu")
  find_package(Boost 1.74 CONFIG REQUIRED COMPONENTS context)
else()
  find_package(Boost 1.74 CONFIG REQUIRED OPTIONAL_COMPONENTS context)
endif()
find_package(Threads REQUIRED)

add_library(wavetile INTERFACE)
add_library(wavetile::wavetile ALIAS wavetile)
target_include_directories(wavetile INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
target_compile_features(wavetile INTERFACE cxx_std_20)
target_link_libraries(wavetile INTERFACE Boost::headers $<TARGET_NAME_IF_EXISTS:Boost::context> Threads::Threads)

include(cmake/backends.cmake)
include(cmake/tuner.cmake)

if(WAVETILE_BUILD_PROGRAMS)
  include(cmake/warnings.cmake)
  enable_testing()
  add_subdirectory(example)
  add_subdirectory(profiler)
  add_subdirectory(test EXCLUDE_FROM_ALL)
  add_subdirectory(benchmark EXCLUDE_FROM_ALL)
endif()
