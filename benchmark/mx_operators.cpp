// For the mx suite of compare_pytorch.py. These take too long to compile to be among the other operators.
#include "../profiler/pytorch/queue.hpp"

using namespace tile;

extern "C" int tile_mx_gemm(const void* a, const void* b, const e8m0* a_scales, const e8m0* b_scales, bf16* d, i64 bits,
                            i64 m, i64 n, i64 k, void* stream, void* scratch, std::size_t scratch_bytes) {
  const auto as = [&]<class In>(In /*type*/) {
    const i64 stored = k / unpacked<In>::count;
    return queue(mx_gemm<In>{{static_cast<const In*>(a), m, stored},
                             {static_cast<const In*>(b), stored, n},
                             {d, m, n},
                             {a_scales, m, k / 32},
                             {b_scales, k / 32, n}},
                 stream, scratch, scratch_bytes);
  };
  return bits == 8 ? as(e4m3{}) : as(packed<e2m1>{});
}
