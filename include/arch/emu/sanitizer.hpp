#pragma once

#if defined(__SANITIZE_ADDRESS__)
#define TILE_ADDRESS_SANITIZER
#elif defined(__has_feature)
#if __has_feature(address_sanitizer)
#define TILE_ADDRESS_SANITIZER
#endif
#endif

#ifdef TILE_ADDRESS_SANITIZER
#include <sanitizer/asan_interface.h>
#define TILE_IF_SANITIZED(...) __VA_ARGS__
#else
#define TILE_IF_SANITIZED(...)
#endif
