#include "shapes.hpp"

#include <boost/algorithm/string.hpp>
#include <boost/tokenizer.hpp>
#include <map>
#include <regex>

#include "../files.hpp"

namespace tile::profiler {
namespace {

struct record {
  int line;
  std::string text;
};

// A quoted cell may hold line breaks.
std::vector<record> records_of(const std::string& text) {
  std::vector<record> records{{1, ""}};
  int line = 1;
  bool is_quoted = false;
  for (const char character : boost::replace_all_copy(text, "\r\n", "\n")) {
    const bool is_break = character == '\n' || character == '\r';
    line += is_break ? 1 : 0;
    is_quoted = is_quoted != (character == '"');
    if (is_break && !is_quoted)
      records.push_back({line, ""});
    else
      records.back().text += is_break ? ' ' : character;
  }
  if (is_quoted) throw error("line ", records.back().line, ": a quotation mark is not closed");
  return records;
}

std::vector<std::string> cells_of(const std::string& text, char separator) {
  // The tokenizer knows escapes but not doubled quotation marks, so those become escapes.
  std::string escaped;
  bool is_quoted = false;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const bool is_doubled = is_quoted && text[i] == '"' && text[i + 1] == '"';
    if (is_doubled || text[i] == '\\') escaped += '\\';
    if (is_doubled) ++i;
    is_quoted = is_quoted != (text[i] == '"' && !is_doubled);
    escaped += text[i];
  }
  std::vector<std::string> cells;
  for (const std::string& cell : boost::tokenizer(escaped, boost::escaped_list_separator<char>('\\', separator, '"')))
    cells.push_back(boost::trim_copy(boost::replace_all_copy(cell, "\u00a0", " ")));
  return cells;
}

struct header {
  char separator;
  std::size_t width;
  std::map<std::string, std::size_t> columns;
};

std::optional<header> header_in(const std::string& text) {
  for (const char separator : {',', ';', '\t', '|'}) {
    const std::vector<std::string> cells = cells_of(text, separator);
    header found{separator, cells.size(), {}};
    std::string repeated;
    for (std::size_t i = 0; i < cells.size(); ++i) {
      const std::string name = std::regex_replace(boost::to_lower_copy(cells[i]), std::regex("[- ]"), "_");
      if (!found.columns.emplace(name, i).second && !name.empty()) repeated = name;
    }
    if (!found.columns.contains("m") || !found.columns.contains("n") || !found.columns.contains("k")) continue;
    if (!repeated.empty()) throw error("two columns are named '", repeated, "'");
    return found;
  }
  return std::nullopt;
}

// A size is whole, so a mark before three digits groups thousands, and one before a zero or two is a decimal point.
// Only 4.000 could be either.
i64 size_in(const std::string& cell, const std::string& column) {
  static const std::regex size(
      R"(\+?([0-9]{1,13}|[1-9][0-9]{0,2}(?:([,. '_])[0-9]{3})(?:\2[0-9]{3}){0,2})(?:[.,]00?)?)");
  static const std::regex ambiguous("[0-9]+[.,]000");
  std::smatch parts;
  if (!std::regex_match(cell, parts, size) || std::regex_match(cell, ambiguous))
    throw error(column, " is '", cell, "': write a whole number that is not negative, in plain digits");
  std::string digits = parts[1];
  std::erase_if(digits, [](u8 character) { return std::isdigit(character) == 0; });
  if (std::stoll(digits) > largest_size) throw error(column, " is ", cell, ", which is above 2^40");
  return std::stoll(digits);
}

problem problem_in(std::vector<std::string> cells, const header& names, problem task) {
  while (cells.back().empty()) cells.pop_back();
  if (cells.size() > names.width) throw error("there are more cells than the header has columns");
  cells.resize(names.width);
  const auto cell = [&](const std::string& name) {
    return names.columns.contains(name) ? cells[names.columns.at(name)] : "";
  };
  for (const auto& [name, size] : {std::pair{"m", &task.size.m}, {"n", &task.size.n}, {"k", &task.size.k}})
    *size = size_in(cell(name), name);
  for (const auto& [name, value] :
       {std::pair{"dtype", &task.dtype}, {"out_dtype", &task.out_dtype}, {"layout", &task.layout}})
    if (!cell(name).empty()) *value = boost::to_lower_copy(cell(name));
  task.label = cell("name");
  std::ranges::replace_if(task.label, [](u8 character) { return character < ' '; }, ' ');
  return task;
}

std::vector<problem> problems_in(const std::string& text, const subject& kernel, const problem& usual) {
  if (text.find('\0') != std::string::npos) throw error("it is UTF-16 or not text: save it as CSV in UTF-8");
  std::optional<header> names;
  std::vector<problem> problems;
  for (const auto& [line, row] : records_of(boost::erase_all_copy(text, "\ufeff"))) {
    try {
      // Titles may come before the header, and files that were joined repeat it.
      if (const std::optional<header> found =
              row.find_first_of("mM") == std::string::npos ? std::nullopt : header_in(row)) {
        names = found;
      } else if (names && !row.starts_with('#')) {
        const std::vector<std::string> cells = cells_of(row, names->separator);
        const bool is_sum = std::ranges::any_of(cells, [](const auto& cell) { return boost::iequals(cell, "total"); });
        if (!is_sum && !boost::join(cells, "").empty())
          problems.push_back(kernel.completed(problem_in(cells, *names, usual)));
      }
    } catch (const error& failure) {
      throw error("line ", line, ": ", failure.what());
    }
  }
  if (!names) throw error("no line names the columns m, n and k");
  if (problems.empty()) throw error("no problem follows the header");
  return problems;
}

}  // namespace

std::vector<problem> problems_of(const subject& kernel, const sweep_options& options, problem usual) {
  usual.size = options.size;
  if (options.shapes.empty()) return {usual};
  const std::string text = read_file(options.shapes);
  try {
    return problems_in(text, kernel, usual);
  } catch (const error& failure) {
    throw error(options.shapes, ": ", failure.what());
  }
}

}  // namespace tile::profiler
