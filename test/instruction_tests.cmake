# The tests of instructions and fragments. Unless WAVETILE_TARGETS chooses, they also cover the optional targets.

set(optional "")
if(NOT WAVETILE_TARGETS AND NOT WAVETILE_BACKEND STREQUAL "cuda")
  set(optional ${WAVETILE_AMD_OPTIONAL_TARGETS})
endif()
# HIP needs a program of its own for wave64 on RDNA.
set(wave64 "")
if(WAVETILE_BACKEND STREQUAL "hip")
  set(wave64 ${optional})
  list(FILTER wave64 INCLUDE REGEX _w64)
  list(FILTER optional EXCLUDE REGEX _w64)
endif()

# add_typed_test(<program> <source name> <architecture>...)
function(add_typed_test program source)
  if(NOT ARGN)
    return()
  endif()
  add_executable(${program} ${source}.cpp)
  target_link_libraries(${program} PRIVATE GTest::gtest_main)
  wavetile_kernels(${program} TARGETS ${ARGN})
  add_dependencies(tests ${program})
  # Many kernels that each run for a moment.
  if(WAVETILE_BACKEND STREQUAL "emu" AND NOT source STREQUAL "optional_targets_test")
    target_compile_options(${program} PRIVATE -O0)
  endif()
  foreach(architecture IN LISTS ARGN)
    wavetile_target_types(${architecture} type)
    # No simulator has gfx1250.
    if(NOT (type STREQUAL "gfx1250" AND WAVETILE_TEST_LAUNCHER MATCHES "<target>"))
      add_device_test(${source} ${architecture} $<TARGET_FILE:${program}> --gtest_filter=*/${type}.*)
    endif()
  endforeach()
endfunction()

foreach(source IN ITEMS instruction_test fragment_test)
  add_typed_test(${source} ${source} ${architectures} ${optional})
  add_typed_test(${source}_w64 ${source} ${wave64})
endforeach()
add_typed_test(fragment_types_test fragment_types_test ${architectures} ${optional})
add_typed_test(optional_targets_test optional_targets_test ${optional})
add_typed_test(optional_targets_test_w64 optional_targets_test ${wave64})

add_dependencies(tests example-fragments)
if(WAVETILE_BACKEND STREQUAL "emu")
  target_compile_options(instruction_layout_test PRIVATE -O0)
  add_test(NAME example_fragments COMMAND example-fragments)
  add_host_test(instructions_command_test)
  target_link_libraries(instructions_command_test PRIVATE nlohmann_json::nlohmann_json)
  target_compile_definitions(instructions_command_test PRIVATE PROFILER="$<TARGET_FILE:tile-profiler>")
else()
  foreach(architecture IN LISTS architectures)
    add_device_test(example_fragments ${architecture} $<TARGET_FILE:example-fragments>)
  endforeach()
endif()

# The docs have every line of the generated tables.
add_test(NAME instruction_tables
         COMMAND sh -c "table=$(\"$0\" instructions --table) && ! echo \"$table\" | grep -vxFf \"$1\""
                 $<TARGET_FILE:tile-profiler> ${PROJECT_SOURCE_DIR}/docs/instructions.md)

if(WAVETILE_BACKEND STREQUAL "hip")
  # The command of any HIP program, but for its targets.
  get_target_property(flags example-fragments COMPILE_OPTIONS)
  list(FILTER flags EXCLUDE REGEX "^--offload-arch|^-W|COMPILE_LANGUAGE")
  set(hip_compile ${CMAKE_CXX_COMPILER} -std=c++20 ${flags} -I${PROJECT_SOURCE_DIR}/include
                  -idirafter ${WAVETILE_HIP_INCLUDE} -idirafter ${Boost_INCLUDE_DIRS})
endif()

if(WAVETILE_BACKEND STREQUAL "hip" AND NOT WAVETILE_TARGETS)
  set(check ${CMAKE_CURRENT_SOURCE_DIR}/compile/check.sh)
  execute_process(COMMAND ${CMAKE_CXX_COMPILER} --print-prog-name=llvm-objdump OUTPUT_VARIABLE objdump
                  OUTPUT_STRIP_TRAILING_WHITESPACE)
  list(REMOVE_ITEM optional gfx1030)
  add_test(NAME mnemonics COMMAND ${check} mnemonics ${objdump} $<TARGET_FILE:instruction_test> ${architectures} ${optional})
  add_test(NAME mnemonics_w64 COMMAND ${check} mnemonics ${objdump} $<TARGET_FILE:instruction_test_w64> ${wave64})

  list(TRANSFORM WAVETILE_EXAMPLES REPLACE ".+" "$<TARGET_FILE:example-\\0>" OUTPUT_VARIABLE examples)
  add_test(NAME examples_use_no_scratch COMMAND ${check} scratch ${objdump} ${examples})

  foreach(name IN ITEMS loops epilogue guards)
    add_test(NAME compiled_${name} COMMAND ${check} ${name} ${hip_compile})
  endforeach()
endif()
