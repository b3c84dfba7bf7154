cmake_minimum_required(VERSION 3.25)
project(wavetile VERSION 0.1.0 DESCRIPTION "Matrix kernels in tiles, for AMD and NVIDIA GPUs" LANGUAGES CXX)

option(WAVETILE_BUILD_PROGRAMS "Build the profiler, the examples and the tests" ${PROJECT_IS_TOP_LEVEL})
option(WAVETILE_INSTALL "Add the rules that install and pack Wavetile" ${PROJECT_IS_TOP_LEVEL})
set(WAVETILE_INCLUDE_DIR ${PROJECT_SOURCE_DIR}/include CACHE INTERNAL "")

if(PROJECT_IS_TOP_LEVEL AND NOT WAVETILE_BUILD_PROGRAMS)
  set(wavetile_only_packs ON)
endif()
include(cmake/dependencies.cmake)

add_library(wavetile INTERFACE)
add_library(wavetile::wavetile ALIAS wavetile)
target_include_directories(wavetile INTERFACE $<BUILD_INTERFACE:${WAVETILE_INCLUDE_DIR}>)
target_compile_features(wavetile INTERFACE cxx_std_20)
target_link_libraries(wavetile INTERFACE Boost::headers $<TARGET_NAME_IF_EXISTS:Boost::context> Threads::Threads)

include(cmake/backends.cmake)
include(cmake/tuner.cmake)

if(WAVETILE_INSTALL)
  include(cmake/install.cmake)
endif()

if(WAVETILE_BUILD_PROGRAMS)
  set(WAVETILE_TEST_LAUNCHER "" CACHE STRING
      "A command to run GPU tests through, as a list. <target> in it stands for each architecture in turn")
  if(WAVETILE_BACKEND STREQUAL "cuda")
    set(CMAKE_CUDA_ARCHITECTURES OFF CACHE STRING "")
    enable_language(CUDA)
  endif()
  include(cmake/warnings.cmake)
  enable_testing()
  add_subdirectory(example)
  add_subdirectory(profiler)
  add_subdirectory(test EXCLUDE_FROM_ALL)
  add_subdirectory(benchmark EXCLUDE_FROM_ALL)
endif()
