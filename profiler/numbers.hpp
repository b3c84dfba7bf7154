// The library's number types, chosen at run time.
#pragma once

#include <arch/core/numbers.hpp>
#include <span>
#include <string_view>

namespace tile::profiler {

struct number_type {
  std::string_view name;
  std::string_view safetensors_name;
  int bytes;
  f64 epsilon;   // the largest relative error of rounding to it
  f64 smallest;  // its least normal value
  f32 (*read)(const void* values, i64 index);
  void (*write)(void* values, i64 index, f32 value);
};

std::span<const number_type> number_types();
const number_type& number_type_named(std::string_view name);

template <class T> const number_type& number_type_of() {
  return number_type_named(std::is_same_v<T, f16> ? "f16" : std::is_same_v<T, bf16> ? "bf16" : "f32");
}

}  // namespace tile::profiler
