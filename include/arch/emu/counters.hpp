// What the launches of an emulated device did, for each source line.
#pragma once

#include <arch/core/formatted.hpp>
#include <arch/core/trace.hpp>
#include <span>
#include <string_view>
#include <vector>

namespace tile::emu {

// Instructions count once for a wave, and bytes for each lane.
struct counts {
  static constexpr int segment_bytes = 64;

  u64 matrix_instructions = 0;
  u64 lds_reads = 0, lds_writes = 0, lds_bytes = 0;
  u64 lds_cycles = 0, lds_conflict_cycles = 0;  // all, and those of them that bank conflicts added
  u64 global_loads = 0, global_stores = 0;
  u64 global_read_bytes = 0, global_write_bytes = 0;
  u64 segments = 0, used_segment_bytes = 0;  // the aligned segments that each instruction touches, and what it uses

  // 1 if every instruction uses all of each segment that it touches.
  double coalescing() const {
    return segments == 0 ? 1 : static_cast<double>(used_segment_bytes) / static_cast<double>(segments * segment_bytes);
  }

  counts& operator+=(const counts& other) {
    for (u64 counts::* const field :
         {&counts::matrix_instructions, &counts::lds_reads, &counts::lds_writes, &counts::lds_bytes,
          &counts::lds_cycles, &counts::lds_conflict_cycles, &counts::global_loads, &counts::global_stores,
          &counts::global_read_bytes, &counts::global_write_bytes, &counts::segments, &counts::used_segment_bytes})
      this->*field += other.*field;
    return *this;
  }
};

class counters {
 public:
  struct line {
    call_site site;
    counts counted;
  };

  // In the order of their files and numbers.
  std::span<const line> lines() const { return lines_; }

  counts total() const {
    counts sum;
    for (const line& l : lines_) sum += l.counted;
    return sum;
  }

  [[gnu::cold]] std::string table() const {
    std::string text =
        "  matrix  LDS reads   writes       bytes    cycles conflicts | loads   stores  bytes read     written"
        " coalesced\n";
    for (const line& l : lines_) text += row(l.counted, detail::formatted("%s:%d", l.site.file, l.site.line));
    return text + row(total(), "total");
  }

  [[gnu::noinline]] counts& at(call_site site) {
    auto place = lines_.begin();
    for (; place != lines_.end(); ++place) {
      if (place->site == site) return place->counted;
      const int order = place->site.file == site.file ? 0 : std::string_view(place->site.file).compare(site.file);
      if (order > 0 || (order == 0 && place->site.line > site.line)) break;
    }
    return lines_.insert(place, {site, {}})->counted;
  }

  counters& operator+=(const counters& other) {
    for (const line& l : other.lines_) at(l.site) += l.counted;
    return *this;
  }

 private:
  static std::string row(const counts& c, const std::string& label) {
    std::string text;
    const std::pair<int, u64> columns[] = {
        {8, c.matrix_instructions}, {11, c.lds_reads},           {9, c.lds_writes},   {12, c.lds_bytes},
        {10, c.lds_cycles},         {10, c.lds_conflict_cycles}, {8, c.global_loads}, {9, c.global_stores},
        {12, c.global_read_bytes},  {12, c.global_write_bytes}};
    for (const auto& [width, value] : columns)
      text += detail::formatted(" %*llu", width - 1, static_cast<unsigned long long>(value));
    text += c.segments == 0 ? "         -" : detail::formatted("%9.0f%%", 100 * c.coalescing());
    return text + "  " + label + "\n";
  }

  std::vector<line> lines_;
};

}  // namespace tile::emu
