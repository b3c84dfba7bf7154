#pragma once

namespace tile {

// The tile of D that one block computes, the K of one step, and the grid of waves that share the work.
struct tile_shape {
  int m = 0, n = 0, k = 0;
  int waves_m = 1, waves_n = 1;
  int instruction = 0;  // the M of the matrix instruction, 16 or 32; 0 takes the target's best

  constexpr int waves() const { return waves_m * waves_n; }
};

// A config as a type of plain numbers. nvcc 13 cannot name a type in host code if an argument of it is a struct.
template <class Config, int... Fields> struct constant {
  static constexpr Config value{Fields...};
};

// Through a class, because g++ 12 crashes if an alias takes the fields of a dependent value itself.
template <tile_shape S> struct shape_fields {
  using type = constant<tile_shape, S.m, S.n, S.k, S.waves_m, S.waves_n, S.instruction>;
};
template <tile_shape S> using shape_constant = typename shape_fields<S>::type;

}  // namespace tile
