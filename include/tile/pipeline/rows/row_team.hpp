// The threads that share a row: some lanes of a wave, or all waves of a block. Their number is chosen at run time, so
// that one kernel fits every width.
#pragma once

#include <tile/op/reduce.hpp>

namespace tile {

template <class Target> class row_team {
 public:
  static constexpr int most_threads = 1024;
  static constexpr int value_bytes = 8;
  // Two sets of a value for each wave. Joins use them in turn, which spares each a second barrier.
  static constexpr int set_bytes = most_threads / Target::wave_size * value_bytes;
  static constexpr int lds_bytes = 2 * set_bytes;

  // `threads` is a power of two, or a multiple of the wave.
  TILE_FN explicit row_team(u32 threads) : threads_(threads) {}

  TILE_FN u32 size() const { return threads_; }
  TILE_FN u32 rank() const { return Target::thread_index() & (spans_waves() ? ~0U : threads_ - 1); }

  // Gives every thread the combination of all their values. Combining with `none` must change nothing.
  template <class T, class Combine> TILE_FN T join(T value, T none, Combine combine) {
    static_assert(sizeof(T) == 4 || sizeof(T) == value_bytes, "Reduce a row to a value of 4 or 8 bytes.");
    value = across_lanes(value, threads_, combine);
    if (!spans_waves()) return value;
    const u32 set = set_;
    set_ ^= set_bytes;
    if (lane_index<Target>() == 0)
      Target::lds_store(set + wave_index<Target>() * sizeof(T), bit_cast<vector<T, 1>>(value));
    Target::sync_block();
    const u32 waves = threads_ / Target::wave_size;
    const u32 wave = lane_index<Target>() & (waves <= 4 ? 3U : ~0U);
    if (wave < waves) none = Target::template lds_load<vector<T, 1>>(set + wave * sizeof(T))[0];
    return across_lanes(none, waves <= 4 ? 4 : Target::wave_size, combine);
  }

 private:
  TILE_FN bool spans_waves() const { return threads_ > Target::wave_size; }

  template <u32 Distance = 1, class T, class Combine>
  TILE_FN static T across_lanes(T value, u32 lanes, Combine combine) {
    if constexpr (Distance < Target::wave_size) {
      if (Distance < lanes)
        return across_lanes<2 * Distance>(combine(value, detail::from_other_lane<Target, Distance>(value)), lanes,
                                          combine);
    }
    return value;
  }

  u32 threads_;
  u32 set_ = 0;
};

}  // namespace tile
