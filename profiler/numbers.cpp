#include "numbers.hpp"

#include <tile/core/error.hpp>

namespace tile::profiler {
namespace {

template <class T>
constexpr number_type describe(std::string_view name, std::string_view in_files, f64 epsilon, f64 smallest) {
  return {name,
          in_files,
          sizeof(T),
          epsilon,
          smallest,
          [](const void* values, i64 index) { return static_cast<f32>(static_cast<const T*>(values)[index]); },
          [](void* values, i64 index, f32 value) { static_cast<T*>(values)[index] = static_cast<T>(value); }};
}

constexpr number_type types[] = {describe<f16>("f16", "F16", 0x1p-11, 0x1p-14),
                                 describe<bf16>("bf16", "BF16", 0x1p-8, 0x1p-126),
                                 describe<f32>("f32", "F32", 0x1p-24, 0x1p-126)};

}  // namespace

std::span<const number_type> number_types() { return types; }

const number_type& number_type_named(std::string_view name) {
  for (const number_type& type : types)
    if (type.name == name) return type;
  throw error("the type '", name, "' is not supported: use f16, bf16 or, for outputs, f32");
}

}  // namespace tile::profiler
