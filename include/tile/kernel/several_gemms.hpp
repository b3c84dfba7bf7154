// Several GEMMs in one launch.
#pragma once

#include <tile/kernel/gemm.hpp>

namespace tile {

// `count` problems like `first`, each a fixed number of elements after the one before. An input's stride may be 0.
template <class In, class Out = In, order AOrder = row_major, order BOrder = col_major> struct batched_gemm {
  static constexpr bool can_split_k = true;

  gemm<In, Out, AOrder, BOrder> first;
  i64 count = 1;
  i64 a_stride = first.a.outer() * first.a.stride;
  i64 b_stride = first.b.outer() * first.b.stride;
  i64 d_stride = first.d.rows * first.d.stride;
  i64 c_stride = first.c.data == first.d.data ? d_stride : first.c.rows * first.c.stride;

  constexpr auto feed() const { return first.feed(); }
  constexpr batch_layout batch() const { return {count, a_stride, b_stride}; }

  constexpr auto problem(i64 index, i64 /*first_row*/) const {
    auto one = first;
    one.a.data += index * a_stride;
    one.b.data += index * b_stride;
    one.d.data += index * d_stride;
    if (one.beta != 0) one.c.data += index * c_stride;
    return one;
  }

  void check() const {
    first.check();
    check_batch(count,
                {{"a_stride", a_stride}, {"b_stride", b_stride}, {"d_stride", d_stride}, {"c_stride", c_stride}});
    const matrix<Out>& d = first.d;
    if (count < 2 || d.rows == 0 || d.cols == 0) return;
    const bool one_after_another = d_stride >= (d.rows - 1) * d.stride + d.cols;
    const bool side_by_side = d_stride >= d.cols && (count - 1) * d_stride + d.cols <= d.stride;
    if (!one_after_another && !side_by_side) throw error("d_stride of ", d_stride, " makes the results overlap");
  }
};

// The rows of A and D are shared out, in order, among groups that each have their own B, as in a mixture of experts.
// The sizes stay in device memory. A negative one counts as 0, and rows beyond A's last are dropped.
template <class In, class Out = In, order BOrder = col_major> struct grouped_gemm {
  static constexpr sizes problem_sizes = sizes::rows_on_device;

  gemm<In, Out, row_major, BOrder> all;  // every row, and the first group's B
  const i32* group_rows = nullptr;
  i64 groups = 0;
  i64 b_stride = all.b.outer() * all.b.stride;

  constexpr auto feed() const { return all.feed(); }
  constexpr batch_layout batch() const { return {groups, 0, b_stride}; }

  TILE_FN auto problem(i64 index, i64 first_row) const {
    auto one = all;
    one.a.rows = one.c.rows = one.d.rows = lesser<i64>(greater(group_rows[index], 0), all.a.rows - first_row);
    one.a.data += first_row * one.a.stride;
    one.b.data += index * b_stride;
    one.d.data += first_row * one.d.stride;
    if (one.beta != 0) one.c.data += first_row * one.c.stride;
    return one;
  }

  void check() const {
    all.check();
    check_batch(groups, {{"b_stride", b_stride}});
    if (groups > 0 && group_rows == nullptr) throw error("group_rows is null");
  }
};

// Unrelated problems, whose sizes and pointers are all in device memory, where the host cannot check them. One with a
// negative size is skipped.
template <class Gemm> struct gemm_list {
  static constexpr sizes problem_sizes = sizes::all_on_device;

  const Gemm* problems = nullptr;
  i64 count = 0;

  constexpr auto feed() const { return Gemm{}.feed(); }
  constexpr batch_layout batch() const { return {count}; }

  TILE_FN Gemm problem(i64 index, i64 /*first_row*/) const {
    Gemm one = problems[index];
    if (one.a.rows < 0 || one.a.cols < 0 || one.b.cols < 0) one.a.rows = one.b.cols = 0;
    return one;
  }

  void check() const {
    check_batch(count, {});
    if (count > 0 && problems == nullptr) throw error("problems is null");
  }
};

}  // namespace tile
