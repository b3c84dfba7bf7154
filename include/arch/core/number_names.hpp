#pragma once

#include <arch/core/numbers.hpp>
#include <string_view>

namespace tile {

// How a number type is spelled in flags, tables and messages.
template <class T> inline constexpr std::string_view number_name{};

#define TILE_NAME(T) template <> inline constexpr std::string_view number_name<T> = #T

TILE_NAME(f64);
TILE_NAME(f32);
TILE_NAME(tf32);
TILE_NAME(f16);
TILE_NAME(bf16);
TILE_NAME(e4m3);
TILE_NAME(e5m2);
TILE_NAME(e4m3fnuz);
TILE_NAME(e5m2fnuz);
TILE_NAME(e2m1);
TILE_NAME(e8m0);
TILE_NAME(i32);
TILE_NAME(i8);
TILE_NAME(u8);
TILE_NAME(i4);
TILE_NAME(u4);

#undef TILE_NAME

}  // namespace tile
