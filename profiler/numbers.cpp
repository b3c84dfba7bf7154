#include "numbers.hpp"

#include <tile/core/error.hpp>

namespace tile::profiler {
namespace {

template <class T> constexpr number_type describe(std::string_view in_files, f64 epsilon = 0, f64 smallest = 0) {
  return {number_name<T>,
          in_files,
          sizeof(T),
          epsilon,
          smallest,
          [](const void* values, i64 index) { return number_cast<f64>(static_cast<const T*>(values)[index]); },
          [](void* values, i64 index, f64 value) { static_cast<T*>(values)[index] = number_cast<T>(value); }};
}

constexpr number_type types[] = {describe<f16>("F16", 0x1p-11, 0x1p-14),
                                 describe<bf16>("BF16", 0x1p-8, 0x1p-126),
                                 describe<f32>("F32", 0x1p-24, 0x1p-126),
                                 describe<f64>("F64", 0x1p-53, 0x1p-1022),
                                 describe<i8>("I8"),
                                 describe<i32>("I32"),
                                 describe<e4m3>("F8_E4M3", 0x1p-4, 0x1p-6),
                                 describe<e5m2>("F8_E5M2", 0x1p-3, 0x1p-14),
                                 describe<e4m3fnuz>("F8_E4M3FNUZ", 0x1p-4, 0x1p-7),
                                 describe<e5m2fnuz>("F8_E5M2FNUZ", 0x1p-3, 0x1p-15)};

}  // namespace

std::span<const number_type> number_types() { return types; }

const number_type& number_type_named(std::string_view name) {
  std::string names;
  for (const number_type& type : types) {
    if (type.name == name) return type;
    names += " " + std::string(type.name);
  }
  throw error("the type '", name, "' is not known: use one of", names);
}

}  // namespace tile::profiler
