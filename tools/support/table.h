#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "tools/support/terminal.h"

namespace arcprof {

// Text in columns that are as wide as their contents. A column with only empty cells is left out.
class Table {
 public:
  enum class Align : std::uint8_t { kRight, kLeft };
  struct Column {
    std::string upper_title;
    std::string title;
    Align align = Align::kRight;
    int spare = 0;                // on a narrow terminal the highest goes first, and 0 never does
    std::size_t least_width = 0;  // with one, it stays even if empty, and spare columns go first
  };
  using Row = std::vector<std::string>;

  // Whether a note names the columns that had to go.
  enum class Dropped : std::uint8_t { kNamed, kSilently };

  explicit Table(std::vector<Column> columns, Dropped dropped = Dropped::kNamed)
      : columns_(std::move(columns)), dropped_(dropped) {}

  // The style is for the first and the last cell.
  void add(Row row, Style style = Style::kPlain) {
    rows_.push_back(std::move(row));
    styles_.push_back(style);
  }

  // Empties the column if most of its cells are, unless one of the first rows has something in it.
  void clear_if_sparse(std::size_t column);

  // To fit a terminal, spare columns go and left-aligned cells are shortened. Figures never are.
  [[nodiscard]] std::string text(const Terminal& terminal = {}) const;
  // The same, line by line: any titles, the rows, and a note on the columns that had to go.
  [[nodiscard]] std::vector<std::string> lines(const Terminal& terminal) const;

 private:
  using Widths = std::vector<std::size_t>;

  [[nodiscard]] Widths widths_for(const std::vector<Row>& rows) const;
  // Narrows the text columns as far as it must: the last down to `name`, and others to `label`.
  [[nodiscard]] Widths shortened(Widths widths, std::size_t room, std::size_t label,
                                 std::size_t name) const;
  // Returns the titles of the columns that had to go.
  std::string fit(std::vector<Row>& rows, Widths& widths, std::size_t room) const;
  [[nodiscard]] std::string line(const Row& row, const Widths& widths, const Terminal& terminal,
                                 Style style) const;

  std::vector<Column> columns_;
  Dropped dropped_;
  std::vector<Row> rows_;
  std::vector<Style> styles_;
};

inline constexpr auto kRight = Table::Align::kRight;
inline constexpr auto kLeft = Table::Align::kLeft;

}  // namespace arcprof
