// Pictures from C++, and from tile-profiler layout.
#include <gtest/gtest.h>

#include <filesystem>
#include <fstream>
#include <tile/debug.hpp>

namespace tile::test {
namespace {

using testing::IsNotSubstring;
using testing::IsSubstring;

TEST(Pictures, NameEachElementsFirstHolder) {
  constexpr distribution layout{stepping(3, {0, 2}), {col_bit(1), copy_bit()}, {row_bit(1)}};
  EXPECT_EQ(as_text(picture_of("mine", layout)), R"(mine
cells: wave:lane:register, with the first lane's marked
registers: col 2 (3 times)
lanes: col 1, copy
waves: row 1
            0      1      2      3      4      5
   0 | 0:0:0*  0:1:0 0:0:1*  0:1:1 0:0:2*  0:1:2
   1 |  1:0:0  1:1:0  1:0:1  1:1:1  1:0:2  1:1:2
)");
}

TEST(Pictures, ShowBanksAndTheirConflicts) {
  // Each of 32 lanes reads 16 bytes of its own row, and eight are served together.
  constexpr distribution column{stepping(4, {0, 1}), stepping(32, {1, 0})};
  const picture plain = picture_of_banks<gfx1201, f32>("plain", {32, 128}, column);
  EXPECT_EQ((plain[{7, 1}].label), "4-7");
  EXPECT_TRUE((plain[{7, 0}].is_marked && !plain[{8, 0}].is_marked && !plain[{7, 1}].is_marked));
  EXPECT_EQ(plain.notes.back(), "one access: 32 cycles, 28 of them for conflicts");

  const picture swizzled =
      picture_of_banks<gfx1201, f32>("swizzled", {32, 128, 1, {0, 0, 0, 0, 0, 0, 0, 16, 32, 64}}, column);
  EXPECT_EQ((swizzled[{7, 1}].label), "24-27");
  EXPECT_EQ(swizzled.notes.back(), "one access: 4 cycles, 0 of them for conflicts");

  EXPECT_THROW((picture_of_banks<gfx1201, f32>("too short", {16, 128}, column)), error);
  EXPECT_THROW((picture_of_banks<gfx942, f32>("half a wave", {32, 128}, column)), error);
}

TEST(Pictures, EscapeTheirWordsInSvg) {
  EXPECT_PRED_FORMAT2(IsSubstring, ">a&lt;b&gt; &amp; c</text>", as_svg({picture_of("a<b> & c", {})}));
}

std::string layout_command(const std::string& flags, int expected_status = 0) {
  FILE* const output =
      popen(("'" PROFILER "' layout 2>&1 " + flags).c_str(), "r");  // NOLINT(bugprone-command-processor)
  std::string text;
  for (char line[256]; std::fgets(line, sizeof line, output) != nullptr;) text += line;
  EXPECT_EQ(WEXITSTATUS(pclose(output)), expected_status) << text;
  return text;
}

// The first cell of a row, in the picture with this title.
std::string first_cell(const std::string& text, const std::string& title, int row) {
  std::istringstream rest(
      text.substr(text.find('|', text.find(detail::formatted("\n%4d |", row), text.find(title))) + 1));
  std::string cell;
  rest >> cell;
  return cell;
}

TEST(LayoutCommand, ShowsBothSidesOfGfx11sStages) {
  const std::string text = layout_command("--device emu:gfx1100 -m 16 -n 16 -k 16 --dtype f16");
  EXPECT_EQ(first_cell(text, "B (K x N) before the pre stage", 9), "16:1");
  EXPECT_EQ(first_cell(text, "B (K x N) in the instruction", 9), "0:9*");
  EXPECT_EQ(first_cell(text, "D (M x N) in the instruction", 3), "16:1");
  EXPECT_EQ(first_cell(text, "D (M x N) after the post stage", 3), "0:3*");
}

TEST(LayoutCommand, SwizzlesAwayEachTargetsConflicts) {
  for (const std::string processor : {"gfx908", "gfx90a", "gfx942", "gfx950", "gfx1100", "gfx1201"}) {
    const std::string text = layout_command("--device emu:" + processor);
    const std::size_t swizzled = text.find("with its swizzle");
    EXPECT_PRED_FORMAT2(IsNotSubstring, ", 0 of them for conflicts", text.substr(0, swizzled));
    EXPECT_PRED_FORMAT2(IsSubstring, ", 0 of them for conflicts", text.substr(swizzled));
  }
}

TEST(LayoutCommand, WritesSvg) {
  const std::string path = testing::TempDir() + "layout-" + std::to_string(getpid()) + ".svg";
  layout_command("--device emu:gfx942 -m 32 --svg " + path);
  const std::string svg(std::istreambuf_iterator<char>(std::ifstream(path).rdbuf()), {});
  std::filesystem::remove(path);
  EXPECT_TRUE(svg.starts_with("<svg ") && svg.ends_with("</svg>\n"));
  EXPECT_PRED_FORMAT2(IsSubstring, ">63:15</text>", svg);
}

TEST(LayoutCommand, SaysWhatIsWrong) {
  EXPECT_PRED_FORMAT2(IsSubstring, "\n  f16 16x16x16\n", layout_command("--device emu:gfx1100 -m 32", 2));
  EXPECT_PRED_FORMAT2(IsSubstring, "\n  e4m3fnuz 16x16x32\n", layout_command("--device emu:gfx942 --dtype e4m3", 2));
  EXPECT_PRED_FORMAT2(IsSubstring, "gfx906", layout_command("--device emu:gfx906", 2));
  EXPECT_PRED_FORMAT2(IsSubstring, "/dev/null/a.svg", layout_command("--device emu:gfx942 --svg /dev/null/a.svg", 2));
}

}  // namespace
}  // namespace tile::test
