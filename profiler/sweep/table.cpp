#include "table.hpp"

#include <fmt/format.h>

#include "machines.hpp"

namespace tile::profiler {
namespace {

template <class T> std::string text_of(const std::optional<T>& value, auto spell) { return value ? spell(*value) : ""; }

std::string plain(f64 value) { return fmt::format("{}", value); }
std::string in_kib(f64 bytes) { return fmt::format("{:.0f}", bytes / 1024); }

std::vector<std::pair<std::string, std::string>> cells_of(const result& row, bool is_tied) {
  const bool is_judged = row.state == status::verified || row.state == status::wrong;
  return {{"rank", text_of(row.rank, [&](int rank) { return fmt::format("{}{}", is_tied ? "=" : "", rank); })},
          {"config", row.config + (row.is_default ? " *" : "")},
          {"result", row.state == status::wrong ? "WRONG" : name_of(row.state)},
          {"error", is_judged ? fmt::format("{:.1e}", row.error) : ""},
          {"us", text_of(row.time_us, rounded)},
          {"+-", text_of(row.spread_us, [](f64 spread) { return fmt::format("{:.2f}", spread); })},
          {"TFLOP/s", text_of(row.time_us, [&](f64 time) { return rounded(row.flop / time / 1e6); })},
          {"vs peer", row.time_us && row.peer_time_us ? fmt::format("{:.3f}", *row.peer_time_us / *row.time_us) : ""},
          {"est. us", text_of(row.estimate_us, rounded)},
          {"regs", text_of(row.registers, plain)},
          {"LDS KiB", text_of(row.lds_bytes, in_kib)},
          {"scratch", text_of(row.scratch_bytes, plain)},
          {"waves", text_of(row.waves_per_simd, plain)},
          {"main loop", text_of(row.loop,
                                [](const instruction_mix& mix) {
                                  return fmt::format("{}/{}/{}/{}/{}/{}", mix.matrix, mix.vector, mix.scalar, mix.lds,
                                                     mix.global + mix.scratch, mix.sync);
                                })},
          {"conflicts", text_of(row.bank_conflicts, [](f64 share) { return fmt::format("{:.0f}%", 100 * share); })},
          {"moved KiB", text_of(row.bytes_moved, in_kib)},
          {"reason", row.reason}};
}

bool is_tied(const ranking& rows, const result& row) { return std::ranges::count(rows, row.rank, &result::rank) > 1; }

}  // namespace

std::string rounded(f64 value) {
  return fmt::format("{:.{}f}", value, value < 1 ? 3 : value < 10 ? 2 : value < 1000 ? 1 : 0);
}

std::vector<column> table_of(const ranking& rows) {
  std::vector<column> table;
  for (const auto& [heading, cell] : cells_of({}, false))
    table.push_back({heading, heading != "config" && heading != "result" && heading != "reason", {}});
  for (const result& row : rows) {
    auto next = table.begin();
    for (auto& [heading, cell] : cells_of(row, row.rank && is_tied(rows, row))) {
      // A message may have several lines, and a name from a file anything.
      std::ranges::replace_if(cell, [](u8 character) { return character < ' '; }, ' ');
      next++->cells.push_back(std::move(cell));
    }
  }
  std::erase_if(table, [](const column& values) { return std::ranges::all_of(values.cells, &std::string::empty); });
  return table;
}

std::string aligned(const std::vector<column>& table) {
  std::vector<std::string> lines(table[0].cells.size() + 1);
  for (const column& values : table) {
    const std::size_t width =
        std::max(values.heading.size(), std::ranges::max(values.cells, {}, &std::string::size).size());
    for (std::size_t i = 0; i < lines.size(); ++i) {
      const std::string& cell = i == 0 ? values.heading : values.cells[i - 1];
      lines[i] += values.is_numeric ? fmt::format("{:>{}}  ", cell, width) : fmt::format("{:<{}}  ", cell, width);
    }
  }
  std::string text;
  for (const std::string& line : lines) text += line.substr(0, line.find_last_not_of(' ') + 1) + "\n";
  return text;
}

std::string problem_name(const result& row) {
  return fmt::format("{}{} {}{} {}", row.label.empty() ? "" : row.label + ": ", row.shape, row.dtype,
                     row.out_dtype.empty() || row.out_dtype == row.dtype ? "" : " to " + row.out_dtype, row.layout);
}

std::string title_of(const ranking& rows) {
  return fmt::format("{} {} on {}", rows[0].op, problem_name(rows[0]), rows[0].description);
}

std::vector<std::string> remarks_on(const ranking& rows) {
  const result& best = rows[0];
  std::vector<std::string> remarks;
  if (!best.rank) return {"No config was verified."};
  const std::string_view model = machine_of(best.target).model;
  if (!best.time_us && best.estimate_us)
    remarks.push_back(fmt::format("Ranked by an ESTIMATE for {}: nothing was timed.", model));
  if (!best.verified_shape.empty())
    remarks.push_back(fmt::format("Verified on {}, which is also what conflicts and bytes moved are counted on.",
                                  best.verified_shape));
  remarks.push_back(fmt::format(
      "Roofline: {} us at the peak figures of {}, bound by {}.", rounded(best.roofline_us()), model,
      best.flop / best.peak_tflops > best.least_bytes / best.peak_terabytes_per_second ? "arithmetic" : "memory"));
  if (best.peer_time_us)
    remarks.push_back(fmt::format("The peer, {}, takes {} us. A ratio above 1 is faster than it.", best.peer,
                                  rounded(*best.peer_time_us)));
  if (const std::optional<f64> correlation = estimate_correlation(rows))
    remarks.push_back(fmt::format("Rank correlation of the estimates with the times: {:.2f}.", *correlation));
  if (best.loop)
    remarks.emplace_back(
        "Main loop: matrix/vector/scalar/LDS/memory/wait instructions in a trip. Waves are for each SIMD.");
  std::string marks;
  if (std::ranges::any_of(rows, &result::is_default)) marks = "* is what dispatch picks without a tuning file. ";
  if (std::ranges::any_of(rows, [&](const result& row) { return row.rank && is_tied(rows, row); }))
    marks += "= is a tie. ";
  if (!marks.empty()) remarks.push_back(marks.substr(0, marks.size() - 1));
  return remarks;
}

std::string winner_code(const ranking& rows) {
  if (!rows[0].rank) return "";
  return fmt::format("\nusing winner = tile::tuned_for<tile::{},\n    {}>;\ntile::launch<winner>(gpu, kernel);\n",
                     rows[0].target, rows[0].cpp);
}

}  // namespace tile::profiler
