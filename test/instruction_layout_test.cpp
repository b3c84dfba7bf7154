#include <gtest/gtest.h>

#include <algorithm>
#include <fstream>
#include <sstream>
#include <tile/op/capability.hpp>

namespace tile {
namespace {

struct table_row {
  std::string target, mnemonic, form, shape, a, b, c, registers;
  std::string layouts;
  bool found = false;

  // The words of one operand's layout, such as "A 0.1 0.2 / 1.0 ...".
  distribution layout_of(char operand) const {
    distribution layout;
    digits* bits = &layout.registers;
    std::istringstream words(layouts.substr(layouts.find(operand) + 1));
    for (std::string word; words >> word && word != "|";) {
      if (word == "/")
        bits = &layout.lanes;
      else
        bits->push({2, {std::stoi(word), std::stoi(word.substr(word.find('.') + 1))}});
    }
    // Where the table lists only half of the lanes, the instruction ignores the others.
    if (target.ends_with("_w64") && layout.lanes.size == 5) layout.lanes.push(copy_bit());
    return layout;
  }
};

std::vector<table_row> read_table() {
  std::vector<table_row> table;
  std::ifstream file(SOURCE_DIR "/test/amd_layouts.txt");
  for (std::string line; std::getline(file, line);) {
    if (line.starts_with('#')) continue;
    table_row& row = table.emplace_back();
    std::istringstream words(line);
    words >> row.target >> row.mnemonic >> row.form >> row.shape >> row.a >> row.b >> row.c >> row.registers;
    std::getline(words, row.layouts);
  }
  return table;
}

struct instruction {
  std::string_view target, a, b, c;
  arch::mma_controls controls;
  mma_size size;
  distribution a_layout, b_layout, c_layout, scale_layout;
  int a_registers, b_registers, c_registers;

  std::string form() const {
    if (controls.high_half) return "high_half";
    return std::vector{"dense", "multi_block", "sparse", "scaled"}[static_cast<int>(controls.form)];
  }
  std::string shape() const {
    return std::to_string(size.m) + "x" + std::to_string(size.n) + "x" + std::to_string(size.k);
  }
};

template <class Target, class Mma> constexpr instruction describe() {
  distribution scales;
  if constexpr (Mma::controls.form == arch::mma_form::scaled) scales = arch::scale_layout<Mma>;
  return {Target::name,
          number_name<typename Mma::AType>,
          number_name<typename Mma::BType>,
          number_name<typename Mma::CType>,
          Mma::controls,
          {Mma::kM, Mma::kN, Mma::kK},
          Mma::a_layout,
          Mma::b_layout,
          Mma::c_layout,
          scales,
          Mma::AVecType::word_count,
          Mma::BVecType::word_count,
          Mma::CVecType::word_count};
}

template <class Target, class... Mma> void append(std::vector<instruction>& all, arch::type_list<Mma...> /*list*/) {
  all.insert(all.end(), {describe<Target, Mma>()...});
}

template <class... Targets> std::vector<instruction> instructions_of() {
  std::vector<instruction> all;
  (append<Targets>(all, arch::all_instructions<Targets>{}), ...);
  append<gfx1100>(all, arch::instructions_with<gfx1100, arch::high_half_flags>{});
  append<gfx1100_w64>(all, arch::instructions_with<gfx1100_w64, arch::high_half_flags>{});
  return all;
}

bool lists(const std::string& types, std::string_view type) {
  return ("," + types + ",").find("," + std::string(type) + ",") != std::string::npos;
}

// The table omits what gfx950 keeps from gfx942, with OCP in place of FNUZ.
table_row* row_for(std::vector<table_row>& table, const instruction& mma, std::string_view a, std::string_view b) {
  const auto row = std::ranges::find_if(table, [&](const table_row& r) {
    return r.target == mma.target && r.form == mma.form() && r.shape == mma.shape() && r.c == mma.c && lists(r.a, a) &&
           lists(r.b, b);
  });
  if (row != table.end()) return &*row;
  if (mma.target != "gfx950") return nullptr;
  instruction older = mma;
  older.target = "gfx942";
  const auto fnuz = [](std::string_view type) { return std::string(type) + (type.starts_with('e') ? "fnuz" : ""); };
  return row_for(table, older, fnuz(a), fnuz(b));
}

TEST(InstructionLayouts, EqualAmdsTables) {
  std::vector<table_row> table = read_table();
  ASSERT_EQ(table.size(), 191);
  for (const instruction& mma : instructions_of<TILE_KNOWN_TARGETS, gfx1250, gfx1100_w64, gfx1201_w64>()) {
    SCOPED_TRACE(testing::Message() << mma.target << ' ' << mma.form() << ' ' << mma.shape() << ' ' << mma.a << ' '
                                    << mma.b << ' ' << mma.c);
    // With fp8 and fp4 mixed, each operand lies as it does among its own kind.
    const bool mixed = (mma.a == "e2m1") != (mma.b == "e2m1");
    table_row* const of_a = row_for(table, mma, mma.a, mixed ? mma.a : mma.b);
    const table_row* const of_b = row_for(table, mma, mixed ? mma.b : mma.a, mma.b);
    ASSERT_TRUE(of_a != nullptr && of_b != nullptr);
    EXPECT_TRUE(mma.a_layout == of_a->layout_of('A'));
    EXPECT_TRUE(mma.b_layout == of_b->layout_of('B'));
    EXPECT_TRUE(mma.c_layout == of_a->layout_of('D'));
    EXPECT_TRUE(mma.form() != "scaled" || mma.scale_layout == of_a->layout_of('S'));
    if (mixed || of_a->target != mma.target) continue;
    EXPECT_EQ(of_a->registers, std::to_string(mma.a_registers) + "," + std::to_string(mma.b_registers) + "," +
                                   std::to_string(mma.c_registers));
    of_a->found = true;
  }
  for (const table_row& row : table)
    EXPECT_TRUE(row.found) << "no instruction for " << row.target << ' ' << row.mnemonic;
}

template <class Mma> std::vector<int> constants() {
  return {Mma::kAMBlock, Mma::kBNBlock, Mma::kAMLane,     Mma::kBNLane,     Mma::kABKLane, Mma::kABKPerLane,
          Mma::kCMLane,  Mma::kCNLane,  Mma::kCM0PerLane, Mma::kCM1PerLane, Mma::kRepeat};
}

TEST(InstructionLayouts, Constants) {
  EXPECT_EQ((constants<arch::amdgcn_mma<f16, f16, f32, 16, 16, 16, arch::default_flags, gfx1100>>()),
            (std::vector{1, 1, 16, 16, 1, 16, 2, 16, 8, 1, 2}));
  EXPECT_EQ((constants<gfx1100_w64::mma<f16, f16, f32, 16, 16, 16>>()),
            (std::vector{1, 1, 16, 16, 1, 16, 4, 16, 4, 1, 4}));
  EXPECT_EQ((constants<gfx942::mma<f16, f16, f32, 32, 32, 8>>()), (std::vector{1, 1, 32, 32, 2, 4, 2, 32, 4, 4, 1}));
  EXPECT_EQ((constants<gfx942::mma<f16, f16, f32, 4, 4, 4, arch::multi_block_flags>>()),
            (std::vector{16, 16, 4, 4, 1, 4, 1, 4, 1, 4, 1}));
}

TEST(Instructions, DoNotExistWithTypesOrFlagsThatTheyWouldIgnore) {
  EXPECT_FALSE((arch::mma_instruction<gfx942::mma<e4m3, e4m3, f32, 16, 16, 32>>));
  EXPECT_FALSE((arch::mma_instruction<gfx950::mma<e4m3fnuz, e4m3fnuz, f32, 16, 16, 32>>));
  EXPECT_FALSE((arch::mma_instruction<gfx942::mma<u8, u8, i32, 16, 16, 32>>));
  EXPECT_FALSE((arch::mma_instruction<gfx942::mma<i8, i8, i32, 16, 16, 32, arch::clamp_flags>>));
  EXPECT_FALSE((arch::mma_instruction<gfx1201::mma<f16, f16, f16, 16, 16, 16, arch::high_half_flags>>));
}

template <class Target, class In, arch::wave_tile Tile> constexpr coord selected_m_and_k() {
  using mma = arch::select_mma<Target, In, In, f32, Tile>;
  if constexpr (arch::mma_instruction<mma>)
    return {mma::kM, mma::kK};
  else
    return {};
}

TEST(Selector, PicksTheDeepestInstructionThatFits) {
  EXPECT_EQ((selected_m_and_k<gfx950, f16, arch::wave_tile{64, 64, 32}>()), (coord{16, 32}));
  EXPECT_EQ((selected_m_and_k<gfx950, f16, arch::wave_tile{64, 64, 16}>()), (coord{16, 16}));
  EXPECT_EQ((selected_m_and_k<gfx908, bf16, arch::wave_tile{64, 64, 32}>()), (coord{16, 8}));
  EXPECT_EQ((selected_m_and_k<gfx942, f16, arch::wave_tile{64, 64, 8}>()), (coord{32, 8}));
  EXPECT_EQ((selected_m_and_k<gfx942, f16, arch::wave_tile{64, 64, 32, 32}>()), (coord{32, 8}));
  EXPECT_EQ((selected_m_and_k<gfx1100, f16, arch::wave_tile{24, 16, 16}>()), coord{});
}

TEST(Selector, KeepsToDenseInstructionsOfTheGivenType) {
  EXPECT_EQ((selected_m_and_k<gfx942, f32, arch::wave_tile{64, 64, 32}>()), (coord{16, 4}));
  EXPECT_EQ((selected_m_and_k<gfx942, f16, arch::wave_tile{64, 64, 64}>()), (coord{16, 16}));
  EXPECT_EQ((selected_m_and_k<gfx942, f16, arch::wave_tile{4, 4, 4}>()), coord{});
}

TEST(Capabilities, AreKnownAtCompileTime) {
  using enum mma_support;
  EXPECT_EQ((mma_support_of<gfx942, f16, f32, f32, 32, 32, 8>), native);
  EXPECT_EQ((mma_support_of<gfx942, f16, f16, f16, 16, 16, 16>), composed);
  EXPECT_EQ((mma_support_of<gfx1100, f16, f16, f16, 16, 16, 16>), native);
  EXPECT_EQ((mma_support_of<gfx1030, f16, f32, f32, 16, 16, 4>), composed);
  EXPECT_EQ((mma_support_of<gfx908, f64, f64, f64, 16, 16, 4>), none);
  EXPECT_EQ((mma_support_of<gfx942, f16, f32, i32, 16, 16, 16>), none);
}

TEST(Capabilities, AreKnownAtRunTime) {
  using enum mma_support;
  EXPECT_EQ(query_mma("gfx1151", {"f16", "f32", "f32", 16, 16, 16}), native);
  EXPECT_EQ(query_mma("gfx1200", {"e4m3", "f32", "f32", 16, 16, 16}), native);
  EXPECT_EQ(query_mma("gfx1200", {"e4m3", "f32", "f32", 16, 16, 32}), composed);
  EXPECT_EQ(query_mma("gfx942", {"e4m3", "f32", "f32", 16, 16, 32}), composed);
  EXPECT_EQ(query_mma("gfx942", {"e4m3fnuz", "bf16", "f32", 16, 16, 32}), native);
  EXPECT_EQ(query_mma("gfx906", {"f16", "f32", "f32", 16, 16, 16}), none);
  EXPECT_EQ(query_mma("gfx1100", {"i4", "i32", "i32", 16, 16, 3}), none);
  EXPECT_EQ(query_mma("gfx942", {"u8", "i32", "i32", 16, 16, 32}), none);
  EXPECT_EQ(query_mma("gfx942", {"f16", "f17", "f32", 16, 16, 16}), none);
  for (const int m : {-16, 0, 24, 1 << 30}) EXPECT_EQ(query_mma("gfx942", {"f16", "f32", "f32", m, 16, 16}), none) << m;
}

}  // namespace
}  // namespace tile
