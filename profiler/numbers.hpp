// The library's number types, chosen at run time.
#pragma once

#include <arch/core/instruction_list.hpp>
#include <arch/core/number_names.hpp>
#include <span>

namespace tile::profiler {

using input_types = arch::type_list<f16, bf16, f32, f64, i8, e4m3, e5m2, e4m3fnuz, e5m2fnuz>;

struct number_type {
  std::string_view name;
  std::string_view safetensors_name;
  int bytes;
  f64 epsilon;   // the largest relative error of rounding to it; 0 for integers
  f64 smallest;  // its least normal value
  f64 (*read)(const void* values, i64 index);
  void (*write)(void* values, i64 index, f64 value);

  bool is_integer() const { return epsilon == 0; }
  bool is_fp8() const { return bytes == 1 && !is_integer(); }
};

std::span<const number_type> number_types();
const number_type& number_type_named(std::string_view name);

template <class T> const number_type& number_type_of() { return number_type_named(number_name<T>); }

}  // namespace tile::profiler
