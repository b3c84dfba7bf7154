#include "html.hpp"

#include <fmt/format.h>

#include <boost/property_tree/detail/xml_parser_utils.hpp>

#include "charts.hpp"
#include "table.hpp"

namespace tile::profiler {
namespace {

constexpr std::string_view head = R"(<!doctype html>
<html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<title>Wavetile sweep</title>
<style>
:root { color-scheme: light dark; --text: #1c2128; --faint: #5c6670; --line: #d5dae0; --page: #fff; --box: #f4f6f8;
  --best: #0b6bcb; --other: #9db7d4; --bad: #b3261e }
@media (prefers-color-scheme: dark) { :root { --text: #e3e7ec; --faint: #9aa5b1; --line: #39414b; --page: #14181d;
  --box: #1e242b; --best: #5aa9f7; --other: #4a6480; --bad: #f2877f } }
body { font: 15px/1.5 system-ui, sans-serif; color: var(--text); background: var(--page); max-width: 80rem;
  margin: auto; padding: 1rem; overflow-wrap: anywhere }
h2 { margin-top: 2.5rem; padding-top: 1rem; border-top: 1px solid var(--line); font-size: 1.2rem }
p { margin: .2rem 0; color: var(--faint) } a { color: var(--best) }
pre { background: var(--box); padding: .8rem; white-space: pre-wrap }
figure, .table { margin: 1rem 0; overflow-x: auto } figcaption { font-weight: 600 }
table { border-collapse: collapse; font-size: 13px; font-variant-numeric: tabular-nums }
th, td { padding: .2rem .5rem; border-bottom: 1px solid var(--line); text-align: left; white-space: nowrap }
td.reason { white-space: normal; min-width: 16rem } .number { text-align: right } .failed { color: var(--bad) }
svg { display: block; font-size: 12px } text { fill: var(--text) } .grid { stroke: var(--line) }
.roof, .mark { stroke: var(--text); fill: none; stroke-width: 1.5 } .best { fill: var(--best) } .other { fill: var(--other) }
</style>
<h1>Wavetile sweep</h1>
)";

std::string table_html(const ranking& rows) {
  const std::vector<column> table = table_of(rows);
  const auto style = [](const column& values) { return values.is_numeric ? "number" : values.heading; };
  std::string html = "<div class=table><table><tr>";
  for (const column& values : table) html += fmt::format("<th class={}>{}", style(values), values.heading);
  for (std::size_t i = 0; i < rows.size(); ++i) {
    html += rows[i].has_failed() ? "\n<tr class=failed>" : "\n<tr>";
    for (const column& values : table) html += fmt::format("<td class={}>{}", style(values), escaped(values.cells[i]));
  }
  return html + "</table></div>\n";
}

std::string overview(const std::vector<ranking>& rankings) {
  std::string html =
      "<div class=table><table><tr><th>problem<th>winner<th class=number>us<th class=number>verified<th "
      "class=number>failed";
  for (std::size_t i = 0; i < rankings.size(); ++i) {
    const ranking& rows = rankings[i];
    html += fmt::format(
        "\n<tr><td><a href=#p{}>{}</a><td>{}<td class=number>{}<td class=number>{}<td class=number>{}", i,
        escaped(problem_name(rows[0])), rows[0].rank ? escaped(rows[0].config) : "none",
        rows[0].ranked_us() ? (rows[0].time_us ? "" : "est. ") + rounded(rows[0].ranked_us().value_or(0)) : "",
        std::ranges::count(rows, status::verified, &result::state), std::ranges::count_if(rows, &result::has_failed));
  }
  return html + "</table></div>\n";
}

}  // namespace

std::string escaped(const std::string& text) { return boost::property_tree::xml_parser::encode_char_entities(text); }

std::string html_report(const std::vector<ranking>& rankings) {
  std::string html = std::string(head) + overview(rankings) + peer_chart(rankings) + roofline_charts(rankings);
  for (std::size_t i = 0; i < rankings.size(); ++i) {
    const ranking& rows = rankings[i];
    html += fmt::format("<h2 id=p{}>{}</h2>\n", i, escaped(title_of(rows)));
    for (const std::string& remark : remarks_on(rows)) html += fmt::format("<p>{}</p>\n", escaped(remark));
    if (rows[0].rank) html += fmt::format("<pre>{}</pre>\n", escaped(winner_code(rows)));
    html += ranking_chart(rows) + table_html(rows);
  }
  return html + "</html>\n";
}

}  // namespace tile::profiler
