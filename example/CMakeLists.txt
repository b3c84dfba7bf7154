foreach(example IN ITEMS gemm fragments)
  add_executable(example-${example} ${example}.cpp)
  wavetile_kernels(example-${example})
endforeach()
