// A short comparison for a pull request. Whatever comes from the program stands in code, where no
// markup, link or mention has any effect.
#include <fmt/format.h>

#include <algorithm>

#include "tools/formats/common/text.h"
#include "tools/formats/compare/diff_report.h"
#include "tools/formats/compare/diff_tables.h"
#include "tools/formats/report/report_rows.h"

namespace arcprof::formats {
namespace {

std::string fence_for(const std::string& text, std::size_t least) {
  std::string fence(least, '`');
  while (text.find(fence) != std::string::npos) fence += '`';
  return fence;
}

std::string code_cell(const std::string& text) {
  std::string escaped;
  for (const char c : text) escaped += c == '|' ? "\\|" : std::string(1, c);
  return text.empty() ? "" : fmt::format("{0} {1} {0}", fence_for(text, 1), escaped);
}

std::string code_block(const std::string& lines) {
  return lines.empty() ? "" : fmt::format("\n{0}\n{1}{0}\n", fence_for(lines, 3), lines);
}

// The name comes first here, since a wide table is cut off on the right.
std::string markdown_table(const DiffTable& table) {
  std::vector<std::size_t> shown{table.columns.size() - 1};
  for (std::size_t column = 0; column + 2 < table.columns.size(); ++column) {
    const auto is_filled = [&](const Table::Row& row) { return !row[column].empty(); };
    if (std::ranges::any_of(table.rows, is_filled)) shown.push_back(column);
  }
  std::string text;
  const auto add_row = [&](auto cell) {
    for (const std::size_t column : shown) text += "| " + cell(column, table.columns[column]) + " ";
    text += "|\n";
  };
  add_row([](std::size_t, const Table::Column& column) {
    return column.upper_title + (column.upper_title.empty() ? "" : " ") + column.title;
  });
  add_row([](std::size_t, const Table::Column& column) {
    return std::string(column.align == kLeft ? ":--" : "--:");
  });
  for (const Table::Row& row : table.rows) {
    add_row([&](std::size_t index, const Table::Column& column) {
      return column.align == kLeft ? code_cell(row[index]) : row[index];
    });
  }
  return text;
}

}  // namespace

std::string diff_markdown(const analysis::Comparison& comparison,
                          const std::vector<analysis::Verdict>& verdicts, std::size_t top) {
  std::string text = fmt::format(
      "### arcprof: {}\n", verdicts.empty() ? "what changed"
                           : std::ranges::all_of(verdicts, &analysis::Verdict::passed) ? "passed"
                                                                                       : "FAILED");
  std::string gates;
  for (const analysis::Verdict& verdict : verdicts) {
    for (const std::string& line : explain(verdict, comparison)) gates += printable(line) + "\n";
  }
  text += code_block(gates);
  std::string heading;
  for (const auto& [label, line] : diff_heading(comparison))
    heading += fmt::format("{:<10}{}\n", label, line);
  text += code_block(heading);
  for (const DiffTable& table : diff_tables(comparison, verdicts, top)) {
    text += table.rows.empty()
                ? fmt::format("\n{}\n", table.title)
                : fmt::format("\n**{}**{}\n\n{}", table.title, table.legend, markdown_table(table));
    if (table.functions > top) text += "\n" + left_out(table.functions, top, "function");
  }
  return text;
}

}  // namespace arcprof::formats
