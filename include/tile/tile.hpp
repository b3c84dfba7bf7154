// Wavetile's public interface.
#pragma once

#include <tile/host/buffer.hpp>
#include <tile/host/device.hpp>
#include <tile/host/launch.hpp>
#include <tile/kernel/gemm.hpp>
#include <tile/kernel/quantized_gemm.hpp>
#include <tile/kernel/several_gemms.hpp>
