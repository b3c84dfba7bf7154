// Fragments for plain __global__ kernels, in the manner of nvcuda::wmma and rocWMMA.
#pragma once

#include <arch/core/rules.hpp>  // first, so that no long chain of includes precedes its errors
#include <tile/host/buffer.hpp>
#include <tile/host/plain_kernel.hpp>
#include <tile/wmma/access.hpp>
#include <tile/wmma/cooperative.hpp>
#include <tile/wmma/ported_names.hpp>
#include <tile/wmma/transforms.hpp>
