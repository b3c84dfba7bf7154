// Splits along K, workspaces, dispatch, and several problems in one launch.
#include "gemm_check.hpp"

namespace tile::test {
namespace {

TILE_TARGET_SUITE(Schedulers);

// None of this depends on the instruction, so one target of each kind runs it.
template <class Target>
constexpr bool is_chosen = Target::name == "gfx942" || Target::name == "gfx1100" || Target::name.starts_with("sm_");

template <class T> std::vector<T> filled(i64 count, f32 value) { return std::vector<T>(count, static_cast<T>(value)); }

template <class Target> void expect_any_split() {
  using splitting = scheduled_pipeline<small_pipeline, split_k>;
  using streaming = scheduled_pipeline<small_pipeline, stream_k>;
  for (int parts = 1; parts <= 3; ++parts)
    for (int steps = 1; steps <= 8; ++steps)
      expect_exact<Target, splitting, f16, f32>({64, 64, 32 * steps * parts}, 1, {{parts}});
  u32 workers = 0;
  for (const gemm_case& problem : random_cases(12, 300, 7)) {
    expect_exact<Target, splitting, f16, f32>(problem, 1, {{5}});
    expect_exact<Target, streaming, bf16, bf16, col_major, row_major>(problem, 1, {{workers}});
    workers = (workers + 7) % 40;
  }
  expect_exact<Target, streaming, bf16, bf16, col_major, row_major>({1100, 700, 200});
  expect_exact<Target, splitting, f16, f32>({5, 7, 0});

  // Sums of bf16 parts would give 0, 1 or 2, by their order. The workspace starts as NaNs, and is used again and again.
  const device_for<Target> gpu;
  std::vector<f16> b = filled<f16>(1024 * 128, 0);
  for (int col = 0; col < 128; ++col)
    for (const auto& [k, value] : {std::pair{0, 256}, {256, 1}, {512, 1}, {768, -256}}) b[col * 1024 + k] = f16(value);
  const buffer<f16> a_memory(gpu, filled<f16>(4 * 1024, 1));
  const buffer<f16> b_memory(gpu, b);
  const buffer<f32> d(gpu, filled<f32>(4 * 128, NAN));
  const gemm<f16, f32> problem{a_memory.view(4, 1024), b_memory.view<col_major>(1024, 128), d.view(4, 128)};
  const std::size_t bytes = workspace_size(gpu, problem, splitting{{4}});
  const buffer<f32> memory(gpu, filled<f32>(bytes / 4, NAN));
  EXPECT_THROW(launch(gpu, problem, splitting{{4}}, {memory.data(), bytes - 1}), error);
  for (int run = 0; run < 3; ++run) {
    launch(gpu, problem, splitting{{4}}, {memory.data(), bytes});
    EXPECT_EQ(d.download(gpu), filled<f32>(4 * 128, 2));
  }

#ifndef TILE_BACKEND_EMULATOR
  // Replayed from a graph, with the workspace allocated inside it and the host's arguments long gone.
  gpu_api::stream stream = nullptr;
  TILE_GPU(Graph_t) graph = nullptr;
  TILE_GPU(GraphExec_t) replay = nullptr;
  gpu_api::check(TILE_GPU(StreamCreate)(&stream), "create");
  const device_for<Target> on_stream(0, stream);
  gpu_api::check(TILE_GPU(StreamBeginCapture)(stream, TILE_GPU(StreamCaptureModeGlobal)), "capture");
  launch(on_stream, gemm<f16, f32>(problem), splitting{{8}});
  gpu_api::check(TILE_GPU(StreamEndCapture)(stream, &graph), "capture");
  gpu_api::check(TILE_GPU(GraphInstantiateWithFlags)(&replay, graph, 0), "instantiate");
  for (const f32 value : {1.0F, 2.0F, 3.0F}) {
    on_stream.copy(a_memory.data(), filled<f16>(4 * 1024, value).data(), sizeof(f16) * 4 * 1024);
    gpu_api::check(TILE_GPU(GraphLaunch)(replay, stream), "replay");
    EXPECT_EQ(d.download(on_stream), filled<f32>(4 * 128, 2 * value));
  }
#endif
}

TYPED_TEST(Schedulers, SplitsAlongKAreExact) {
  if constexpr (is_chosen<TypeParam>) expect_any_split<TypeParam>();
}

TYPED_TEST(Schedulers, DispatchIsExactOnAnyShape) {
  if constexpr (is_chosen<TypeParam>) {
    std::vector<gemm_case> cases = random_cases(6, 500, 8);
    cases.insert(cases.end(), {{1, 300, 2100}, {20, 9, 5000}, {700, 1, 300}, {2, 4, 3, 0, 1}});
    for (const gemm_case& problem : cases) expect_exact<TypeParam, default_pipeline, bf16, f32>(problem);
  }
}

// Small integers, with the product of any window of them.
struct operands {
  std::vector<f16> a = random_values(40000, 1), b = random_values(40000, 2);

  static std::vector<f16> random_values(int count, u32 seed) {
    std::mt19937 random(seed);
    std::vector<f16> values(count);
    for (f16& value : values) value = f16(static_cast<f32>(random() % 7) - 3);
    return values;
  }

  // Writes A (m x k, at a_first) times B (k x n, at b_first) to d.
  void multiply(f32* d, i64 m, i64 n, i64 k, i64 a_first, i64 b_first, i64 gap = 0) const {
    for (i64 i = 0; i < m * n; ++i) {
      d[i] = 0;
      for (i64 l = 0; l < k; ++l)
        d[i] += f32(a[a_first + i / n * (k + gap) + l]) * f32(b[b_first + i % n * (k + gap) + l]);
    }
  }
};

template <class Target> void expect_several_problems() {
  const device_for<Target> gpu;
  const operands host;
  const buffer<f16> a(gpu, host.a);
  const buffer<f16> b(gpu, host.b);
  const auto expect = [&](auto launch_into, auto reference) {
    std::vector<f32> expected = filled<f32>(30000, -77);
    const buffer<f32> d(gpu, expected);
    launch_into(d);
    reference(expected.data());
    EXPECT_EQ(d.download(gpu), expected);
  };

  for (const i64 k : {72, 67}) {
    const auto first = [&](const buffer<f32>& d, i64 m) {
      return gemm<f16, f32>{a.view(m, k), b.view<col_major>(k, 40), d.view(m, 40)};
    };
    for (const i64 b_stride : {k * 40, i64{0}})
      expect(
          [&](const buffer<f32>& d) {
            launch(gpu, batched_gemm<f16, f32>{.first = first(d, 70), .count = 3, .b_stride = b_stride},
                   scheduled<small_pipeline>(stream_k{}));
          },
          [&](f32* d) {
            for (int i = 0; i < 3; ++i) host.multiply(d + i * 70 * 40, 70, 40, k, i * 70 * k, i * b_stride);
          });

    // The seventh group asks for more rows than are left, so those after it get none.
    const buffer<i32> sizes(gpu, std::vector<i32>{0, 130, 1, 0, -5, 64, 900, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3});
    expect(
        [&](const buffer<f32>& d) {
          launch<small_pipeline>(gpu, grouped_gemm<f16, f32>{first(d, 300), sizes.data(), 17});
        },
        [&](f32* d) {
          for (const auto& [group, row, rows] : {std::tuple{1, 0, 130}, {2, 130, 1}, {5, 131, 64}, {6, 195, 105}})
            host.multiply(d + row * 40, rows, 40, k, row * k, group * k * 40);
        });
  }

  // Enough to be passed several at a time. Every eighth is aligned, and has aligned rows.
  std::vector<std::array<i64, 3>> sizes{{130, 7, 200}, {16, 16, 8}, {0, 16, 8},
                                        {130, 3, 77},  {16, 16, 0}, {7, 140, 64}};
  sizes.resize(16, {3, 5, 0});
  sizes.insert(sizes.end(), {{7, 140, 67}, {1, 1, 1}});
  const auto each = [&](auto visit) {
    for (i64 i = 0; i < std::ssize(sizes); ++i)
      visit(sizes[i][0], sizes[i][1], sizes[i][2], 1001 * i, i % 8 == 0 ? -sizes[i][2] & 7 : 0);
  };
  expect(
      [&](const buffer<f32>& d) {
        std::vector<gemm<f16, f32>> list;
        each([&](i64 m, i64 n, i64 k, i64 at, i64 gap) {
          list.push_back({{a.data() + at, m, k, k + gap}, {b.data() + at, k, n, k + gap}, {d.data() + at, m, n}});
        });
        const buffer<gemm<f16, f32>> problems(gpu, list);
        launch(gpu, gemm_list<gemm<f16, f32>>{problems.data(), std::ssize(list)});
        gpu.synchronize();
      },
      [&](f32* d) {
        each([&](i64 m, i64 n, i64 k, i64 at, i64 gap) { host.multiply(d + at, m, n, k, at, at, gap); });
      });

  const buffer<f32> d(gpu, 100);
  EXPECT_THROW(launch(gpu,
                      batched_gemm<f16, f32>{
                          .first = {a.view(2, 8), b.view<col_major>(8, 4), d.view(2, 4)}, .count = 2, .d_stride = 7},
                      scheduled<small_pipeline>(stream_k{})),
               error);
}

TYPED_TEST(Schedulers, BatchedGroupedAndListed) {
  if constexpr (is_chosen<TypeParam>) expect_several_problems<TypeParam>();
}

}  // namespace
}  // namespace tile::test
