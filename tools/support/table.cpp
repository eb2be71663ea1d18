#include "tools/support/table.h"

#include <algorithm>
#include <map>
#include <ranges>
#include <set>

#include "tools/support/fit_names.h"

namespace arcprof {
namespace {

constexpr std::size_t kGap = 2;
// How short text may get before a column goes instead, and once none can.
constexpr std::size_t kReadableName = 28;
constexpr std::size_t kMostNamePercent = 45;  // of the line
constexpr std::size_t kReadableLabel = 15;
constexpr std::size_t kShortestText = 8;
constexpr std::size_t kLeadingRows = 2;

std::size_t line_width(const std::vector<std::size_t>& widths) {
  std::size_t sum = 0;
  for (const std::size_t width : widths) sum += width > 0 ? width + kGap : 0;
  return sum - std::min(sum, kGap);
}

std::size_t indent_of(const std::string& cell) {
  return std::min(cell.find_first_not_of(' '), cell.size());
}

// A tree's indentation stays.
void fit_column(std::vector<Table::Row>& rows, std::size_t column, std::size_t width) {
  std::vector<NameToFit> names;
  names.reserve(rows.size());
  for (const Table::Row& row : rows) {
    const std::size_t indent = std::min(indent_of(row[column]), width);
    names.push_back({std::string_view(row[column]).substr(indent), width - indent});
  }
  const std::vector<std::string> fitted = fit_names(names);
  for (std::size_t i = 0; i < rows.size(); ++i)
    rows[i][column].replace(width - names[i].columns, std::string::npos, fitted[i]);
}

// Gives "@label" to the names that only the column of labels before them has told apart.
void qualify_namesakes(std::vector<Table::Row>& rows) {
  std::map<std::string, std::set<std::string>> labels;
  for (const Table::Row& row : rows) labels[row.back()].insert(row.end()[-2]);
  for (Table::Row& row : rows) {
    if (labels[row.back()].size() > 1 && !row.end()[-2].empty()) row.back() += "@" + row.end()[-2];
  }
}

}  // namespace

void Table::clear_if_sparse(std::size_t column) {
  const auto is_filled = [&](const Row& row) { return !row[column].empty(); };
  if (std::ranges::any_of(rows_ | std::views::take(kLeadingRows), is_filled) ||
      3 * std::ranges::count_if(rows_, is_filled) >= std::ssize(rows_)) {
    return;
  }
  for (Row& row : rows_) row[column].clear();
}

std::string Table::text(const Terminal& terminal) const {
  std::string text;
  for (const std::string& each : lines(terminal)) text += each + '\n';
  return text;
}

std::vector<std::string> Table::lines(const Terminal& terminal) const {
  Widths widths = widths_for(rows_);
  std::vector<Row> fitted;
  const std::string gone = terminal.present() ? fit(fitted = rows_, widths, terminal.width) : "";
  const std::vector<Row>& rows = terminal.present() ? fitted : rows_;
  Row upper_titles;
  Row titles;
  for (const Column& column : columns_) {
    upper_titles.push_back(column.upper_title);
    titles.push_back(column.title);
  }

  std::vector<std::string> all;
  const auto append = [&](std::string row) {
    if (!row.empty()) all.push_back(std::move(row));
  };
  append(terminal.paint(Style::kFaint, line(upper_titles, widths, terminal, Style::kPlain)));
  append(terminal.paint(Style::kFaint, line(titles, widths, terminal, Style::kPlain)));
  for (std::size_t i = 0; i < rows.size(); ++i) append(line(rows[i], widths, terminal, styles_[i]));
  if (!gone.empty() && dropped_ == Dropped::kNamed) {
    append(terminal.paragraph("(a wider window adds: " + gone + ")"));
    all.back().pop_back();
  }
  return all;
}

Table::Widths Table::widths_for(const std::vector<Row>& rows) const {
  Widths widths;
  for (const Column& column : columns_) {
    std::size_t width = column.least_width;
    for (const Row& row : rows) width = std::max(width, columns_of(row[widths.size()]));
    if (width > 0) width = std::max({width, column.upper_title.size(), column.title.size()});
    widths.push_back(width);
  }
  return widths;
}

Table::Widths Table::shortened(Widths widths, std::size_t room, std::size_t label,
                               std::size_t name) const {
  for (std::size_t i = 0; i < widths.size(); ++i) {
    if (columns_[i].align == Align::kRight || line_width(widths) <= room) continue;
    const std::size_t asked = label == kReadableLabel ? columns_[i].least_width : 0;
    const std::size_t least =
        std::min(widths[i], std::max(asked, i + 1 < widths.size() ? label : name));
    widths[i] -= std::min(widths[i] - least, line_width(widths) - room);
  }
  return widths;
}

std::string Table::fit(std::vector<Row>& rows, Widths& widths, std::size_t room) const {
  if (line_width(widths) <= room) return "";
  std::size_t name = 0;
  for (const Row& row : rows) {
    const std::size_t indent = indent_of(row.back());
    name = std::max(name, indent + columns_of(class_and_function(row.back().substr(indent))));
  }
  name = std::max(kReadableName, std::min(name, room * kMostNamePercent / 100));
  std::string gone;
  while (line_width(shortened(widths, room, kReadableLabel, name)) > room) {
    const auto spare = [&](std::size_t i) { return widths[i] > 0 ? columns_[i].spare : 0; };
    std::size_t next = 0;
    for (std::size_t i = 0; i < widths.size(); ++i) next = spare(i) > spare(next) ? i : next;
    if (spare(next) == 0) break;
    widths[next] = 0;
    const Column& column = columns_[next];
    if (column.align == Align::kLeft && next + 2 == widths.size()) {
      qualify_namesakes(rows);
      widths.back() = widths_for(rows).back();
    }
    const std::string blank = column.upper_title.empty() ? "" : " ";
    gone.insert(0, column.upper_title + blank + column.title + (gone.empty() ? "" : ", "));
  }
  const Widths wanted = widths;
  widths = shortened(widths, room, kReadableLabel, name);
  widths = shortened(widths, room, kReadableLabel, kReadableName);
  widths = shortened(widths, room, kShortestText, kShortestText);
  for (std::size_t i = 0; i < widths.size(); ++i) {
    if (widths[i] < wanted[i]) fit_column(rows, i, widths[i]);
  }
  return gone;
}

std::string Table::line(const Row& row, const Widths& widths, const Terminal& terminal,
                        Style style) const {
  std::string text;
  std::size_t blanks = 0;  // written only if something follows them
  for (std::size_t i = 0; i < columns_.size(); ++i) {
    if (widths[i] == 0) continue;
    std::string cell = fit_name(row[i], widths[i]);  // a title may still be too long
    cell.erase(cell.find_last_not_of(' ') + 1);
    const std::size_t padding = widths[i] - columns_of(cell);
    const bool right = columns_[i].align == Align::kRight;
    if (right) blanks += padding;
    if (!cell.empty()) {
      text.append(blanks, ' ');
      text += terminal.paint(i == 0 || i + 1 == columns_.size() ? style : Style::kPlain, cell);
      blanks = 0;
    }
    blanks += kGap + (right ? 0 : padding);
  }
  return text;
}

}  // namespace arcprof
