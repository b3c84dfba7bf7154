// What a row kernel's run() is given: one row, of which each thread of a team holds a few chunks in registers. If that
// is all of it, the row is read only once. Else each pass turns round where the last one ended, and finds the rest in
// the cache.
#pragma once

#include <tile/pipeline/rows/row_chunk.hpp>
#include <tile/pipeline/rows/row_team.hpp>

namespace tile {

inline constexpr int row_run = 8;
template <class T> inline constexpr int held_runs = 8 / sizeof(T);
// Columns before a row's first aligned run and after its last are chunks of their own, one to a thread.
inline constexpr int most_edge_cols = 2 * (row_run - 1);

// Which columns of which row a team has.
struct row_share {
  u32 row;
  u32 part = 0;
  u32 first_col = 0;
  u32 end_col = ~0U;
};

template <class Target, class T> class held_row {
  using run = row_chunk<Target, row_run>;
  using edge = row_chunk<Target, 1>;

 public:
  // A row beyond the matrix is empty. Its threads still have to take part in their wave's shuffles.
  TILE_FN held_row(const matrix<const T>& source, row_share share, int threads, int turns)
      : team_(threads),
        source_(source),
        index_(share.row),
        part_(share.part),
        exists_(share.row < source.rows),
        turns_(turns),
        step_(held_runs<T> * threads * row_run) {
    const u32 end_col = exists_ ? lesser(static_cast<u32>(source.cols), share.end_col) : 0;
    const u64 row_start = reinterpret_cast<u64>(source.data) / sizeof(T) + index_ * source.stride;
    head_ = lesser(share.first_col + static_cast<u32>(-(row_start + share.first_col) % row_run), end_col);
    end_ = end_col - (end_col - head_) % row_run;
    col_ = head_ + team_.rank() * row_run;
    edge_col_ = share.first_col + team_.rank();
    if (edge_col_ >= head_) edge_col_ += end_ - head_;
    has_edge_ = edge_col_ < end_col;
    load_runs<true>(held_, source_);
    if (has_edge_) held_edge_ = my_edge().load(source_);
  }

  TILE_FN u32 part() const { return part_; }

  // Calls visit(values, chunk) for each of this thread's chunks. They differ in length.
  template <class Visit> TILE_FN void for_each_chunk(Visit visit) {
    for_each_turn([&] { for_each_run([&](int i) { TILE_INLINE_CALL visit(held_[i], run_at(i)); }); });
    if (has_edge_) TILE_INLINE_CALL
      visit(held_edge_, my_edge());
  }

  // Combines one value from each of the row's threads, and gives all of them the result.
  template <class Total, class Combine> TILE_FN Total join(Total value, Total none, Combine combine) {
    return team_.join(value, none, combine);
  }

  // The combination of the tiles term(values, chunk) over the row. Combining with `none` must change nothing.
  template <class Total, class Combine, class Term> TILE_FN Total reduce(Total none, Combine combine, Term term) {
    Total total = none;
    for_each_chunk([&](const auto& values, auto chunk) {
      TILE_INLINE_CALL total = combine(total, row_reduce(term(values, chunk), combine).values[0]);
    });
    return join(total, none, combine);
  }

  template <class Term> TILE_FN f32 sum(Term term) { return reduce(0.0F, add{}, term); }

  // Deals this row of `from` to the threads, for join(). It has no more columns than a wave has lanes.
  template <class Value> TILE_FN Value one_each(const matrix<Value>& from, Value none, call_site site = {}) const {
    return exists_ && team_.rank() < from.cols ? read_element(&from(index_, team_.rank()), site) : none;
  }

  // Stores a value that all threads have, such as a reduction's, in this row of `to`.
  template <class Value> TILE_FN void store(const matrix<Value>& to, u32 col, Value value, call_site site = {}) const {
    if (exists_ && (col & (writers() - 1)) == team_.rank()) write_element(&to(index_, col), value, site);
  }

  // Replaces each value that store() has put in this row of `to` with change(value).
  template <class Value, class Change> TILE_FN void update(const matrix<Value>& to, Change change) const {
    if (!exists_ || team_.rank() >= writers()) return;
    for (u32 col = team_.rank(); col < to.cols; col += writers()) TILE_INLINE_CALL
      store(to, col, change(read_element(&to(index_, col))));
  }

  // Adds a row of `other`, and stores the sum in `to`, which holds the row from then on.
  TILE_FN void add_and_store(const matrix<const T>& other, const matrix<T>& to) {
    const auto add_to = [&](auto& mine, const auto& others, auto chunk) {
      mine = cast<T>(cast<f32>(mine) + others);
      chunk.store(to, mine);
    };
    typename edge::template tile_of<T> other_edge{};
    if (has_edge_) other_edge = my_edge().load(other);
    for_each_turn([&] {
      typename run::template tile_of<T> others[held_runs<T>];
      load_runs<false>(others, other);
      for_each_run([&](int i) { TILE_INLINE_CALL add_to(held_[i], others[i], run_at(i)); });
    });
    if (has_edge_) TILE_INLINE_CALL
      add_to(held_edge_, other_edge, my_edge());
    source_ = to;
    is_source_aligned_ = false;
  }

 private:
  TILE_FN u32 writers() const { return lesser<u32>(team_.size(), Target::wave_size); }
  TILE_FN u32 col_of(int i) const { return col_ + i * team_.size() * row_run; }
  TILE_FN run run_at(int i) const { return {index_, head_, col_of(i)}; }
  TILE_FN edge my_edge() const { return {index_, 0, edge_col_}; }

  template <class Use> TILE_FN void for_each_turn(Use use) {
    TILE_NO_UNROLL
    for (int left = turns_;;) {
      TILE_INLINE_CALL use();
      if (--left == 0) break;
      col_ += step_;
      if (is_source_aligned_)
        load_runs<true>(held_, source_);
      else
        load_runs<false>(held_, source_);
    }
    step_ = -step_;
  }

  template <class Visit> TILE_FN void for_each_run(Visit visit) const {
    TILE_UNROLL
    for (int i = 0; i < held_runs<T>; ++i)
      if (col_of(i) < end_) TILE_INLINE_CALL
        visit(i);
  }

  template <bool IsAligned, class Values> TILE_FN void load_runs(Values& into, const matrix<const T>& from) const {
    for_each_run([&](int i) { into[i] = run_at(i).template load<IsAligned>(from); });
  }

  row_team<Target> team_;
  matrix<const T> source_;
  bool is_source_aligned_ = true;  // the runs were cut to suit it
  u32 index_;
  u32 part_;
  bool exists_;
  int turns_;
  int step_;
  u32 head_, end_;  // the columns between them are in runs
  u32 col_;         // of this thread's first run in this turn
  u32 edge_col_;
  bool has_edge_;
  typename run::template tile_of<T> held_[held_runs<T>]{};
  typename edge::template tile_of<T> held_edge_{};
};

}  // namespace tile
