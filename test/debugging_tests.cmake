# The tests of what helps to debug a kernel: printing, pictures, sanitizers, gdb and compile errors.

add_kernel_test(print_test gfx942 gfx1100 sm_90a)

if(WAVETILE_BACKEND STREQUAL "emu")
  add_host_test(picture_test)
  target_compile_definitions(picture_test PRIVATE PROFILER="$<TARGET_FILE:tile-profiler>")

  set(pictures ${PROJECT_SOURCE_DIR}/docs/pictures)
  add_executable(draw-pictures ${pictures}/draw.cpp)
  target_link_libraries(draw-pictures PRIVATE wavetile::wavetile)
  target_compile_options(draw-pictures PRIVATE -O0)
  add_dependencies(tests draw-pictures)
  add_test(NAME pictures_are_current
           COMMAND sh -c "rm -rf pictures && mkdir pictures && \"$0\" pictures && diff -q -x draw.cpp pictures \"$1\""
                   $<TARGET_FILE:draw-pictures> ${pictures})

  add_executable(debugged_kernel debugged_kernel.cpp)
  wavetile_kernels(debugged_kernel TARGETS gfx942)
  target_compile_options(debugged_kernel PRIVATE -O0 -g -fsanitize=address,undefined -fno-sanitize-recover=all)
  target_link_options(debugged_kernel PRIVATE -fsanitize=address,undefined)
  add_dependencies(tests debugged_kernel)
  foreach(tool IN ITEMS sanitizers debugger)
    add_test(NAME ${tool} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/debugged_kernel.sh ${tool} $<TARGET_FILE:debugged_kernel>)
  endforeach()
  set_tests_properties(debugger PROPERTIES SKIP_RETURN_CODE 77)
  return()
endif()

set(cases ${CMAKE_CURRENT_SOURCE_DIR}/misuse/cases.cpp)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${cases})
file(STRINGS ${cases} names REGEX "if defined\\([A-Z0-9_]+\\) +//")
list(TRANSFORM names REPLACE ".*defined\\(([A-Z0-9_]+)\\).*" "\\1")
if(WAVETILE_BACKEND STREQUAL "hip")
  list(FILTER names EXCLUDE REGEX _ON_NVIDIA)
  set(compile ${hip_compile} --offload-arch=gfx1100 -DTILE_TARGETS=gfx942,gfx1100 -fsyntax-only)
else()
  # The rules are the same, so nvcc gets its own and one case of each kind.
  list(FILTER names INCLUDE REGEX "_ON_NVIDIA|^(TOO_MUCH_LDS|ADD_ANOTHER_SHAPE|STORE_ACCUMULATOR_IN_RUN)$")
  set(compile ${CMAKE_CUDA_COMPILER} -x cu -std=c++20 --expt-relaxed-constexpr -arch=compute_90a -ptx -o /dev/null
              -I${PROJECT_SOURCE_DIR}/include -Xcompiler=-idirafter,${Boost_INCLUDE_DIRS})
endif()
foreach(name IN LISTS names)
  add_test(NAME misuse.${name} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/misuse/check.sh ${name} ${compile})
endforeach()
