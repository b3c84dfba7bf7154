#pragma once

#include <tile/op/global_access.hpp>
#include <tile/pipeline/product.hpp>

namespace tile {

// Whether a step_reader can read all of an operand's steps but the last, in tiles of size = rows x k.
template <class Target, class T, order Order>
TILE_FN bool is_readable_in_steps(const matrix<const T, Order>& from, coord size) {
  const int lines = Order == row_major ? size.row : size.col;
  if (from.stride >= i64{Target::reader::max_span} / (lines * i64{sizeof(T)})) return false;
  if (Target::needs_aligned_vectors && !is_aligned(from, max_access_bytes)) return false;
  // A run may hang over the end of its line, but not over the end of the matrix.
  const i64 last_lines = static_cast<u64>(from.cols - 1) % size.col + 1;
  return Order == row_major || last_lines * from.stride * i64{sizeof(T)} >= max_access_bytes;
}

template <class Target, any_view View> TILE_FN bool is_readable_in_steps(const View& from, coord /*size*/) {
  return from.has_runs(max_access_bytes / sizeof(typename View::value_type));
}

template <class Target, class Feed> TILE_FN bool is_readable_in_steps(const Feed& feed, int m, int n, int k) {
  if (!is_readable_in_steps<Target>(feed.left(), {m, k / Feed::left_packing})) return false;
  if constexpr (Feed::has_two_b)
    return is_readable_in_steps<Target>(alternating_rows<typename Feed::right_stored, 1>{feed.b}, {});
  else
    return is_readable_in_steps<Target>(feed.right(), {n, k / Feed::right_packing});
}

// Reads an operand's tile of Size = rows x k, step after step, with no bounds check in the loop: each lane's offsets
// are computed once, and only the wave's base moves. A lane points to Runs runs of Length values. Rows beyond the
// matrix read as anything; they reach no element of D.
template <class Target, class T, order Order, coord Size, int Length, int Runs> class step_reader {
  using reader = typename Target::reader;

 public:
  // coord_of(i) is where this lane's run i starts. Runs beyond the last row get the offset `beyond`.
  template <class CoordOf>
  TILE_FN step_reader(const tile_window<const T, Order>& from, CoordOf coord_of, u32 beyond)
      : reader_(from.visible(Size.row, 0).row > 0 ? from.data() : &from.view(0, from.origin.col)),
        step_bytes_(static_cast<u32>(from.view.offset(0, Size.col) * sizeof(T))) {
    TILE_IF_EMULATED(step_ = from);
    const int visible = from.visible(Size.row, 0).row;
    const auto stride = static_cast<u32>(from.view.stride);
    TILE_UNROLL
    for (int i = 0; i < Runs; ++i) {
      const coord at = coord_of(i);
      const u32 element = Order == row_major ? at.row * stride + at.col : at.col * stride + at.row;
      offsets_[i] = at.row < visible ? element * u32{sizeof(T)} : beyond;
    }
  }

  // A pipeline prefetches past the last step. Those reads are not live, and give zeros unless they transpose.
  template <bool Transposing> TILE_FN vector<T, Length * Runs> read(bool live, call_site site = {}) {
    TILE_TRACE(site, traced(step_));
    using run = vector<T, Length>;
    vector<T, Length * Runs> values{};
    if constexpr (!Transposing) {
      TILE_UNROLL
      for (int i = 0; i < Runs; ++i) values.set_run(i, reader_.template read<run>(offsets_[i], live));
    } else if (live) {
      TILE_UNROLL
      for (int i = 0; i < Runs; ++i) values.set_run(i, reader_.template read_transposing<run>(offsets_[i]));
    } else {
      reader::leave_undefined(values);
    }
    return values;
  }

  TILE_FN void copy_to_lds(int run, u32 to, bool live, call_site site = {}) const {
    TILE_TRACE(site, traced(step_));
    reader_.template copy_to_lds<Length * sizeof(T)>(to, offsets_[run], live);
  }

  TILE_FN void advance() {
    reader_.advance(step_bytes_);
    TILE_IF_EMULATED(step_.origin.col += Size.col);
  }

 private:
  reader reader_;
  u32 step_bytes_;
  u32 offsets_[Runs];
#ifdef TILE_BACKEND_EMULATOR
  tile_window<const T, Order> step_;
#endif
};

}  // namespace tile
