// A ranking in words and cells, for the terminal and the report alike.
#pragma once

#include "ranking.hpp"

namespace tile::profiler {

struct column {
  std::string heading;
  bool is_numeric;
  std::vector<std::string> cells;
};

// Leaves out the columns that would be empty.
std::vector<column> table_of(const ranking& rows);
std::string aligned(const std::vector<column>& table);

std::string problem_name(const result& row);
std::string title_of(const ranking& rows);
std::vector<std::string> remarks_on(const ranking& rows);
// Empty if nothing was verified.
std::string winner_code(const ranking& rows);

// With three or four digits, and no exponent.
std::string rounded(f64 value);

}  // namespace tile::profiler
