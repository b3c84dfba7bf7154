# For the project's own programs only.
add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:-Wall;-Wextra>")
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)

# ptxas mentions a serialized wgmma or an ignored setmaxnreg only in passing, though either can halve the speed.
add_compile_options("$<$<COMPILE_LANGUAGE:CUDA>:-Xptxas=--warn-on-spills,--warn-on-local-memory-usage>")
set(CMAKE_CUDA_COMPILER_LAUNCHER ${PROJECT_SOURCE_DIR}/cmake/strict_ptxas.sh ${CMAKE_CUDA_COMPILER_LAUNCHER})
