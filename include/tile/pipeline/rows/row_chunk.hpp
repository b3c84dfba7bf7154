// One thread's run of Length columns of a row. It loads and stores there, in any matrix of the same size.
#pragma once

#include <tile/core/view.hpp>
#include <tile/op/map.hpp>

namespace tile {

template <class Target, int Length> class row_chunk {
  template <class T> using piece_of = vector<T, lesser<int>(Length, max_access_bytes / sizeof(T))>;

 public:
  template <class T> using tile_of = register_tile<Target, T, distribution{stepping(Length, {0, 1})}>;

  // `col` is a multiple of Length beyond `head`, so that one test of alignment serves all chunks of a row.
  TILE_FN row_chunk(u32 row, u32 head, u32 col) : row_(row), head_(head), col_(col) {}

  // From an array with a value for each column.
  template <bool IsAligned = false, class T> TILE_FN tile_of<T> per_col(const T* from, call_site site = {}) const {
    TILE_TRACE(site);
    tile_of<T> result{};
    TILE_UNROLL
    for (int i = 0; i < Length / piece_of<T>::size; ++i) {
      const T* const piece = from + col_ + i * piece_of<T>::size;
      if constexpr (may_be_unaligned && !IsAligned) {
        if (!is_aligned_in(from)) {
          result.values.set_run(i, Target::template load_unaligned<piece_of<T>>(piece));
          continue;
        }
      }
      result.values.set_run(i, Target::template global_load<piece_of<T>>(piece));
    }
    return result;
  }

  template <bool IsAligned = false, class T> TILE_FN auto load(const matrix<T>& from, call_site site = {}) const {
    return per_col<IsAligned>(from.data + row_ * from.stride, site);
  }

  template <class T> TILE_FN void store(const matrix<T>& to, const tile_of<T>& values, call_site site = {}) const {
    TILE_TRACE(site, traced(to));
    T* const row = to.data + row_ * to.stride;
    if (!may_be_unaligned || is_aligned_in(row)) {
      TILE_UNROLL
      for (int i = 0; i < Length / piece_of<T>::size; ++i)
        Target::global_store(row + col_ + i * piece_of<T>::size, values.values.template run<piece_of<T>::size>(i));
    } else {
      TILE_UNROLL
      for (int i = 0; i < Length; ++i) write_element(row + col_ + i, values.values[i]);
    }
  }

  // Each element's column.
  TILE_FN tile_of<i32> columns() const {
    return map_at([&](i32 /*zero*/, coord at) { return static_cast<i32>(col_) + at.col; }, tile_of<i32>{});
  }

 private:
  static constexpr bool may_be_unaligned = Target::needs_aligned_vectors && Length > 1;

  template <class T> TILE_FN bool is_aligned_in(const T* row) const {
    return reinterpret_cast<u64>(row + head_) % piece_of<T>::bytes == 0;
  }

  u32 row_, head_, col_;
};

}  // namespace tile
