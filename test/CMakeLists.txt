find_package(GTest REQUIRED)
find_package(nlohmann_json REQUIRED)
add_custom_target(tests DEPENDS tile-profiler)

wavetile_default_targets(${WAVETILE_BACKEND} architectures)

# add_device_test(<name> <architecture> <command>...): a GPU program, run through the launcher.
function(add_device_test name architecture)
  string(REPLACE _w64 "" processor ${architecture})
  string(REPLACE "<target>" ${processor} launcher "${WAVETILE_TEST_LAUNCHER}")
  add_test(NAME ${name}.${architecture} COMMAND ${launcher} ${ARGN})
  set_tests_properties(${name}.${architecture} PROPERTIES TIMEOUT 600)
  # A launcher that is told the target must provide it. A real GPU is only one of the targets.
  if(WAVETILE_TEST_LAUNCHER MATCHES "<target>")
    set_tests_properties(${name}.${architecture} PROPERTIES FAIL_REGULAR_EXPRESSION "the device is not")
  else()
    set_tests_properties(${name}.${architecture} PROPERTIES SKIP_REGULAR_EXPRESSION "the device is not")
  endif()
endfunction()

function(add_test_program name)
  add_executable(${name} ${name}.cpp)
  target_link_libraries(${name} PRIVATE GTest::gtest_main)
  wavetile_kernels(${name} ${ARGN})
  add_dependencies(tests ${name})
  if(WAVETILE_BACKEND STREQUAL "emu")
    target_compile_options(${name} PRIVATE -O1) # compiling takes far longer than running
  endif()
endfunction()

# Typed over the targets, and run once for each.
# Any that follow the name are all that it is built for, unless WAVETILE_TARGETS chooses.
function(add_kernel_test name)
  if(ARGN AND NOT WAVETILE_TARGETS)
    list(JOIN ARGN "|" chosen)
    list(FILTER architectures INCLUDE REGEX "${chosen}")
  endif()
  add_test_program(${name} TARGETS ${architectures})
  foreach(architecture IN LISTS architectures)
    wavetile_target_types(${architecture} type)
    add_device_test(${name} ${architecture} $<TARGET_FILE:${name}> --gtest_filter=*/${type}.*)
  endforeach()
endfunction()

# Needs no GPU, and is the same for every back end.
function(add_host_test name)
  if(WAVETILE_BACKEND STREQUAL "emu")
    add_test_program(${name} TARGETS ${WAVETILE_AMD_TARGETS})
    target_compile_definitions(${name} PRIVATE SOURCE_DIR="${PROJECT_SOURCE_DIR}")
    add_test(NAME ${name} COMMAND ${name})
  endif()
endfunction()

add_host_test(numbers_test)
add_host_test(layout_test)
add_host_test(instruction_layout_test)
add_host_test(emulator_test)
add_host_test(argument_test)
add_host_test(validation_test)
add_host_test(structure_test)
add_kernel_test(tile_test)
add_kernel_test(gemm_test)
add_kernel_test(policy_test)
add_kernel_test(pipeline_test)
# nvcc will not unroll a deep prefetch of operands that are transposed in registers, and keeps it in local memory. No
# default does that, and this test is about results.
set_target_properties(pipeline_test PROPERTIES CUDA_COMPILER_LAUNCHER "")
add_kernel_test(scheduler_test)
add_kernel_test(types_test)
add_kernel_test(arithmetic_test)
# The examples run these on every target. gfx90a has nothing here that gfx908 or gfx942 lacks.
add_kernel_test(fused_test gfx942 gfx908 gfx950 gfx1100 gfx1201 sm_)
add_kernel_test(attention_test gfx942 gfx908 gfx950 gfx1100 gfx1201 sm_)
# Beyond what other tests cover, these depend only on the wave size and the vendor.
add_kernel_test(rows_test gfx942 gfx1100 sm_90a)
add_kernel_test(moe_test gfx942 gfx1100 sm_90a)

foreach(example IN LISTS WAVETILE_EXAMPLES)
  add_dependencies(tests example-${example})
  foreach(architecture IN LISTS architectures)
    wavetile_target_types(${architecture} type)
    add_device_test(example_${example} ${architecture} $<TARGET_FILE:example-${example}> ${type})
  endforeach()
endforeach()

if(WAVETILE_BACKEND STREQUAL "emu")
  add_host_test(profiler_test)
  add_host_test(sweep_test)
  add_host_test(tuning_test)
  wavetile_tuner(planted-tuner HEADER planted_kernel.hpp RECIPE planted_recipe)
  add_dependencies(sweep_test planted-tuner example-tune)
  foreach(test IN ITEMS profiler_test sweep_test)
    target_link_libraries(${test} PRIVATE wavetile-sweep nlohmann_json::nlohmann_json)
    target_compile_definitions(${test} PRIVATE PROFILER="$<TARGET_FILE:tile-profiler>" COMPILER="${CMAKE_CXX_COMPILER}"
                               PLANTED_TUNER="$<TARGET_FILE:planted-tuner>" EXAMPLE_TUNER="$<TARGET_FILE:example-tune>")
  endforeach()
  foreach(test IN ITEMS profiler_test sweep_test tuning_test)
    target_compile_options(${test} PRIVATE -O0) # they run no kernel themselves
  endforeach()
  add_test(NAME defaults_fit COMMAND ${CMAKE_CXX_COMPILER} -std=c++20 -fsyntax-only -I${PROJECT_SOURCE_DIR}/include
                                     -idirafter ${Boost_INCLUDE_DIRS} ${CMAKE_CURRENT_SOURCE_DIR}/defaults_fit.cpp)
else()
  foreach(architecture IN LISTS architectures)
    add_device_test(profiler ${architecture} $<TARGET_FILE:tile-profiler> gemm --device ${WAVETILE_BACKEND}
                    -m 150 -n 270 -k 200 --dtype bf16 --layout cr --beta 0.5 --sweep --iterations 2)
  endforeach()
endif()

# Its kernels are compiled while it runs, so one architecture has to do.
add_executable(operators_test operators_test.cpp ../profiler/safetensors.cpp)
target_link_libraries(operators_test PRIVATE wavetile-sweep nlohmann_json::nlohmann_json GTest::gtest_main)
target_compile_definitions(operators_test PRIVATE PROFILER="$<TARGET_FILE:tile-profiler>")
target_compile_options(operators_test PRIVATE -O0)
add_dependencies(tests operators_test)
list(GET architectures 0 first)
add_device_test(operators_test ${first} $<TARGET_FILE:operators_test>)

include(instruction_tests.cmake)
include(debugging_tests.cmake)
include(docs_tests.cmake)
