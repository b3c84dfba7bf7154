# A user's project. It fetches Wavetile if REPOSITORY is set, and else finds it.
cmake_minimum_required(VERSION 3.25)
project(user LANGUAGES CXX)
if(WAVETILE_BACKEND STREQUAL "cuda")
  enable_language(CUDA)
endif()
enable_testing()

if(REPOSITORY)
  include(FetchContent)
  FetchContent_Declare(wavetile GIT_REPOSITORY ${REPOSITORY} GIT_TAG main)
  FetchContent_MakeAvailable(wavetile)
else()
  find_package(wavetile 0.1 REQUIRED)
endif()

add_executable(fused fused.cpp)
wavetile_kernels(fused)

# It must be compiled as if Wavetile were not there.
add_library(bystander OBJECT bystander.cpp)
