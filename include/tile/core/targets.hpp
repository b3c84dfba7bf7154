// The targets of the back end being compiled.
#pragma once

#include <arch/core/compiler.hpp>

#ifdef TILE_BACKEND_CUDA
#include <arch/nvptx/targets.hpp>
#define TILE_ALL_TARGETS TILE_KNOWN_TARGETS
#else
#include <arch/amdgcn/targets.hpp>
#endif

#ifdef TILE_BACKEND_EMULATOR
#include <arch/emu/builtins.hpp>
#include <arch/emu/lane_builtins.hpp>
#include <arch/emu/matrix_builtins.hpp>
#endif

// The targets that tile::device compiles kernels for. CMake sets this from WAVETILE_TARGETS.
#ifndef TILE_TARGETS
#define TILE_TARGETS TILE_KNOWN_TARGETS
#endif
