#include <gtest/gtest.h>

#include <boost/hana/for_each.hpp>
#include <fstream>
#include <map>
#include <sstream>
#include <tile/tile.hpp>

namespace tile {
namespace {

struct table {
  std::vector<coord> element_bits, lane_bits;

  coord at(int element, int lane) const {
    coord sum;
    for (std::size_t bit = 0; bit < element_bits.size(); ++bit) sum = sum + element_bits[bit] * ((element >> bit) & 1);
    for (std::size_t bit = 0; bit < lane_bits.size(); ++bit) sum = sum + lane_bits[bit] * ((lane >> bit) & 1);
    return sum;
  }
};

// By "target input MxNxK operand".
std::map<std::string, table> read_tables() {
  std::map<std::string, table> tables;
  std::ifstream file(SOURCE_DIR "/test/amd_layouts.txt");
  for (std::string line; std::getline(file, line);) {
    if (line.starts_with('#')) continue;
    const std::size_t key_end = line.find_first_of("ABD") + 1;
    table& entry = tables[line.substr(0, key_end)];
    std::vector<coord>* bits = &entry.element_bits;
    std::istringstream words(line.substr(key_end));
    for (std::string word; words >> word;) {
      if (word == "/")
        bits = &entry.lane_bits;
      else
        bits->push_back({std::stoi(word), std::stoi(word.substr(word.find('.') + 1))});
    }
  }
  return tables;
}

void expect_and_remove(std::map<std::string, table>& tables, const std::string& key, const distribution& layout,
                       int vector_size) {
  ASSERT_TRUE(tables.contains(key)) << key;
  const table expected = tables.extract(key).mapped();
  ASSERT_EQ(vector_size, 1 << expected.element_bits.size()) << key;
  ASSERT_EQ(layout.register_count(), vector_size) << key;
  for (int lane = 0; lane < 1 << expected.lane_bits.size(); ++lane)
    for (int element = 0; element < vector_size; ++element)
      ASSERT_EQ(layout.at(element, lane), expected.at(element, lane))
          << key << ", lane " << lane << ", element " << element;
}

template <class Target, class In> void check_instructions(std::map<std::string, table>& tables, const char* input) {
  boost::hana::for_each(typename Target::shapes{}, [&](auto shape) {
    using mma = typename decltype(shape)::type::template instruction<Target, In, In, f32, arch::default_flags>;
    if constexpr (arch::mma_instruction<mma>) {
      std::ostringstream key;
      key << Target::name << ' ' << input << ' ' << mma::kM << 'x' << mma::kN << 'x' << mma::kK << ' ';
      expect_and_remove(tables, key.str() + "A", mma::a_layout, mma::AVecType::size);
      expect_and_remove(tables, key.str() + "B", mma::b_layout, mma::BVecType::size);
      expect_and_remove(tables, key.str() + "D", mma::c_layout, mma::CVecType::size);
    }
  });
}

template <class... Targets> void check_targets(std::map<std::string, table>& tables) {
  ((check_instructions<Targets, f16>(tables, "f16"), check_instructions<Targets, bf16>(tables, "bf16")), ...);
}

TEST(InstructionLayouts, EqualAmdsTablesLaneByLane) {
  std::map<std::string, table> tables = read_tables();
  check_targets<TILE_TARGETS>(tables);
  for (const auto& [key, unused] : tables) ADD_FAILURE() << "no instruction for " << key;
}

TEST(InstructionLayouts, Gfx11Constants) {
  using mma = arch::amdgcn_mma<f16, f16, f32, 16, 16, 16, arch::default_flags, gfx1100>;
  EXPECT_EQ((std::vector{mma::kAMBlock, mma::kBNBlock, mma::kAMLane, mma::kBNLane, mma::kABKLane, mma::kABKPerLane,
                         mma::kCMLane, mma::kCNLane, mma::kCM0PerLane, mma::kCM1PerLane, mma::kRepeat}),
            (std::vector{1, 1, 16, 16, 1, 16, 2, 16, 8, 1, 2}));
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

}  // namespace
}  // namespace tile
