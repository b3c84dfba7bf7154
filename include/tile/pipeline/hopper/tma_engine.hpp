// The device side of Hopper's pipeline: a ring of buffers that one thread fills through TMA and warpgroups empty.
#pragma once

#include <tile/pipeline/hopper/image_patches.hpp>
#include <tile/pipeline/hopper/ring_cursor.hpp>
#include <tile/pipeline/hopper/staged_store.hpp>
#include <tile/pipeline/hopper/swizzled_lines.hpp>
#include <tile/pipeline/hopper/tma_validation.hpp>
#include <tile/pipeline/hopper/warpgroup_mma.hpp>
#include <tile/pipeline/schedulers.hpp>

namespace tile {

struct tma_options {
  int stages = 0;  // buffers in the ring; 0 takes as many as fit
  // A cluster of blocks works on neighbouring tiles. Each loads a share of its operands, for all that need them.
  int cluster_m = 1;
  int cluster_n = 1;
  int teams = 1;  // with 2, teams of waves take turns at tiles: one stores while the other multiplies

  constexpr int cluster() const { return cluster_m * cluster_n; }
};

// TMA fills rows beyond a matrix with zeros much more slowly than it loads real ones. They reach no element of D, so
// they are not asked for: the last box along the rows has a map of its own height, and boxes beyond it are skipped.
struct tma_operand {
  arch::tensor_map boxes, last_box;
  int rows;
  bool is_batched;

  TILE_DEVICE void prefetch() const {
    arch::prefetch(boxes);
    arch::prefetch(last_box);
  }
};

template <int BCount> struct tma_operands {
  tma_operand a, b[BCount];
  bool gathers_a;         // a view that need not be copied first, and that the whole producer warpgroup loads
  image_patches patches;  // or one that `a` describes in the im2col mode
};

template <class Target, class Feed, tile_shape Shape, tma_options Options> class tma_engine {
  using A = typename Feed::left_type;
  using B = typename Feed::right_type;
  using composed = warpgroup_mma<Target, A, B, Shape>;
  static constexpr ring_sizes ring = ring_sizes_of<Target, Feed>(Shape, Options.stages, Options.teams);

 public:
  static constexpr order left_order = ring.left.storage, right_order = ring.right.storage;
  using left = swizzled_operand<A, left_order, Shape.m>;
  using right = swizzled_operand<typename Feed::right_stored, right_order, Shape.n>;
  static constexpr int left_rows_in_step = Shape.k / left::width;
  static constexpr int left_bytes = left_rows_in_step * left::bytes;

  // The rows in one box, of an operand of which a block loads `share`.
  template <class Operand> static constexpr int box_rows(int share) {
    return Operand::along_rows ? Operand::width : share;
  }
  static constexpr int left_share = left::rows / Options.cluster_n;
  static constexpr int right_share = right::rows / Options.cluster_m;
  static constexpr int b_count = Feed::has_two_b ? 2 : 1;
  static constexpr int right_box = lesser(right_share, right::rows / b_count);
  using operands = tma_operands<b_count>;
  using staging = ring_staging<Target>;

  static constexpr int team_threads = Shape.waves() * Target::wave_size;
  static constexpr int consumers = Options.teams * team_threads;

  static constexpr int stage_bytes = ring.stage_bytes, stages = ring.stages;
  using cursor = ring_cursor<stages, stages * stage_bytes + ring.store_bytes>;

  static constexpr int lds_bytes = ring.lds_bytes();
  using accumulator = typename composed::accumulator;
  static constexpr int piece_limit =
      lesser(consumers > 3 * arch::warpgroup_threads ? 32 : 64, composed::taken_whole / 2);

  TILE_DEVICE static void init_barriers(bool gathers_a) {
    for (cursor at; at.parity == 0; at.advance()) {
      at.full().init(gathers_a ? 1 + arch::warpgroup_threads : 1);
      at.empty().init(composed::warpgroups * Options.cluster());
    }
    arch::fence_barrier_init();
  }

  // This block's place in its cluster. Ranks run down the columns.
  TILE_DEVICE static coord place() {
    const int rank = Target::block_index() % Options.cluster();
    return {rank % Options.cluster_m, rank / Options.cluster_m};
  }

  // For one thread.
  TILE_DEVICE void produce(const operands& from, const work_item& item) {
    const coord mine = place();
    const int a_first = mine.col * left_share;
    const int row =
        static_cast<int>(item.first_row) + (item.tile.row * Options.cluster_m + mine.row) * Shape.m + a_first;
    constexpr u32 first_row = ((1U << Options.cluster()) - 1) / first_column;
    const int bytes =
        left_rows_in_step * arriving_bytes<left>(from.a.rows - (row - a_first), left::rows) + b_bytes(from, item);
    Target::follow_previous_kernel();
    for (int step = item.first_step; step < item.first_step + item.steps; ++step, at_.advance()) {
      at_.empty().wait(at_.parity ^ 1U);
      at_.full().arrive_expecting(bytes);
      // What other blocks wait for goes first.
      if constexpr (Options.cluster_m > 1) load_b(from, item, step);
      TILE_UNROLL
      for (int i = 0; i < left_rows_in_step; ++i)
        load<left, left_share, (Options.cluster_n > 1)>(
            from.a, buffer() + i * left::bytes + a_first * arch::swizzled_row_bytes,
            {row, step * Shape.k + i * left::width}, item.problem, first_row << mine.row);
      if constexpr (Options.cluster_m == 1) load_b(from, item, step);
    }
  }

  TILE_DEVICE void produce_patches(const operands& from, const work_item& item) {
    patch_reader rows(from.patches, (item.tile.row * Options.cluster_m + place().row) * Shape.m);
    const int bytes = left_bytes + b_bytes(from, item);
    Target::follow_previous_kernel();
    for (int step = 0; step < item.steps; ++step, at_.advance()) {
      at_.empty().wait(at_.parity ^ 1U);
      at_.full().arrive_expecting(bytes);
      load_b(from, item, step);
      rows.load_next(buffer(), from.a.boxes, left::width, at_.full());
    }
  }

  // For the whole producer warpgroup. `a` is the item's own problem's.
  template <class View> TILE_DEVICE void produce(const operands& from, const work_item& item, const View& a) {
    Target::follow_previous_kernel();
    const swizzled_gather<Shape.m, View> rows(a, (i64{item.tile.row} * Options.cluster_m + place().row) * Shape.m);
    const int bytes = b_bytes(from, item);
    for (int step = 0; step < item.steps; ++step, at_.advance()) {
      at_.empty().wait(at_.parity ^ 1U);
      if (Target::thread_index() == consumers) {
        at_.full().arrive_expecting(bytes);
        load_b(from, item, step);
      }
      TILE_UNROLL
      for (int i = 0; i < left_rows_in_step; ++i)
        rows.copy(a, i64{step} * Shape.k + i * left::width, buffer() + i * left::bytes);
      at_.full().arrive_after_copies();
    }
  }

  // The same for two matrices that the host knows nothing of.
  TILE_DEVICE void produce_both(const Feed& feed, const work_item& item) {
    const swizzled_lines<Shape.m, A> a(feed.left(), i64{item.tile.row} * Shape.m);
    const swizzled_lines<Shape.n, B> b(feed.right(), i64{item.tile.col} * Shape.n);
    for (int step = 0; step < item.steps; ++step, at_.advance()) {
      at_.empty().wait(at_.parity ^ 1U);
      at_.full().arrive_if(Target::thread_index() == consumers);
      a.copy(i64{step} * Shape.k, buffer());
      b.copy(i64{step} * Shape.k, buffer() + left_bytes);
      at_.full().arrive_after_copies();
    }
  }

  TILE_DEVICE void start_consuming(bool gathers) {
    gathers_ = gathers;
    if (Options.teams > 1 && team() == 1) arch::pass<consumers>(turn_barrier(0));
  }

  // Whether the next piece of work is this team's.
  TILE_DEVICE bool take(const work_item& item) {
    first_step_ = item.first_step;
    steps_ = item.steps;
    if (items_++ % Options.teams == team()) return true;
    at_.skip(steps_);
    return false;
  }

  template <class Multiply> TILE_DEVICE void for_each_slice(Multiply multiply) {
    const u32 mine = Target::uniform(Target::thread_index() % team_threads / arch::warpgroup_threads) *
                     composed::instruction::kM * arch::swizzled_row_bytes;
    if constexpr (Options.teams > 1) arch::wait_at<consumers>(turn_barrier(team()));
    cursor previous = at_;
    for (int step = 0; step < steps_; ++step, at_.advance()) {
      const left a = left::at(buffer() + (composed::swapped ? 0 : mine));
      const right b = right::at(buffer() + left_bytes + (composed::swapped ? mine : 0));
      at_.full().wait(at_.parity);
      if (gathers_) arch::fence_for_wgmma();
      const i64 k = i64{first_step_ + step} * Shape.k;
      if constexpr (composed::has_weights) {
        using weights = typename composed::weights;
        TILE_UNROLL
        for (int half = 0; half < 2; ++half) TILE_INLINE_CALL
          multiply(left::at(buffer() + half * left_bytes / 2),
                   weights::read(at_.stage * stage_bytes + left_bytes, half), k + half * weights::slice_k);
      } else {
        TILE_INLINE_CALL multiply(a, b, k);
      }
      if constexpr (composed::promotes) {
        release(at_);
      } else {
        // This step stays in flight, so the tensor cores never wait for the next barrier.
        if constexpr (!composed::has_weights) {
          arch::wgmma_commit();
          arch::wgmma_wait<1>();
        }
        if (step > 0) release(previous);
        previous = at_;
      }
    }
    if constexpr (Options.teams > 1) arch::pass<consumers>(turn_barrier(1 - team()));
    if constexpr (!composed::promotes) {
      arch::wgmma_wait<0>();
      if (steps_ > 0) release(previous);
    }
  }

  template <class Fetch, class Multiply> TILE_DEVICE void for_each_slice(Fetch fetch, Multiply multiply) {
    constexpr int slice_k = composed::has_weights ? composed::weights::slice_k : Shape.k;
    decltype(fetch(0)) next{};
    if (steps_ > 0) next = fetch(i64{first_step_} * Shape.k);
    for_each_slice([&](const auto& a, const auto& b, i64 k) {
      const auto current = next;
      next = fetch(k + slice_k);
      TILE_INLINE_CALL multiply(a, b, current);
    });
  }

  // A swapped result has few rows, and goes out as it lies.
  TILE_DEVICE static auto access() {
    if constexpr (composed::swapped)
      return direct_access{};
    else
      return staged_access<staging>{{}, {stages * stage_bytes + wave_index<Target>() * staging::bytes}};
  }

  template <class T, order Order> TILE_DEVICE static void prefetch(const tile_window<T, Order>& from) {
    constexpr int line = 128 / sizeof(T);
    constexpr coord size = Order == row_major ? coord{Shape.m, Shape.n / b_count} : coord{Shape.n / b_count, Shape.m};
    constexpr int across = ceil_div(size.col, line);
    const coord visible = from.visible(Shape.m, Shape.n / b_count);
    TILE_UNROLL
    for (int first = 0; first < size.row * across; first += team_threads) {
      const u32 index = first + Target::thread_index() % team_threads;
      const int outer = index / across;
      const int inner = index % across * line;
      const coord at = Order == row_major ? coord{outer, inner} : coord{inner, outer};
      if (at.row < visible.row && at.col < visible.col)
        arch::prefetch_to_l2(from.data() + from.view.offset(at.row, at.col));
    }
  }

 private:
  TILE_DEVICE static u32 team() {
    return Options.teams == 1 ? 0 : Target::uniform(Target::thread_index() / team_threads);
  }
  TILE_DEVICE static u32 turn_barrier(u32 of_team) { return 1 + of_team; }
  TILE_DEVICE u32 buffer() const { return arch::shared_address(at_.stage * stage_bytes); }

  static constexpr u32 first_column = (1U << Options.cluster_m) - 1;  // of the cluster, as a mask of ranks

  template <class Operand> TILE_DEVICE static int arriving_bytes(int rows_left, int most) {
    return round_up(greater(lesser(rows_left, most), 0), box_rows<Operand>(1)) * arch::swizzled_row_bytes;
  }

  // In each B operand.
  TILE_DEVICE static int first_col(const work_item& item) {
    return (item.tile.col * Options.cluster_n + place().col) * (Shape.n / b_count);
  }

  TILE_DEVICE static int b_bytes(const operands& from, const work_item& item) {
    return b_count * arriving_bytes<right>(from.b[0].rows - first_col(item), right::rows / b_count);
  }

  // Two operands fill a half of the tile each.
  TILE_DEVICE void load_b(const operands& from, const work_item& item, int step) const {
    constexpr u32 half = right::rows / b_count;
    TILE_UNROLL
    for (int box = 0; box < right_share; box += right_box) {
      const u32 first = place().row * right_share + box;
      const u32 which = b_count == 1 ? 0 : first / half;
      load<right, right_box, (Options.cluster_m > 1)>(
          from.b[which], buffer() + left_bytes + first * arch::swizzled_row_bytes,
          {first_col(item) + static_cast<int>(first - which * half), step * right::width}, item.problem,
          first_column << (place().col * Options.cluster_m));
    }
  }

  template <class Operand, int Rows, bool Multicast>
  TILE_DEVICE void load(const tma_operand& from, u32 to, coord first, u32 problem, u32 ranks) const {
    constexpr int box = box_rows<Operand>(Rows);
    TILE_UNROLL
    for (int r = 0; r < Rows; r += box) {
      const int row = first.row + r;
      if (row >= from.rows) break;
      arch::tma_load<Multicast>(to + r * arch::swizzled_row_bytes,
                                !Operand::along_rows && from.rows - row < box ? from.last_box : from.boxes,
                                Operand::along_rows ? row : first.col, Operand::along_rows ? first.col : row,
                                from.is_batched ? problem : 0, at_.full(), ranks);
    }
  }

  // One thread of the warpgroup tells each block that writes into the buffer.
  TILE_DEVICE static void release(cursor done) {
    const u32 thread = Target::thread_index() % arch::warpgroup_threads;
    if constexpr (Options.cluster() == 1) {
      if (thread == 0) done.empty().arrive();
    } else {
      if (thread % Target::wave_size == 0 && thread / Target::wave_size < Options.cluster())
        done.empty().arrive_in(thread / Target::wave_size);
    }
  }

  cursor at_;
  int first_step_ = 0;
  int steps_ = 0;
  u32 items_ = 0;
  bool gathers_ = false;
};

}  // namespace tile
