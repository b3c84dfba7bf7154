#pragma once

#include <cstdint>

namespace tile {

using i8 = std::int8_t;
using u8 = std::uint8_t;
using u16 = std::uint16_t;
using i32 = std::int32_t;
using u32 = std::uint32_t;
using i64 = std::int64_t;
using u64 = std::uint64_t;

// By value, unlike the standard's: device code cannot bind a reference to a host constant.
template <class T> constexpr T lesser(T a, T b) { return b < a ? b : a; }
template <class T> constexpr T greater(T a, T b) { return a < b ? b : a; }

template <class T> constexpr T ceil_div(T a, T b) { return (a + b - 1) / b; }
template <class T> constexpr T round_up(T a, T b) { return ceil_div(a, b) * b; }

// The largest power of two that divides n.
constexpr int binary_factor(int n) { return n & -n; }
constexpr bool is_power_of_two(int n) { return n > 0 && binary_factor(n) == n; }

template <class To, class From> constexpr To bit_cast(const From& from) { return __builtin_bit_cast(To, from); }

}  // namespace tile
