// The bias + GELU kernel behind a C function, for torch_operator.py. It needs none of PyTorch's headers.
#include <map>

#include "bias_gelu.hpp"

using namespace example;

// Queues on the caller's stream. Returns null, or why it failed.
extern "C" const char* queue_bias_gelu(int index, void* stream, const bf16* x, const bf16* w, const bf16* bias,
                                       const bf16* residual, bf16* out, i64 m, i64 n, i64 k) try {
  thread_local std::map<int, device> devices;  // opening one asks the driver about it, which is slow
  device& gpu = devices.try_emplace(index, index).first->second;
  gpu.use_stream(static_cast<gpu_api::stream>(stream));
  bias_gelu(gpu, {x, m, k}, {w, k, n}, {bias, 1, n}, {residual, m, n}, {out, m, n});
  return nullptr;
} catch (const std::exception& failure) {
  thread_local std::string message;
  return (message = failure.what()).c_str();
}
