// Attention for a few queries over a long cache. The heads that share keys become the rows of one problem, so that the
// cache is read once, and the keys are split among blocks until the GPU is full.
#pragma once

#include <tile/kernel/attention.hpp>
#include <tile/pipeline/plain_tiles.hpp>
#include <tile/pipeline/steps.hpp>

namespace tile {
namespace detail {

// A row for each head of each token.
template <class T> struct packed_heads {
  using value_type = std::remove_const_t<T>;
  static constexpr order storage = row_major;

  matrix<T> first_head;
  i64 head_stride;
  u32 group;
  divisor by_group;
  i64 rows = first_head.rows * group;
  i64 cols = first_head.cols;

  TILE_FN T* row_part(i64 row) const {
    const u32 token = by_group.divide(static_cast<u32>(row));
    return &first_head(token, 0) + (static_cast<u32>(row) - token * group) * head_stride;
  }
  TILE_FN static i64 col_part(i64 col) { return col; }
  TILE_FN static T* address(T* row, i64 col) { return row + col; }
  TILE_FN bool has_runs(int length) const {
    return is_aligned(first_head, length * sizeof(T)) && head_stride % length == 0;
  }
};

// One head's tokens: in the pages that a table names, or without one all in page 0. A page outside the pool reads as
// zeros.
template <class T> struct paged_rows {
  using value_type = T;
  static constexpr order storage = row_major;

  matrix<const T> first_page;
  const i32* table;
  tensor_axis<0> pages;
  u32 page_size;
  divisor by_page_size;
  i64 rows = first_page.rows;
  i64 cols = first_page.cols;

  TILE_FN const T* row_part(i64 row) const {
    const u32 entry = by_page_size.divide(static_cast<u32>(row));
    const u32 page = table != nullptr ? table[entry] : 0;
    return page < pages.size ? &first_page(static_cast<u32>(row) - entry * page_size, 0) + page * pages.step.offset
                             : nullptr;
  }
  TILE_FN static i64 col_part(i64 col) { return col; }
  TILE_FN static const T* address(const T* row, i64 col) { return row != nullptr ? row + col : nullptr; }
  TILE_FN bool has_runs(int length) const {
    return is_aligned(first_page, length * sizeof(T)) && pages.step.offset % length == 0;
  }
};

// Each split's O and log-sum-exp lie after the last one's.
struct decode_plan {
  matrix<const i32> page_table;
  u32 splits;
  u32 group;
  divisor by_group;
  divisor by_page_size;
  tensor<f32, 4> part_o{}, part_lse{};
  i64 part_rows = 0;
};

struct shared_heads {
  static constexpr int split_unit = 128;  // a multiple of every sweep's tile

  const decode_plan& plan;
  i32 sequence;
  u32 split;

  TILE_FN u32 token_of(u32 row) const { return plan.by_group.divide(row); }
  TILE_FN i64 rows_of_tokens(i64 tokens) const { return tokens * plan.group; }
  TILE_FN bool is_paged() const { return plan.page_table.data != nullptr; }

  template <class T> TILE_FN packed_heads<T> queries_in(matrix<T> first_head, i64 head_stride) const {
    return {first_head, head_stride, plan.group, plan.by_group};
  }

  template <class T> TILE_FN paged_rows<T> keys_in(matrix<const T> tokens, const tensor<const T, 4>& all) const {
    return {tokens, is_paged() ? &plan.page_table(sequence, 0) : nullptr, all.axes[0],
            static_cast<u32>(all.axes[2].size), plan.by_page_size};
  }

  TILE_FN interval share_of(interval keys) const {
    if (keys.end <= keys.first) return {};
    const u32 first = static_cast<u32>(keys.first) / split_unit;
    const u32 units = ceil_div<u32>(static_cast<u32>(keys.end), split_unit) - first;
    const auto start_of = [&](u32 part) { return i64{first + part * units / plan.splits} * split_unit; };
    return {start_of(split), lesser(start_of(split + 1), keys.end)};
  }

  template <class Head, class Block, class Out, class Lse>
  TILE_FN void store(const Head& head, Block& block, const Out& out, const Lse& lse) const {
    if (plan.splits == 1) return head.store_results(block, out, lse);
    const auto part = [&](tensor<f32, 4> all) {
      all.data += split * plan.part_rows * all.axes[3].size;
      return head.rows_in(all);
    };
    block.store(part(plan.part_o), out);
    block.store_per_row(part(plan.part_lse), lse);
  }
};

template <class Attention> struct decode_parts {
  static constexpr sweep_work work = sweep_work::few_rows;

  Attention all;
  decode_plan plan;
  i64 capacity;

  using head = attention_head<Attention, shared_heads>;

  static constexpr auto feed() { return decltype(std::declval<head>().feed()){}; }
  constexpr i64 stripes(int rows) const {
    return all.k.axes[1].size * all.stripes_of_head(rows, plan.group) * plan.splits;
  }

  // Neighbouring blocks read the same tokens of neighbouring heads, which often share a page.
  TILE_FN auto stripe_at(u32 index, int rows) const {
    const auto kv_heads = static_cast<u32>(all.k.axes[1].size);
    const auto found = all.find_stripe(index, kv_heads * plan.splits, rows, plan.group);
    return located{head{all,
                        all.span_of(found.sequence, capacity),
                        static_cast<i32>(found.head % kv_heads * plan.group),
                        {plan, found.sequence, found.head / kv_heads}},
                   found.row};
  }
};

// Weighs the splits by their sums of exponentials, in order.
template <class T> struct decode_merge {
  static constexpr int batch = 8;  // loaded together, since the time is all latency

  tensor_matrix<T, 4, 0, 3> o;
  tensor_matrix<f32, 4, 0, 3> lse;
  const f32* part_o;
  const f32* part_lse;
  int splits;

  constexpr auto feed() const { return tiles<2, 128, 128, 0>{o.rows, greater<i64>(o.cols, 1)}; }

  TILE_FN void run(auto& block) const {
    const matrix<const f32, col_major> logs{part_lse, o.rows, splits};
    auto top = block.filled(-largest_f32);
    auto total = block.filled(0.0F);
    auto sum = total;
    for (int first = 0; first < splits; first += batch) {
      const auto old_top = top;
      decltype(top) parts[batch];
      decltype(top) part_logs[batch];
      TILE_UNROLL
      for (int i = 0; i < batch; ++i) {
        const i64 split = lesser(first + i, splits - 1);
        parts[i] = block.load(matrix<const f32>{part_o + split * o.rows * o.cols, o.rows, o.cols});
        part_logs[i] = block.per_row(logs, split);
      }
      TILE_UNROLL
      for (const auto& part_log : part_logs) top = maximum(top, part_log);
      const auto shrink = fast::exp(old_top - top);
      total = total * shrink;
      sum = sum * shrink;
      TILE_UNROLL
      for (int i = 0; i < batch; ++i) {
        const auto weights = fast::exp(part_logs[i] - top) * (first + i < splits ? 1.0F : 0.0F);
        total = total + weights;
        sum = sum + weights * parts[i];
      }
    }
    block.store(o, cast<T>(where(equal(total, 0), total, sum * math::reciprocal(total))));
    if (lse.source.data != nullptr) block.store(lse, top + math::log(total));
  }
};

}  // namespace detail

// With a page table, of sequences x pages, K and V are pools of pages x heads x tokens in a page x head size.
template <class Attention> struct decode {
  Attention problem;
  matrix<const i32> page_table{};
  int splits = 0;  // 0 chooses

  constexpr steps feed() const { return {}; }

  constexpr i64 capacity() const { return problem.k.axes[2].size * (page_table.data != nullptr ? page_table.cols : 1); }

  void check() const {
    if (splits < 0 || splits > most_splits) throw error("splits is ", splits, ", not 0 to ", most_splits);
    if (page_table.data == nullptr) return problem.check();
    check_size("page_table", page_table, problem.sequences, lesser(page_table.cols, Attention::longest));
    if (problem.kv_starts != nullptr) throw error("a paged cache has no kv_starts: give kv_lengths");
    problem.check(problem.k.axes[0].size, capacity());
  }

  template <class Queue> void queue(Queue& queue) const {
    const auto o = as_matrix<3>(problem.o);
    if (o.rows == 0) return;
    const auto group = static_cast<u32>(problem.group());
    detail::decode_plan plan{page_table, splits > 0 ? splits : best_splits(queue.compute_units()), group,
                             divisor(group), divisor(static_cast<u32>(greater<i64>(problem.k.axes[2].size, 1)))};
    if (plan.splits > 1) {
      const auto like_o = [&](i64 cols) {
        return tensor_of(queue.template scratch<f32>(plan.splits * o.rows * cols),
                         {problem.o.axes[0].size, problem.o.axes[1].size, problem.o.axes[2].size, cols});
      };
      plan.part_o = like_o(o.cols);
      plan.part_lse = like_o(1);
      plan.part_rows = o.rows;
    }
    queue.launch(detail::decode_parts<Attention>{problem, plan, capacity()});
    if (plan.splits > 1)
      queue.launch(detail::decode_merge<typename Attention::value_type>{
          o, as_matrix<3>(problem.lse.template split<2>(1)), plan.part_o.data, plan.part_lse.data,
          static_cast<int>(plan.splits)});
  }

 private:
  static constexpr int most_splits = 256;

  // The time of the slowest block, counted in keys. On an H200, starting a split costs as much as 256 of them,
  // and the merge 200.
  u32 best_splits(int units) const {
    const i64 keys =
        problem.keys_before < 0 ? capacity() : lesser(capacity(), problem.keys_before + problem.q.axes[2].size);
    const i64 problems = problem.k.axes[1].size * problem.stripes_of_head(64, problem.group());
    const auto time = [&](i64 count) {
      return ceil_div<i64>(problems * count, units) * (round_up<i64>(ceil_div(keys, count), 128) + 256) +
             (count > 1 ? 200 + 4 * count : 0);
    };
    u32 best = 1;
    for (u32 count = 2; count <= lesser<i64>(ceil_div<i64>(keys, 128), most_splits); ++count)
      best = time(count) * 100 < time(best) * 97 ? count : best;
    return best;
  }
};

template <class Attention, class... Rest> decode(Attention, Rest...) -> decode<Attention>;

}  // namespace tile
