# What tile-profiler shares with the tuners of users' kernels.
find_package(CLI11 REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)

# Loops over elements and listings are optimized. The rest only has to compile quickly.
add_library(wavetile-sweep-loops OBJECT ../gemm_data.cpp ../numbers.cpp expectations.cpp machine_code.cpp)
target_link_libraries(wavetile-sweep-loops PRIVATE wavetile::wavetile)
target_compile_options(wavetile-sweep-loops PRIVATE -O2)

add_library(wavetile-sweep STATIC
            ../executor.cpp ../files.cpp ../report.cpp build.cpp charts.cpp compile_cache.cpp device_facts.cpp estimate.cpp
            html.cpp journal.cpp machines.cpp merge.cpp options.cpp outputs.cpp plan.cpp process.cpp ranking.cpp result.cpp
            shapes.cpp space.cpp sweep.cpp table.cpp toolchain.cpp trial.cpp tuner.cpp tuning.cpp)
target_compile_options(wavetile-sweep PRIVATE -O0)
set_target_properties(wavetile-sweep PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 13)
# Only with a compile command of its own can clang-tidy find the generated header.
set_source_files_properties(toolchain.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
target_include_directories(wavetile-sweep PUBLIC .. PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(wavetile-sweep PUBLIC wavetile::wavetile
                      PRIVATE wavetile-sweep-loops CLI11::CLI11 fmt::fmt nlohmann_json::nlohmann_json ${CMAKE_DL_LIBS})

function(add_executor backend)
  add_library(wavetile-${backend}-executor OBJECT ../${backend}_executor.cpp)
  wavetile_kernels(wavetile-${backend}-executor ${ARGN})
  target_link_libraries(wavetile-sweep PRIVATE wavetile-${backend}-executor)
endfunction()

if(TARGET Boost::context)
  add_executor(emu BACKEND emu TARGETS gfx942)
else()
  target_sources(wavetile-sweep PRIVATE ../no_emulator.cpp)
endif()
if(WAVETILE_BACKEND STREQUAL "emu")
  target_sources(wavetile-sweep PRIVATE ../no_gpu.cpp)
else()
  add_executor(gpu)
endif()

if(WAVETILE_BACKEND STREQUAL "cuda")
  find_package(CUDAToolkit REQUIRED)
  target_link_libraries(wavetile-gpu-executor PRIVATE CUDA::cublas CUDA::cublasLt)
elseif(WAVETILE_BACKEND STREQUAL "hip")
  # Its CMake package would bring in HIP's, with the flags that slow compiles.
  find_path(WAVETILE_ROCBLAS_INCLUDE rocblas/rocblas.h HINTS ENV ROCM_PATH /opt/rocm PATH_SUFFIXES include)
  find_library(WAVETILE_ROCBLAS_LIBRARY rocblas HINTS ENV ROCM_PATH /opt/rocm PATH_SUFFIXES lib)
  if(WAVETILE_ROCBLAS_INCLUDE AND WAVETILE_ROCBLAS_LIBRARY)
    target_compile_definitions(wavetile-gpu-executor PRIVATE TILE_PROFILER_HAS_ROCBLAS)
    target_include_directories(wavetile-gpu-executor SYSTEM PRIVATE ${WAVETILE_ROCBLAS_INCLUDE})
    target_link_libraries(wavetile-gpu-executor PRIVATE ${WAVETILE_ROCBLAS_LIBRARY})
  endif()
endif()

include(compilers.cmake)
