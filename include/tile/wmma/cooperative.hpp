// Loads and stores that several waves share. Each wave moves its own part of the fragment, so only a cooperative store
// with the same wave index and count, perhaps after a transpose or a change of data layout, can use what was loaded.
#pragma once

#include <tile/host/plain_kernel.hpp>
#include <tile/wmma/access.hpp>

namespace tile::wmma {
namespace detail {

struct wave_shares {
  distribution part;     // what one wave moves
  distribution repeats;  // the fragment, with that part in place of each of the others
  digits origins;        // where each wave's part starts
};

// Waves take whole instructions' rows first, which keeps their loads wide, and then the last k. Both are in a lane's
// registers on every target, and stay there when the fragment is transposed.
constexpr wave_shares share_rows_by_k(const distribution& layout, int waves, int least_k) {
  wave_shares shares{layout, layout, {}};
  for (int i = layout.registers.size - 1; i >= 0 && waves >= 2; --i) {
    const digit d = layout.registers[i];
    if (d.radix != 2 || (d.step.row < 16 && d.step.col < least_k)) continue;
    shares.origins.push(shares.part.registers.take(i));
    shares.repeats.registers[i] = copy_bit();
    waves /= 2;
  }
  return shares;
}

template <class Fragment> constexpr wave_shares share(int waves) {
  const int least_k = bits_of<typename Fragment::number_type> == 4 ? 4 : 1;
  if (!one_of<typename Fragment::use, matrix_b>) return share_rows_by_k(Fragment::layout, waves, least_k);
  const wave_shares shares = share_rows_by_k(transposed(Fragment::layout), waves, least_k);
  return {transposed(shares.part), transposed(shares.repeats), transposed(distribution{shares.origins}).registers};
}

template <class Fragment, digits Origins, class Stored> TILE_FN Stored* part_at(Stored* data, i64 ldm, u32 wave) {
  constexpr int per_unit = bits_of<number_of<std::remove_const_t<Stored>>> == 4 ? 2 : 1;
  const coord at = coord_at<Origins>(wave);
  return data +
         (one_of<typename Fragment::data_layout, row_major> ? at.row * ldm + at.col : at.col * ldm + at.row) / per_unit;
}

// Calls move(count) with the largest power of two among `waves` as a constant.
template <int Count = 16, class Move> TILE_FN void with_wave_count(u32 waves, Move move) {
  if constexpr (Count > 1)
    if (waves < Count) return with_wave_count<Count / 2>(waves, move);
  TILE_INLINE_CALL move(std::integral_constant<u32, Count>{});
}

// As in rocWMMA, a block's x runs along M and its y along N: waves in the same x share A, and in the same y, B.
struct wave_group {
  u32 index, count;
};

template <class Fragment> TILE_DEVICE wave_group waves_that_share() {
  static_assert(!one_of<typename Fragment::use, accumulator>,
                "No waves share an accumulator: name their index and count.");
  constexpr u32 wave_size = Fragment::target_type::wave_size;
  if constexpr (one_of<typename Fragment::use, matrix_a>)
    return {threadIdx.y, blockDim.y};
  else
    return {threadIdx.x / wave_size, blockDim.x / wave_size};
}

}  // namespace detail

// Waves beyond the number of parts move nothing.
template <u32 WaveCount, any_fragment Fragment, class Stored>
TILE_FN void load_matrix_coop_sync(Fragment& to, const Stored* data, i64 ldm, u32 wave_index, call_site site = {}) {
  TILE_TRACE(site);
  detail::expect_data_layout<Fragment>();
  constexpr detail::wave_shares shares = detail::share<Fragment>(WaveCount);
  constexpr u32 parts = index_count(shares.origins);
  typename Fragment::tile_type tile{};
  if (parts == WaveCount || wave_index < parts) {
    const Stored* mine = detail::part_at<Fragment, shares.origins>(data, ldm, wave_index);
    tile.values = convert<shares.repeats>(detail::load_part<Fragment, shares.part, typename Fragment::data_layout>(
                                              mine, ldm, detail::whole{}))
                      .values;
  }
  to.assign(tile);
}

template <u32 WaveCount, any_fragment Fragment, class Stored>
TILE_FN void store_matrix_coop_sync(Stored* data, const Fragment& from, i64 ldm, u32 wave_index, call_site site = {}) {
  TILE_TRACE(site);
  detail::expect_data_layout<Fragment>();
  constexpr detail::wave_shares shares = detail::share<Fragment>(WaveCount);
  constexpr u32 parts = index_count(shares.origins);
  using repeats =
      register_tile<typename Fragment::tile_type::target_type, typename Fragment::number_type, shares.repeats>;
  if (parts == WaveCount || wave_index < parts)
    detail::store_part<Fragment, typename Fragment::data_layout>(
        detail::part_at<Fragment, shares.origins>(data, ldm, wave_index), ldm,
        convert<shares.part>(repeats{from.as_tile().values}), detail::whole{});
}

template <any_fragment Fragment, class Stored>
TILE_FN void load_matrix_coop_sync(Fragment& to, const Stored* data, i64 ldm, u32 wave_index, u32 wave_count,
                                   call_site site = {}) {
  TILE_TRACE(site);
  detail::with_wave_count(wave_count, [&]<class Count>(Count /*count*/) {
    load_matrix_coop_sync<Count::value>(to, data, ldm, wave_index % Count::value);
  });
}

template <any_fragment Fragment, class Stored>
TILE_FN void store_matrix_coop_sync(Stored* data, const Fragment& from, i64 ldm, u32 wave_index, u32 wave_count,
                                    call_site site = {}) {
  TILE_TRACE(site);
  detail::with_wave_count(wave_count, [&]<class Count>(Count /*count*/) {
    if (wave_index < Count::value) store_matrix_coop_sync<Count::value>(data, from, ldm, wave_index);
  });
}

template <any_fragment Fragment, class Stored>
TILE_DEVICE void load_matrix_coop_sync(Fragment& to, const Stored* data, i64 ldm, call_site site = {}) {
  TILE_TRACE(site);
  const detail::wave_group waves = detail::waves_that_share<Fragment>();
  load_matrix_coop_sync(to, data, ldm, waves.index, waves.count);
}

template <any_fragment Fragment, class Stored>
TILE_DEVICE void store_matrix_coop_sync(Stored* data, const Fragment& from, i64 ldm, call_site site = {}) {
  TILE_TRACE(site);
  const detail::wave_group waves = detail::waves_that_share<Fragment>();
  store_matrix_coop_sync(data, from, ldm, waves.index, waves.count);
}

TILE_DEVICE void synchronize_workgroup(call_site site = {}) {
  TILE_TRACE(site);
  __syncthreads();
}

}  // namespace tile::wmma
