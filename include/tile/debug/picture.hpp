// A tile as a grid of labelled cells, and that grid as text.
#pragma once

#include <arch/core/distribution.hpp>
#include <arch/core/formatted.hpp>
#include <string>
#include <vector>

namespace tile {

struct picture {
  struct cell {
    std::string label = ".";
    int hue = -1;  // in degrees; a negative one is no colour
    bool is_marked = false;
  };

  std::string title;
  std::vector<std::string> notes;
  int rows, cols;
  int cols_per_cell = 1;  // of the tile
  std::vector<cell> cells;

  picture(std::string heading, int row_count, int col_count)
      : title(std::move(heading)), rows(row_count), cols(col_count), cells(rows * cols) {}

  cell& operator[](coord at) { return cells[at.row * cols + at.col]; }
  const cell& operator[](coord at) const { return cells[at.row * cols + at.col]; }
};

// A marked cell ends in a star.
inline std::string as_text(const picture& drawn) {
  const auto text_of = [](const picture::cell& cell) { return cell.label + (cell.is_marked ? "*" : ""); };
  int width = static_cast<int>(std::to_string(drawn.cols * drawn.cols_per_cell - 1).size());
  for (const picture::cell& cell : drawn.cells) width = greater(width, static_cast<int>(text_of(cell).size()));

  std::string text = drawn.title + "\n";
  for (const std::string& note : drawn.notes) text += note + "\n";
  text += "      ";
  for (int col = 0; col < drawn.cols; ++col) text += detail::formatted(" %*d", width, col * drawn.cols_per_cell);
  for (int row = 0; row < drawn.rows; ++row) {
    text += detail::formatted("\n%4d |", row);
    for (int col = 0; col < drawn.cols; ++col)
      text += detail::formatted(" %*s", width, text_of(drawn[{row, col}]).c_str());
  }
  return text + "\n";
}

}  // namespace tile
