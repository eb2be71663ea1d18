#include "tools/formats/table.h"

#include <fmt/core.h>

#include <algorithm>

namespace arcprof::formats {

std::string Table::text() const {
  std::vector<std::size_t> widths;
  Row upper_titles;
  Row titles;
  for (const Column& column : columns_) {
    std::size_t width = 0;
    for (const Row& row : rows_) width = std::max(width, row[widths.size()].size());
    if (width > 0) width = std::max({width, column.upper_title.size(), column.title.size()});
    widths.push_back(width);
    upper_titles.push_back(column.upper_title);
    titles.push_back(column.title);
  }
  std::string text = line(upper_titles, widths) + line(titles, widths);
  for (const Row& row : rows_) text += line(row, widths);
  return text;
}

std::string Table::line(const Row& row, const std::vector<std::size_t>& widths) const {
  std::string text;
  for (std::size_t i = 0; i < columns_.size(); ++i) {
    if (widths[i] == 0) continue;
    if (!text.empty()) text += "  ";
    if (columns_[i].align == Align::kRight) {
      text += fmt::format("{:>{}}", row[i], widths[i]);
    } else {
      text += fmt::format("{:<{}}", row[i], i + 1 < columns_.size() ? widths[i] : 1);
    }
  }
  text.erase(text.find_last_not_of(' ') + 1);
  return text.empty() ? text : text + '\n';
}

}  // namespace arcprof::formats
