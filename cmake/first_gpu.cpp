// Prints the architecture of HIP's first GPU, or why there is none.
#include <hip/hip_runtime_api.h>

#include <cstdio>

int main() {
  hipDeviceProp_t properties{};
  const hipError_t status = hipGetDeviceProperties(&properties, 0);
  std::fputs(status == hipSuccess ? properties.gcnArchName : hipGetErrorString(status), stdout);
  return status == hipSuccess ? 0 : 1;
}
