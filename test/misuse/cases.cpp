// Each case is compiled alone, with its name defined. The comment after the name is how its one error must begin.
// A case ending in _ON_AMD or _ON_NVIDIA is for that vendor's targets. One ending in _IN_RUN lies in a kernel's run(),
// where the compiler also lists the templates that lead there.
#include <tile/tile.hpp>
#if defined(FRAGMENT_SIZES) || defined(FRAGMENT_TYPE)
#include <tile/wmma.hpp>
#elif defined(PRINT_WITHOUT_PRINTER)
#include <tile/debug.hpp>
#endif

using namespace tile;

#ifdef TILE_BACKEND_CUDA
using gpu = sm_90a;
#else
using gpu = gfx1100;
#endif

[[maybe_unused]] constexpr tile_shape square{.m = 128, .n = 128, .k = 32, .waves_m = 2, .waves_n = 2};

template <class Run> struct kernel : gemm<f16> {
  static constexpr bool can_split_k = false;

  TILE_FN void run(auto& block) const { Run::with(block, d); }
};

void host(const device& any) {
#if defined(TOO_MUCH_LDS)  // Reduce m, n, k or the stages
  launch<register_staged<tile_shape{256, 256, 256, 2, 4}>>(any, gemm<f16>{});
#elif defined(TOO_MUCH_LDS_FOR_A_WORKSPACE)  // Reduce m, n, k or the stages
  workspace_size<ping_pong<tile_shape{256, 256, 256, 2, 4}>>(any, gemm<f16>{});
#elif defined(TOO_MANY_REGISTERS)            // Reduce each wave's tile
  launch<register_staged<tile_shape{256, 256, 32, 1, 1}>>(any, gemm<f16>{});
#elif defined(TOO_MANY_WAVES)                // Use fewer waves
  launch<register_staged<tile_shape{256, 256, 32, 8, 8}>>(any, gemm<f16>{});
#elif defined(WAVES_DO_NOT_COVER)            // Make m a multiple of waves_m
  launch<register_staged<tile_shape{128, 128, 32, 3, 2}>>(any, gemm<f16>{});
#elif defined(INSTRUCTIONS_DO_NOT_COVER)     // Make m / waves_m and n / waves_n multiples
  launch<register_staged<tile_shape{80, 128, 32, 2, 2}>>(any, gemm<f16>{});
#elif defined(K_IS_MISSING)                  // Give the tile_shape an m, n, k
  launch<register_staged<tile_shape{.m = 128, .n = 128}>>(any, gemm<f16>{});
#elif defined(K_IS_ODD)                      // Make the tile's k a power of two
  launch<register_staged<tile_shape{128, 128, 48, 2, 2}>>(any, gemm<f16>{});
#elif defined(K_IS_SHORT)                    // Make k larger
  launch<register_staged<tile_shape{64, 64, 2, 2, 2}>>(any, gemm<f16>{});
#elif defined(NO_SUCH_INSTRUCTION_SIZE)      // Leave .instruction at 0
  launch<register_staged<tile_shape{128, 128, 32, 2, 2, 64}>>(any, gemm<f16>{});
#elif defined(THREE_BUFFERS)                 // Give register_staged one or two buffers
  launch<register_staged<square, staging{.buffers = 3}>>(any, gemm<f16>{});
#elif defined(ONE_STAGE)                     // Use at least two stages
  launch<async_copy<square, 1>>(any, gemm<f16>{});
#elif defined(COPY_TO_LDS_ON_AMD)            // Use register_staged or ping_pong
  launch<async_copy<square>>(device_for<gfx1100>(), gemm<f16>{});
#elif defined(CLUSTER_OF_THREE_ON_NVIDIA)    // Give a cluster 1, 2 or 4 blocks
  launch<tma_pipeline<tile_shape{128, 128, 64, 4, 1}, tma_options{.cluster_m = 3}>>(device_for<gpu>(), gemm<f16>{});
#elif defined(TMA_WITHOUT_HOPPER_ON_NVIDIA)  // Use another pipeline, or device_for<sm_90a>
  launch<tma_pipeline<tile_shape{128, 128, 64, 4, 1}>>(device_for<sm_90a, sm_80>(), gemm<f16>{});
#elif defined(OPERAND_TYPES)                 // Give A and B the same type
  struct mixed {
    constexpr auto feed() const { return product{matrix<f16>{}, matrix<f32>{}}; }
  };
  launch(any, mixed{});
#elif defined(OUTPUT_TYPE)                   // Make Out a float type
  launch(any, gemm<f16, i8>{});
#elif defined(SPLIT_WITHOUT_CONSENT)         // Use tile_per_block or persistent
  launch(any, kernel<void>{}, scheduled<small_pipeline>(split_k{2}));
#endif
}

template <int Rows>
using rows_tile = register_tile<gpu, f32, coalesced_copy(Rows, 32, 1, {copy_style::along_k, 32, gpu::wave_size})>;

TILE_DEVICE void lane([[maybe_unused]] matrix<f16> out) {
  [[maybe_unused]] const rows_tile<16> tile{};
#if defined(STORE_WITHOUT_CAST)  // Cast the tile
  store(window(out), tile);
#elif defined(CONVERT_TO_ANOTHER_TILE)  // Convert to a distribution of the same tile
  convert<rows_tile<32>::layout>(tile);
#elif defined(ADD_ANOTHER_SHAPE)        // Make each tile the same size
  tile + rows_tile<32>{};
#elif defined(SHARED_TILE_TOO_SMALL)    // Make the shared tile at least as large
  store(shared_tile<gpu, f32, shared_layout{8, 128}>{}, tile);
#elif defined(ACCUMULATOR_IN_FLIGHT)    // Call get() on the accumulator
  store(window(out), block_mma<gpu, f16, f16, tile_shape{32, 32, 32}, default_policies>::accumulator{});
#elif defined(MISSING_INSTRUCTION)      // Use types, a shape and flags that this target has
  using mma = gpu::mma<f32, f32, f32, 32, 32, 2>;
  mma::AVecType a{};
  mma::CVecType c{};
  c = mma::exec(a, mma::BVecType{}, c);
#elif defined(OCP_ON_GFX942_ON_AMD)     // Use e4m3fnuz or e5m2fnuz
  gfx942::mma<e4m3, e4m3, f32, 16, 16, 32>::exec({}, {}, {});
#elif defined(FNUZ_ON_GFX950_ON_AMD)    // Use e4m3 or e5m2
  gfx950::mma<e4m3fnuz, e4m3fnuz, f32, 16, 16, 32>::exec({}, {}, {});
#elif defined(FNUZ_ON_NVIDIA)           // Use e4m3 or e5m2
  gpu::mma<e4m3fnuz, e4m3fnuz, f32, 16, 8, 32>::exec({}, {}, {});
#elif defined(FRAGMENT_SIZES)           // Give mma_sync an accumulator, a matrix_a
  wmma::fragment<wmma::accumulator, 16, 16, 16, f32> sum;
  wmma::mma_sync(sum, wmma::fragment<wmma::matrix_a, 32, 16, 16, f16>{},
                 wmma::fragment<wmma::matrix_b, 16, 16, 16, f16>{}, sum);
#elif defined(FRAGMENT_TYPE)            // Use a type and size of fragment
  wmma::fragment<wmma::matrix_a, 24, 16, 16, f16> a;
  wmma::fill_fragment(a, 0);
#elif defined(PRINT_WITHOUT_PRINTER)    // Call print(printer, tile)
  print(tile);
#endif
}

template <any_tile Tile>
TILE_FN register_tile<typename Tile::target_type, f32, distribution{stepping(3, {0, 1})}> three_columns(Tile /*like*/) {
  return {};
}

struct faulty {
  TILE_FN static void with(auto& block, [[maybe_unused]] matrix<f16> d) {
    [[maybe_unused]] auto sum = block.multiply();
#if defined(STORE_ACCUMULATOR_IN_RUN)  // Call get() on the accumulator
    block.store(d, sum);
#elif defined(SCALE_ACCUMULATOR_IN_RUN)   // Call get() on the accumulator
    block.store(d, cast<f16>(2 * sum));
#elif defined(STORE_WITHOUT_CAST_IN_RUN)  // Cast the tile
    block.finish(sum, [&](const auto& piece, auto place) { place.store(d, piece); });
#elif defined(SHAPES_IN_RUN)              // Make each tile the same size
    block.finish(sum, [&](const auto& piece, auto place) { place.store(d, cast<f16>(piece + three_columns(piece))); });
#endif
  }
};

#ifdef IN_RUN
void run(const device& any) { launch(any, kernel<faulty>{}); }
#endif
