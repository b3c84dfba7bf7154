# Writes compilers.hpp: the commands that compile configs on demand.

cmake_path(GET CMAKE_CURRENT_LIST_DIR PARENT_PATH profiler)
set(include_flags -std=c++20 -I${WAVETILE_INCLUDE_DIR} -I${profiler})
get_target_property(boost_include Boost::headers INTERFACE_INCLUDE_DIRECTORIES)
if(NOT boost_include IN_LIST CMAKE_CXX_IMPLICIT_INCLUDE_DIRECTORIES)
  list(APPEND include_flags -I${boost_include})
endif()

separate_arguments(cxx_flags UNIX_COMMAND "${CMAKE_CXX_FLAGS}")
set(host_compiler ${CMAKE_CXX_COMPILER} ${cxx_flags})
set(emulator_libraries -pthread)
if(TARGET Boost::context)
  list(APPEND emulator_libraries $<TARGET_LINKER_FILE:Boost::context>)
endif()

if(TARGET wavetile-gpu-executor)
  # The flags of the built-in kernels, but for warnings and architectures.
  get_target_property(gpu_flags wavetile-gpu-executor COMPILE_OPTIONS)
  list(FILTER gpu_flags EXCLUDE REGEX "[<>]|^--offload-arch|^-gencode|^-std=")
endif()
if(WAVETILE_BACKEND STREQUAL "cuda")
  separate_arguments(cuda_flags UNIX_COMMAND "${CMAKE_CUDA_FLAGS}")
  set(gpu_compiler ${CMAKE_CUDA_COMPILER} -x cu -O2 ${cuda_flags} ${gpu_flags})
  if(CMAKE_CUDA_HOST_COMPILER)
    list(APPEND gpu_compiler -ccbin=${CMAKE_CUDA_HOST_COMPILER})
  endif()
  set(gpu_libraries -cudart=shared -Xlinker=-rpath=${CUDAToolkit_LIBRARY_DIR})
  find_program(WAVETILE_CUOBJDUMP cuobjdump HINTS ${CUDAToolkit_BIN_DIR})
  set(cuda_disassembler $<IF:$<BOOL:${WAVETILE_CUOBJDUMP}>,${WAVETILE_CUOBJDUMP},cuobjdump>)
elseif(WAVETILE_BACKEND STREQUAL "hip")
  set(gpu_compiler ${host_compiler} ${gpu_flags} -isystem${WAVETILE_HIP_INCLUDE})
  list(REMOVE_ITEM gpu_compiler -isystem/usr/include)
  set(gpu_libraries -xnone ${WAVETILE_HIP_LIBRARY})
endif()

# The machine code of an emulated target. What is not installed yet is looked for where Debian would put it.
find_program(WAVETILE_AMD_COMPILER NAMES clang++-22 amdclang++ PATHS ENV ROCM_PATH /opt/rocm PATH_SUFFIXES bin)
find_path(WAVETILE_HIP_INCLUDE hip/hip_runtime_api.h HINTS ENV ROCM_PATH /opt/rocm PATH_SUFFIXES include)
set(amd_compiler $<IF:$<BOOL:${WAVETILE_AMD_COMPILER}>,${WAVETILE_AMD_COMPILER},clang++-22> -xhip -O3 -nogpulib
                 --rocm-path=$<IF:$<BOOL:${WAVETILE_HIP_INCLUDE}>,${WAVETILE_HIP_INCLUDE}/..,/usr>)

foreach(list IN ITEMS include_flags host_compiler emulator_libraries gpu_compiler gpu_libraries amd_compiler cuda_disassembler)
  wavetile_string_literals("${${list}}" "" ${list})
endforeach()
file(READ compilers.hpp.in template)
string(CONFIGURE "${template}" content @ONLY)
file(GENERATE OUTPUT compilers.hpp CONTENT "${content}")
