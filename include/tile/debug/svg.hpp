#pragma once

#include <tile/debug/picture.hpp>

namespace tile {
namespace detail {

// In pixels.
inline constexpr int svg_margin = 12, svg_line = 18, svg_letter = 7, svg_row_labels = 28;

inline std::string svg_text(int x, int y, const char* style, const std::string& words) {
  std::string escaped;
  for (const char letter : words)
    escaped += letter == '<' ? "&lt;" : letter == '&' ? "&amp;" : letter == '>' ? "&gt;" : std::string(1, letter);
  return formatted("<text x='%d' y='%d' class='%s'>%s</text>", x, y, style, escaped.c_str());
}

inline int svg_cell_width(const picture& drawn) {
  int letters = 3;
  for (const picture::cell& cell : drawn.cells) letters = greater(letters, static_cast<int>(cell.label.size()));
  return (letters + 1) * svg_letter;
}

inline int svg_width(const picture& drawn) {
  int letters = static_cast<int>(drawn.title.size()) * 5 / 4;
  for (const std::string& note : drawn.notes) letters = greater(letters, static_cast<int>(note.size()));
  return greater(letters * svg_letter, svg_row_labels + drawn.cols * svg_cell_width(drawn)) + 2 * svg_margin;
}

// Draws from `y` down, and leaves it below the picture.
inline std::string svg_of(const picture& drawn, int& y) {
  std::string svg = svg_text(svg_margin, y += svg_line + svg_margin, "title", drawn.title);
  for (const std::string& note : drawn.notes) svg += svg_text(svg_margin, y += svg_line, "note", note);
  const int width = svg_cell_width(drawn);
  const int left = svg_margin + svg_row_labels;
  y += svg_line + 8;
  for (int col = 0; col < drawn.cols; ++col)
    svg += svg_text(left + col * width + width / 2, y - 5, "axis", std::to_string(col * drawn.cols_per_cell));
  for (int row = 0; row < drawn.rows; ++row, y += svg_line) {
    const int baseline = y + svg_line - 5;
    svg += "\n" + svg_text(left - svg_row_labels / 2, baseline, "axis", std::to_string(row));
    for (int col = 0; col < drawn.cols; ++col) {
      const picture::cell& cell = drawn[{row, col}];
      const int x = left + col * width;
      const int lightness = cell.hue < 0 ? 100 : cell.is_marked ? 30 : 84;
      svg += formatted("<path d='M%d %dh%dv%dH%dz' fill='hsl(%d,70%%,%d%%)'/>", x, y, width, svg_line, x,
                       greater(cell.hue, 0), lightness);
      svg += svg_text(x + width / 2, baseline, cell.is_marked ? "marked" : "cell", cell.label);
    }
  }
  return svg + "\n";
}

}  // namespace detail

// One below the other. A marked cell is dark.
inline std::string as_svg(const std::vector<picture>& pictures) {
  std::string body;
  int width = 0;
  int height = 0;
  for (const picture& drawn : pictures) {
    body += detail::svg_of(drawn, height);
    width = greater(width, detail::svg_width(drawn));
  }
  return detail::formatted("<svg xmlns='http://www.w3.org/2000/svg' width='%d' height='%d'>\n", width,
                           height + detail::svg_margin) +
         "<style>text{font-family:monospace;font-size:11px} path{stroke:white} "
         ".title{font-size:14px;font-weight:bold}\n"
         ".axis,.cell,.marked{text-anchor:middle} .axis{fill:gray} .marked{fill:white}</style>\n"
         "<rect width='100%' height='100%' fill='white'/>\n" +
         body + "</svg>\n";
}

}  // namespace tile
