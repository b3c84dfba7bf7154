// The device side of Hopper's pipeline: a ring of buffers that one thread fills through TMA and warpgroups empty.
#pragma once

#include <arch/nvptx/tma.hpp>
#include <tile/pipeline/schedulers.hpp>
#include <tile/pipeline/staged_store.hpp>
#include <tile/pipeline/warpgroup_mma.hpp>

namespace tile {

struct tma_options {
  int stages = 0;  // buffers in the ring; 0 takes as many as fit
  // A cluster of blocks works on neighbouring tiles. Each loads a share of its operands, for all that need them.
  int cluster_m = 1;
  int cluster_n = 1;
  int teams = 1;  // with 2, teams of waves take turns at tiles: one stores while the other multiplies

  constexpr int cluster() const { return cluster_m * cluster_n; }
};

// A place in the ring. A buffer's `full` barrier counts the bytes that arrive, and its `empty` barrier the warpgroups
// that are done with it.
template <int Stages, u32 BarrierAddress> struct ring_cursor {
  u32 stage = 0;
  u32 parity = 0;

  TILE_DEVICE arch::mbarrier full() const {
    return {arch::shared_address(BarrierAddress + stage * arch::mbarrier::bytes)};
  }
  TILE_DEVICE arch::mbarrier empty() const { return {full().address + Stages * arch::mbarrier::bytes}; }

  TILE_DEVICE void advance() {
    if (++stage < Stages) return;
    stage = 0;
    parity ^= 1U;
  }

  TILE_DEVICE void skip(u32 steps) {
    parity ^= (stage + steps) / Stages % 2;
    stage = (stage + steps) % Stages;
  }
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

struct tma_operands {
  tma_operand a, b;
};

template <class Target, class Feed, tile_shape Shape, tma_options Options> class tma_engine {
  using A = typename Feed::left_type;
  using B = typename Feed::right_type;
  using composed = warpgroup_mma<Target, A, B, Shape>;

 public:
  // wgmma reads 8-bit operands only along K. Others are transposed first.
  static constexpr order left_order = sizeof(A) == 1 ? row_major : Feed::left_order;
  static constexpr order right_order = sizeof(B) == 1 ? row_major : Feed::right_order;
  using left = swizzled_operand<A, left_order, Shape.m>;
  using right = swizzled_operand<typename Feed::right_stored, right_order, Shape.n>;
  static constexpr int left_rows_in_step = Shape.k / left::width;
  static constexpr int left_bytes = left_rows_in_step * left::bytes;
  static_assert(!composed::has_weights || !left::along_rows, "With 4-bit weights, make A row-major.");
  static_assert(Shape.k == right::width * Feed::right_packing, "Make k 128 bytes of B: 64, 128 or 256 numbers.");

  // The rows in one box, of an operand of which a block loads `share`.
  template <class Operand> static constexpr int box_rows(int share) {
    return Operand::along_rows ? Operand::width : share;
  }
  static constexpr int left_share = left::rows / Options.cluster_n;
  static constexpr int right_share = right::rows / Options.cluster_m;
  static_assert(left_share % box_rows<left>(8) == 0 && right_share % box_rows<right>(8) == 0,
                "The blocks of a cluster cannot share the operands evenly: use a smaller cluster.");

  static constexpr int team_threads = Shape.waves() * Target::wave_size;
  static constexpr int consumers = Options.teams * team_threads;

  static constexpr int stage_bytes = left_bytes + right::bytes;
  static constexpr int store_bytes = composed::swapped ? 0 : Options.teams * Shape.waves() * staged_store_bytes;
  static constexpr int bytes_per_stage = stage_bytes + 2 * arch::mbarrier::bytes;
  static constexpr int stages = Options.stages > 0 ? Options.stages
                                                   : (Target::lds_bytes - store_bytes) / bytes_per_stage;
  static_assert(stages >= 2, "A step is released during the next one: use at least two stages.");
  using cursor = ring_cursor<stages, stages * stage_bytes + store_bytes>;

  static constexpr int lds_bytes = stages * bytes_per_stage + store_bytes;
  using accumulator = typename composed::accumulator;
  static constexpr int piece_limit = lesser(64, composed::taken_whole / 2);

  TILE_DEVICE static void init_barriers() {
    for (cursor at; at.parity == 0; at.advance()) {
      at.full().init(1);
      at.empty().init(composed::warpgroups * Options.cluster());
    }
    arch::fence_barrier_init();
  }

  // This block's place in its cluster. Ranks run down the columns.
  TILE_DEVICE static coord place() {
    const int rank = Target::block_index() % Options.cluster();
    return {rank % Options.cluster_m, rank / Options.cluster_m};
  }

  TILE_DEVICE void produce(const tma_operands& from, const work_item& item) {
    const coord mine = place();
    const int a_first = mine.col * left_share;
    const int b_first = mine.row * right_share;
    const int row =
        static_cast<int>(item.first_row) + (item.tile.row * Options.cluster_m + mine.row) * Shape.m + a_first;
    const int col = (item.tile.col * Options.cluster_n + mine.col) * Shape.n + b_first;
    constexpr u32 first_column = (1U << Options.cluster_m) - 1;
    constexpr u32 first_row = ((1U << Options.cluster()) - 1) / first_column;
    const int bytes = left_rows_in_step * arriving_bytes<left>(from.a.rows - (row - a_first)) +
                      arriving_bytes<right>(from.b.rows - (col - b_first));
    Target::follow_previous_kernel();
    for (int step = item.first_step; step < item.first_step + item.steps; ++step, at_.advance()) {
      at_.empty().wait(at_.parity ^ 1U);
      at_.full().arrive_expecting(bytes);
      const auto load_b = [&] {
        load<right, right_share>(from.b, buffer() + left_bytes + b_first * arch::swizzled_row_bytes,
                                 {col, step * right::width}, item.problem,
                                 first_column << (mine.col * Options.cluster_m));
      };
      // What other blocks wait for goes first.
      if constexpr (Options.cluster_m > 1) load_b();
      TILE_UNROLL
      for (int i = 0; i < left_rows_in_step; ++i)
        load<left, left_share>(from.a, buffer() + i * left::bytes + a_first * arch::swizzled_row_bytes,
                               {row, step * Shape.k + i * left::width}, item.problem, first_row << mine.row);
      if constexpr (Options.cluster_m == 1) load_b();
    }
  }

  TILE_DEVICE void start_consuming() const {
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

  // A swapped result has few rows, and goes out as it lies.
  template <class Window, class Tile> TILE_DEVICE static void store(const Window& to, const Tile& values) {
    if constexpr (composed::swapped)
      tile::store(to, values);
    else
      staged_store<Target>(stages * stage_bytes, to, values);
  }

 private:
  TILE_DEVICE static u32 team() {
    return Options.teams == 1 ? 0 : Target::uniform(Target::thread_index() / team_threads);
  }
  TILE_DEVICE static u32 turn_barrier(u32 of_team) { return 1 + of_team; }
  TILE_DEVICE u32 buffer() const { return arch::shared_address(at_.stage * stage_bytes); }

  template <class Operand> TILE_DEVICE static int arriving_bytes(int rows_left) {
    const int rows = greater(lesser(rows_left, Operand::rows), 0);
    return round_up(rows, box_rows<Operand>(1)) * arch::swizzled_row_bytes;
  }

  template <class Operand, int Rows>
  TILE_DEVICE void load(const tma_operand& from, u32 to, coord first, u32 problem, u32 ranks) const {
    constexpr int box = box_rows<Operand>(Rows);
    TILE_UNROLL
    for (int r = 0; r < Rows; r += box) {
      const int row = first.row + r;
      if (row >= from.rows) break;
      arch::tma_load<(Rows < Operand::rows)>(
          to + r * arch::swizzled_row_bytes, !Operand::along_rows && from.rows - row < box ? from.last_box : from.boxes,
          Operand::along_rows ? row : first.col, Operand::along_rows ? first.col : row, from.is_batched ? problem : 0,
          at_.full(), ranks);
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
};

}  // namespace tile
