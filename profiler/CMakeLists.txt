find_package(CLI11 REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)

wavetile_add_sweep_library()
add_executable(tile-profiler main.cpp gemm_command.cpp safetensors.cpp suites.cpp operators/commands.cpp
                             operators/problem.cpp operators/rows.cpp operators/attention.cpp operators/moe.cpp)
target_link_libraries(tile-profiler PRIVATE wavetile-sweep CLI11::CLI11 fmt::fmt nlohmann_json::nlohmann_json)
# They only read flags, and compile three times as fast this way.
set_source_files_properties(main.cpp gemm_command.cpp operators/commands.cpp PROPERTIES COMPILE_OPTIONS -O0)

# Input, output, layouts, and which of the target's default pipelines are built: all, large and small, or small.
set(gemm_kinds
    "f16 f16 rc,rr,cr,cc all" "bf16 bf16 rc,rr,cr,cc all" "f16 f32 rc,rr,cr,cc two" "bf16 f32 rc,rr,cr,cc two"
    "i8 i32 rc all" "i8 i32 rr,cr,cc small" "e4m3 bf16 rc all" "e4m3 f32 rc small" "e5m2 bf16 rc small" "e5m2 f32 rc small"
    "e4m3fnuz bf16 rc all" "e4m3fnuz f32 rc small" "e5m2fnuz bf16 rc small" "e5m2fnuz f32 rc small"
    "f32 f32 rc two" "f32 f32 rr,cr,cc small" "f64 f64 rc two" "f64 f32 rc small")
set(WAVETILE_PROFILER_KINDS "." CACHE STRING "A regular expression: only the kinds of GEMM that match are built in")
list(FILTER gemm_kinds INCLUDE REGEX "${WAVETILE_PROFILER_KINDS}")

# The kinds are dealt to a few source files, which compile in parallel. Each file costs a compiler pass for each target.
function(add_profiler_kernels backend files)
  set(library profiler-${backend})
  set(sources "")
  set(count 0)
  foreach(kind IN LISTS gemm_kinds)
    string(REGEX MATCH "(.*) (.*) (.*) (.*)" kind "${kind}")
    string(REPLACE "," ";" layouts ${CMAKE_MATCH_3})
    foreach(layout IN LISTS layouts)
      math(EXPR file "${count} % ${files}")
      math(EXPR count "${count} + 1")
      string(APPEND registrations_${file}
             "const gemm_registration<${CMAKE_MATCH_1}, ${CMAKE_MATCH_2}, layout::${layout}, configs::${CMAKE_MATCH_4}> kind_${count};\n")
    endforeach()
  endforeach()
  math(EXPR last "${files} - 1")
  foreach(file RANGE ${last})
    set(registrations "${registrations_${file}}")
    configure_file(gemm_instances.cpp.in ${backend}/gemm_${file}.cpp @ONLY)
    list(APPEND sources ${CMAKE_CURRENT_BINARY_DIR}/${backend}/gemm_${file}.cpp)
  endforeach()
  add_library(${library} OBJECT ${sources})
  target_include_directories(${library} PRIVATE .)
  wavetile_kernels(${library} ${ARGN})
  target_link_libraries(tile-profiler PRIVATE ${library})
endfunction()

cmake_host_system_information(RESULT cores QUERY NUMBER_OF_LOGICAL_CORES)
set(files 8)
if(cores LESS_EQUAL 4)
  set(files 4)
endif()

if(WAVETILE_BACKEND STREQUAL "emu")
  add_profiler_kernels(emu ${files})
else()
  add_profiler_kernels(gpu ${files})
  if(TARGET Boost::context)
    # Enough of the emulator to run where the GPU is missing.
    add_profiler_kernels(emu 2 BACKEND emu TARGETS gfx942)
  endif()
endif()

target_sources(tile-profiler PRIVATE instructions_command.cpp layout_command.cpp target_offers.cpp amd_offers.cpp)

if(WAVETILE_BACKEND STREQUAL "cuda")
  add_library(profiler-offers OBJECT nvidia_offers.cpp)
  wavetile_kernels(profiler-offers)
  target_link_libraries(tile-profiler PRIVATE profiler-offers)
  set_source_files_properties(target_offers.cpp PROPERTIES COMPILE_DEFINITIONS TILE_PROFILER_HAS_NVIDIA)
endif()

if(WAVETILE_BACKEND STREQUAL "cuda")
  add_library(tile-operators SHARED pytorch/quantized.cpp pytorch/fused.cpp pytorch/attention.cpp pytorch/rows.cpp
                                    pytorch/moe.cpp)
  wavetile_kernels(tile-operators)
endif()
