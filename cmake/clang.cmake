# The hip preset's compiler: $CXX, else the newest clang that is known to work, else ROCm's.
if(NOT CMAKE_CXX_COMPILER AND NOT DEFINED ENV{CXX})
  find_program(CMAKE_CXX_COMPILER NAMES clang++-22 amdclang++ PATHS ENV ROCM_PATH /opt/rocm PATH_SUFFIXES bin REQUIRED)
endif()
