#include "charts.hpp"

#include <fmt/format.h>

#include <cmath>
#include <map>

#include "html.hpp"
#include "machines.hpp"
#include "table.hpp"

namespace tile::profiler {
namespace {

std::string figure(const std::string& caption, f64 width, f64 height, const std::string& shapes) {
  return fmt::format(
      "<figure><figcaption>{0}</figcaption><svg role=img aria-label=\"{0}\" width={1:.0f} "
      "height={2:.0f}>\n{3}</svg></figure>\n",
      escaped(caption), width, height, shapes);
}

std::string text(f64 x, f64 y, std::string_view anchor, const std::string& words) {
  return fmt::format("<text x={:.1f} y={:.1f} text-anchor={}>{}</text>\n", x, y, anchor, escaped(words));
}

std::string line(std::string_view style, f64 x1, f64 y1, f64 x2, f64 y2) {
  return fmt::format("<line class={} x1={:.1f} y1={:.1f} x2={:.1f} y2={:.1f} />\n", style, x1, y1, x2, y2);
}

struct bar {
  std::string label;
  f64 value, spread;
  bool stands_out;
};

// `mark` draws a line across all bars, unless it is 0.
std::string bar_chart(const std::string& caption, const std::vector<bar>& bars, f64 mark) {
  if (bars.empty()) return "";
  constexpr f64 pitch = 20;
  constexpr f64 length = 460;
  f64 left = 0;
  f64 most = mark;
  for (const bar& each : bars) {
    left = std::max(left, 12 + 7.2 * each.label.size());
    most = std::max(most, each.value + each.spread);
  }
  const auto x = [&](f64 value) { return left + length * value / most; };
  std::string shapes;
  f64 y = 4;
  for (const bar& each : bars) {
    shapes += text(left - 6, y + 12, "end", each.label);
    shapes += fmt::format("<rect class={} x={:.1f} y={} width={:.1f} height=15 />\n",
                          each.stands_out ? "best" : "other", left, y, x(each.value) - left);
    if (each.spread > 0)
      shapes += line("mark", x(each.value - each.spread), y + 7.5, x(each.value + each.spread), y + 7.5);
    shapes += text(x(std::max(each.value + each.spread, mark)) + 6, y + 12, "start", rounded(each.value));
    y += pitch;
  }
  if (mark > 0) shapes += line("mark", x(mark), 0, x(mark), y);
  return figure(caption, left + length + 70, y, shapes);
}

// Whole powers of ten around the values.
struct log_axis {
  f64 from, to;  // in pixels
  int least = 99, most = -99;

  void include(f64 value) {
    least = std::min(least, static_cast<int>(std::floor(std::log10(value))));
    most = std::max(most, static_cast<int>(std::floor(std::log10(value))) + 1);
  }
  f64 operator()(f64 value) const { return from + (to - from) * (std::log10(value) - least) / (most - least); }
};

f64 intensity(const result& row) { return row.flop / row.least_bytes; }
f64 tflops(const result& row) { return row.flop / row.ranked_us().value_or(0) / 1e6; }

std::string roofline_chart(std::vector<const result*> rows) {
  const result& any = *rows[0];
  const f64 ridge = any.peak_tflops / any.peak_terabytes_per_second;
  log_axis x{64, 680};
  log_axis y{290, 20};
  x.include(ridge);
  y.include(any.peak_tflops);
  for (const result* row : rows) {
    x.include(intensity(*row));
    y.include(tflops(*row));
  }
  y.include(std::pow(10, x.least) * any.peak_terabytes_per_second);

  std::string shapes =
      text((x.from + x.to) / 2, 328, "middle", "FLOP for each byte of the operands") + text(0, 10, "start", "TFLOP/s");
  for (int power = x.least; power <= x.most; ++power) {
    const f64 at = x(std::pow(10, power));
    shapes +=
        line("grid", at, y.from, at, y.to) + text(at, y.from + 18, "middle", fmt::format("{:g}", std::pow(10, power)));
  }
  for (int power = y.least; power <= y.most; ++power) {
    const f64 at = y(std::pow(10, power));
    shapes +=
        line("grid", x.from, at, x.to, at) + text(x.from - 6, at + 6, "end", fmt::format("{:g}", std::pow(10, power)));
  }
  const f64 top = y(any.peak_tflops);
  shapes += line("roof", x.from, y(std::pow(10, x.least) * any.peak_terabytes_per_second), x(ridge), top) +
            line("roof", x(ridge), top, x.to, top);
  shapes += text(x.to, top - 6, "end",
                 fmt::format("{}: {:.0f} TFLOP/s, {} TB/s", machine_of(any.target).model, any.peak_tflops,
                             any.peak_terabytes_per_second));

  std::ranges::partition(rows, [](const result* row) { return row->rank != 1; });  // winners on top
  for (const result* row : rows)
    shapes +=
        fmt::format("<circle class={} cx={:.1f} cy={:.1f} r={} ><title>{}</title></circle>\n",
                    row->rank == 1 ? "best" : "other", x(intensity(*row)), y(tflops(*row)), row->rank == 1 ? 5 : 3,
                    escaped(fmt::format("{}, {}: {} TFLOP/s", problem_name(*row), row->config, rounded(tflops(*row)))));
  return figure(fmt::format("Roofline of {} on {}: {}, with winners as large dots", any.dtype, any.description,
                            any.time_us ? "measured" : "estimated"),
                710, 336, shapes);
}

}  // namespace

std::string ranking_chart(const ranking& rows) {
  constexpr std::size_t most_bars = 20;
  std::vector<bar> bars;
  for (const result& row : rows)
    if (row.rank && row.ranked_us() > 0 && bars.size() < most_bars)
      bars.push_back({row.config, row.ranked_us().value_or(0), row.spread_us.value_or(0), row.rank == 1});
  return bar_chart(fmt::format("The best configs: {} microseconds{}", rows[0].time_us ? "measured" : "estimated",
                               rows[0].peer_time_us ? ", with a line at the peer's" : ""),
                   bars, rows[0].peer_time_us.value_or(0));
}

std::string peer_chart(const std::vector<ranking>& rankings) {
  std::vector<bar> bars;
  for (const ranking& rows : rankings) {
    const result& best = rows[0];
    if (best.time_us > 0 && best.peer_time_us)
      bars.push_back({problem_name(best) + ", " + best.peer, *best.peer_time_us / best.time_us.value_or(1), 0,
                      best.time_us <= best.peer_time_us});
  }
  return bar_chart("The peer's time over the winner's: beyond the line, the winner is faster", bars, 1);
}

std::string roofline_charts(const std::vector<ranking>& rankings) {
  std::map<std::string, std::vector<const result*>> groups;
  for (const ranking& rows : rankings)
    for (const result& row : rows)
      if (row.rank && row.ranked_us() > 0 && row.flop > 0) groups[row.description + row.dtype].push_back(&row);
  std::string html;
  for (const auto& [name, rows] : groups) html += roofline_chart(rows);
  return html;
}

}  // namespace tile::profiler
