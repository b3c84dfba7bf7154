set(examples gemm bias_gelu swiglu mlp nearest_centroid log_sum_exp convolution transpose flash_attention)
set(WAVETILE_EXAMPLES ${examples} PARENT_SCOPE)
foreach(example IN LISTS examples ITEMS fragments)
  add_executable(example-${example} ${example}.cpp)
  wavetile_kernels(example-${example})
endforeach()

if(NOT WAVETILE_BACKEND STREQUAL "emu")
  add_library(torch-operator SHARED torch_operator.cpp)
  wavetile_kernels(torch-operator)
endif()

wavetile_tuner(example-tune HEADER tune.hpp RECIPE bias_relu_recipe)
