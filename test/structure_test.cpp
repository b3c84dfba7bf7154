// The rules that keep the headers layered.
#include <gtest/gtest.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <regex>

namespace {

const std::vector<std::string> layers{"arch/core", "arch/amdgcn", "arch/nvptx",    "arch/emu",
                                      "tile/core", "tile/op",     "tile/pipeline", "tile/kernel",
                                      "tile/host", "tile/wmma",   "tile/debug",    "tile"};

// A folder within a layer belongs to it.
std::ptrdiff_t layer_of(const std::string& folder) {
  return std::ranges::find(layers, folder.substr(0, folder.find('/', folder.find('/') + 1))) - layers.begin();
}

// Calls check(folder, line) for each line of each header, without its comment.
template <class Check> void for_each_line(Check check) {
  const std::filesystem::path root = SOURCE_DIR "/include";
  for (const auto& entry : std::filesystem::recursive_directory_iterator(root)) {
    if (!entry.is_regular_file()) continue;
    SCOPED_TRACE(entry.path().string());
    std::ifstream file(entry.path());
    for (std::string line; std::getline(file, line);)
      check(entry.path().parent_path().lexically_relative(root).string(), line.substr(0, line.find("//")));
  }
}

TEST(Structure, FoldersIncludeOnlyThoseAboveAndVendorsStayApart) {
  const std::regex include(R"(#include <((arch|tile)(/\w+)*)/\w+\.hpp>)");
  for_each_line([&](const std::string& folder, const std::string& line) {
    ASSERT_LT(layer_of(folder), std::ssize(layers));
    std::smatch match;
    if (!std::regex_search(line, match, include)) return;
    EXPECT_LE(layer_of(match[1]), layer_of(folder)) << line;
    EXPECT_FALSE(folder == "arch/nvptx" && match[1] == "arch/amdgcn") << line;
  });
}

TEST(Structure, OnlyArchHasBuiltinsAssemblyAndTargetMacros) {
  const std::regex forbidden(R"(__builtin_|\basm\b|__gfx|__GFX|__AMDGCN|__amdgcn|__CUDA_ARCH|__HIP_DEVICE)");
  for_each_line([&](const std::string& folder, const std::string& line) {
    EXPECT_TRUE(folder.starts_with("arch") || !std::regex_search(line, forbidden)) << line;
  });
}

TEST(Structure, OnlyHostIncludesARuntime) {
  const std::regex runtime("#include <(hip/|cuda)");
  for_each_line([&](const std::string& folder, const std::string& line) {
    EXPECT_TRUE(folder == "tile/host" || !std::regex_search(line, runtime)) << line;
  });
}

}  // namespace
