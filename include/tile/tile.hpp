// Wavetile's public interface.
#pragma once

#include <arch/core/rules.hpp>  // first, so that no long chain of includes precedes its errors
#include <tile/core/tensor.hpp>
#include <tile/host/buffer.hpp>
#include <tile/host/device.hpp>
#include <tile/host/launch.hpp>
#include <tile/kernel/decode.hpp>
#include <tile/kernel/fused_gemm.hpp>
#include <tile/kernel/gemm.hpp>
#include <tile/kernel/moe.hpp>
#include <tile/kernel/mx_gemm.hpp>
#include <tile/kernel/norm.hpp>
#include <tile/kernel/quantized_gemm.hpp>
#include <tile/kernel/several_gemms.hpp>
#include <tile/kernel/softmax.hpp>
#include <tile/op/atomic.hpp>
#include <tile/op/math.hpp>
#include <tile/op/slice.hpp>
#include <tile/pipeline/default_sweep.hpp>
#include <tile/pipeline/plain_tiles.hpp>
