// A target's instructions as plain data for drawing, because only nvcc can compile NVIDIA's targets.
#pragma once

#include <tile/debug/layout_pictures.hpp>
#include <tile/op/capability.hpp>

namespace tile::profiler {

struct instruction_layouts {
  std::string_view input, accumulator;
  mma_size size;
  distribution a, b, d;
  int merit;  // pipelines take the highest
  int input_bits, operand_read_bytes;
  shared_layout (*shared_layout_for)(const distribution& written, const distribution& read);
  picture (*picture_of_banks)(std::string title, const shared_layout& layout, const distribution& moved, direction way);
};

// The instructions that multiply two inputs of one type, summing in its widest type.
template <class Target> std::vector<instruction_layouts> layouts_of() {
  std::vector<instruction_layouts> all;
  arch::for_each_type(detail::input_types{}, [&]<class T>(std::type_identity<T> /*input*/) {
    arch::for_each_type(arch::instructions_for<Target, T, T, sum_type<T>>{},
                        [&]<class Mma>(std::type_identity<Mma> /*mma*/) {
                          all.push_back({number_name<T>,
                                         number_name<sum_type<T>>,
                                         {Mma::kM, Mma::kN, Mma::kK},
                                         Mma::a_layout,
                                         Mma::b_layout,
                                         Mma::c_layout,
                                         arch::detail::merit<Mma>({128, 128, 128}),
                                         bits_of<T>,
                                         Target::operand_read_bytes,
                                         &shared_layout_for<Target, T>,
                                         &picture_of_banks<Target, T>});
                        });
  });
  return all;
}

}  // namespace tile::profiler
