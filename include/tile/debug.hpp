// Printing tiles and drawing layouts: see docs/debugging.md.
#pragma once

#include <arch/core/rules.hpp>  // first, so that no long chain of includes precedes its errors
#include <tile/debug/layout_pictures.hpp>
#include <tile/debug/printout.hpp>
#include <tile/debug/svg.hpp>
