#include "machine_code.hpp"

#include <algorithm>
#include <cstdio>
#include <map>
#include <sstream>
#include <vector>

#include "control_flow.hpp"

namespace tile::profiler {
namespace {

using names = std::initializer_list<std::string_view>;

bool starts_with_any(std::string_view text, names starts) {
  return std::ranges::any_of(starts, [&](std::string_view start) { return text.starts_with(start); });
}

bool has_any(std::string_view text, names parts) {
  return std::ranges::any_of(parts, [&](std::string_view part) { return text.find(part) != std::string_view::npos; });
}

int access_bytes(std::string_view name) {
  const int bytes = has_any(name, {"b128", "x4", ".128", "88.4"}) ? 16
                    : has_any(name, {"b64", "x2", ".64", "88.2"}) ? 8
                                                                  : 4;
  return has_any(name, {"read2", "write2", "2addr"}) ? 2 * bytes : bytes;
}

// From the sizes in its name, as in v_mfma_f32_16x16x16_f16, HGMMA.64x128x16, HMMA.16816 and DMMA.884.
f64 matrix_flop(const std::string& name) {
  if (!starts_with_any(name, {"v_mfma", "v_wmma", "v_smfmac", "v_swmmac"}) && !has_any(name, {"MMA."})) return 0;
  const std::size_t sizes = name.find_last_of("._", name.find('x')) + 1;
  int m = 0;
  int n = 0;
  int k = 0;
  // NOLINTBEGIN(bugprone-unchecked-string-to-number-conversion)
  if (std::sscanf(name.c_str() + sizes, "%dx%dx%d", &m, &n, &k) == 3)
    return 2.0 * m * n * k / (has_any(name, {"GMMA"}) ? 4 : 1);  // the four waves of a warpgroup each issue it
  if (std::sscanf(name.c_str(), "%*cMMA.168%d", &k) == 1) return 2.0 * 16 * 8 * k;
  return std::sscanf(name.c_str(), "%*cMMA.88%d", &k) == 1 ? 2.0 * 8 * 8 * k : 0;
  // NOLINTEND(bugprone-unchecked-string-to-number-conversion)
}

int multiply_adds(std::string_view name) {
  if (starts_with_any(name, {"v_dot4"})) return 4;
  if (starts_with_any(name, {"v_dot2", "v_pk_fma", "v_dual_fma"})) return 2;
  return starts_with_any(name, {"v_fma", "FFMA", "DFMA"}) ? 1 : 0;
}

struct instruction {
  std::string name;
  std::string branch_target;
  bool goes_on;  // to the next one, at least at times
};

struct kernel_listing {
  machine_code code;
  std::vector<instruction> instructions;
  std::map<std::string, std::size_t> labels;

  control_flow flow() const {
    std::vector<std::vector<std::size_t>> next(instructions.size());
    for (std::size_t i = 0; i < next.size(); ++i) {
      if (instructions[i].goes_on) next[i].push_back(i + 1);
      if (labels.contains(instructions[i].branch_target)) next[i].push_back(labels.at(instructions[i].branch_target));
      std::erase(next[i], next.size());
    }
    return control_flow(std::move(next));
  }
};

void count(instruction_mix& mix, const std::string& name, f64 flop) {
  if (flop > 0) {
    ++mix.matrix;
    mix.flop += flop;
  } else if (starts_with_any(name, {"scratch_", "LDL", "STL"})) {
    ++mix.scratch;
  } else if (starts_with_any(name, {"s_wait", "s_barrier", "s_nop", "s_delay", "BAR", "DEPBAR", "LDGDEPBAR", "SYNCS",
                                    "WARP", "NOP"})) {
    ++mix.sync;
  } else if (starts_with_any(name, {"ds_", "LDS", "STS"})) {
    ++mix.lds;
    mix.lds_bytes += access_bytes(name);
  } else if (starts_with_any(name, {"buffer_", "global_", "flat_", "LDG", "STG", "LD."})) {
    ++mix.global;
    mix.global_bytes += access_bytes(name);
  } else {
    ++(starts_with_any(name, {"s_", "U", "BRA"}) ? mix.scalar : mix.vector);
  }
}

// Instructions are indented by a tab. The compiler's figures follow each kernel in comments.
void read_amd_line(std::vector<kernel_listing>& kernels, const std::string& line) {
  std::string first;
  std::string second;
  std::istringstream words(line);
  words >> first >> second;
  if (first.starts_with("_Z")) kernels.emplace_back();
  if (kernels.empty() || first.empty()) return;
  kernel_listing& kernel = kernels.back();
  if (first.starts_with(".LBB")) kernel.labels[first.substr(0, first.size() - 1)] = kernel.instructions.size();
  if (line[0] == '\t' && first[0] != '.' && first[0] != ';')
    kernel.instructions.push_back({first, second, first != "s_branch" && first != "s_endpgm"});
  if (second == "NumVgprs:" || second == "TotalNumVgprs:") words >> kernel.code.registers;
  if (second == "ScratchSize:") words >> kernel.code.scratch_bytes;
  if (second == "Occupancy:") words >> kernel.code.waves_per_simd;
}

// An instruction is "/*0a10*/ @P0 BRA 0x9c0 ;". The figures come in a part of their own, under "Function name:".
void read_nvidia_line(std::map<std::string, kernel_listing>& kernels, std::string& current, const std::string& line) {
  std::string first;
  std::string name;
  std::istringstream words(line);
  words >> first >> name;
  if (first == "Function") {
    if (name == ":") words >> name;
    current = name.substr(0, name.find(':'));
  } else if (first.starts_with("REG:")) {
    machine_code& code = kernels[current].code;
    code.registers = std::stoi(first.substr(4));
    code.scratch_bytes = std::stoi(name.substr(name.find(':') + 1));
    code.waves_per_simd = lesser(16, 512 / round_up(greater(code.registers, 1), 8));
  } else if (first.starts_with("/*") && first.ends_with("*/")) {
    const auto label = [](const std::string& hexadecimal) {
      return std::to_string(std::stol(hexadecimal, nullptr, 16));
    };
    kernel_listing& kernel = kernels[current];
    kernel.labels[label(first.substr(2))] = kernel.instructions.size();
    const bool is_conditional = has_any(line, {"@", ","});
    if (name.starts_with('@')) words >> name;
    kernel.instructions.push_back({name, name.starts_with("BRA") ? label(line.substr(line.find(" 0x"))) : "",
                                   is_conditional || !starts_with_any(name, {"BRA", "EXIT"})});
  }
}

std::vector<kernel_listing> kernels_in(const std::string& listing) {
  const bool is_amd = has_any(listing, {".amdgcn_target"});
  std::vector<kernel_listing> kernels;
  std::map<std::string, kernel_listing> by_name;
  std::istringstream lines(listing);
  for (std::string line, current; std::getline(lines, line);) {
    if (is_amd)
      read_amd_line(kernels, line);
    else
      read_nvidia_line(by_name, current, line);
  }
  for (auto& [name, kernel] : by_name) kernels.push_back(std::move(kernel));
  return kernels;
}

}  // namespace

machine_code read_listing(const std::string& listing, int wave_size) {
  const bool has_matrix = has_any(listing, {"\tv_mfma", "\tv_wmma", "\tv_smfmac", "\tv_swmmac", "MMA."});
  const auto merit = [](const instruction_mix& mix) { return std::pair(mix.flop, -mix.total()); };
  machine_code best;
  for (const kernel_listing& kernel : kernels_in(listing)) {
    const auto mix_of = [&](const std::set<std::size_t>& loop) {
      instruction_mix mix;
      for (const std::size_t index : loop) {
        const std::string& name = kernel.instructions[index].name;
        count(mix, name, has_matrix ? matrix_flop(name) : 2.0 * wave_size * multiply_adds(name));
      }
      return mix;
    };
    std::vector<std::set<std::size_t>> loops = kernel.flow().loops();
    std::erase_if(loops, [&](const auto& loop) { return mix_of(loop).flop == 0; });
    for (const std::set<std::size_t>& loop : loops) {
      const bool is_innermost =
          std::ranges::count_if(loops, [&](const auto& other) { return std::ranges::includes(loop, other); }) == 1;
      if (!is_innermost || merit(mix_of(loop)) <= merit(best.loop)) continue;
      best = kernel.code;
      best.loop = mix_of(loop);
    }
  }
  return best;
}

}  // namespace tile::profiler
