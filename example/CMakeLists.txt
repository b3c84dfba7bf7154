foreach(example IN ITEMS gemm)
  add_executable(example-${example} ${example}.cpp)
  wavetile_kernels(example-${example})
endforeach()
