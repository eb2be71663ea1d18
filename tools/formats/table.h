#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace arcprof::formats {

// Text in columns that are as wide as their contents. A column with only empty cells is left out.
class Table {
 public:
  enum class Align : std::uint8_t { kRight, kLeft };
  struct Column {
    std::string upper_title;
    std::string title;
    Align align = Align::kRight;
  };
  using Row = std::vector<std::string>;

  explicit Table(std::vector<Column> columns) : columns_(std::move(columns)) {}

  void add(Row row) { rows_.push_back(std::move(row)); }
  [[nodiscard]] std::string text() const;

 private:
  [[nodiscard]] std::string line(const Row& row, const std::vector<std::size_t>& widths) const;

  std::vector<Column> columns_;
  std::vector<Row> rows_;
};

}  // namespace arcprof::formats
