# wavetile_tuner(<name> HEADER <file> RECIPE <type>)
# Adds a program that sweeps the configs of a kernel. The header defines the kernel and its recipe: docs/tuning.md.
# The include directories and definitions of the target <name> also reach the configs that it compiles.

# A generator expression for a list as C++ string literals, each with a prefix and followed by a comma.
function(wavetile_string_literals list prefix result)
  set(${result} "$<$<BOOL:${list}>:R\"w(${prefix}$<JOIN:${list},)w\"$<COMMA> R\"w(${prefix}>)w\"$<COMMA> >" PARENT_SCOPE)
endfunction()

function(wavetile_add_sweep_library)
  if(NOT TARGET wavetile-sweep)
    find_package(Boost CONFIG REQUIRED OPTIONAL_COMPONENTS context)
    add_subdirectory(${CMAKE_CURRENT_FUNCTION_LIST_DIR}/../profiler/sweep ${CMAKE_BINARY_DIR}/wavetile-sweep EXCLUDE_FROM_ALL)
  endif()
endfunction()

function(wavetile_tuner name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "HEADER;RECIPE" "")
  if(NOT arg_HEADER OR NOT arg_RECIPE)
    message(FATAL_ERROR "Usage: wavetile_tuner(<name> HEADER <file> RECIPE <type>)")
  endif()
  cmake_path(ABSOLUTE_PATH arg_HEADER OUTPUT_VARIABLE header)
  set(recipe ${arg_RECIPE})
  wavetile_string_literals("$<FILTER:$<TARGET_PROPERTY:${name},INCLUDE_DIRECTORIES>,EXCLUDE,^/usr/include$>" -I folders)
  wavetile_string_literals("$<FILTER:$<TARGET_PROPERTY:${name},COMPILE_DEFINITIONS>,EXCLUDE,^TILE_TARGETS=>" -D definitions)
  set(flags ${folders}${definitions})
  file(READ ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/../profiler/sweep/tuner_main.cpp.in template)
  string(CONFIGURE "${template}" content @ONLY)
  set(source ${CMAKE_CURRENT_BINARY_DIR}/${name}.cpp)
  file(GENERATE OUTPUT ${source} CONTENT "${content}")

  wavetile_add_sweep_library()
  add_executable(${name} ${source})
  wavetile_kernels(${name})
  target_link_libraries(${name} PRIVATE wavetile-sweep)
endfunction()
