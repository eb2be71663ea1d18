// The order of the report's rows, and the marks on their figures.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "tools/formats/report/report.h"

namespace arcprof::formats {

struct RowFigures {
  Id id = kNone;
  double self_ns = 0;
  double total_ns = 0;
  double wait_ns = 0;
  std::optional<std::uint64_t> calls;
  std::string_view name;
};

// The ids of the first `limit` rows: the largest first, or by name.
std::vector<Id> rank(std::vector<RowFigures> rows, SortKey key,
                     std::size_t limit = ReportOptions::kUnlimited);

// Makes the marks, and remembers which need explaining.
class Marks {
 public:
  std::string time(bool estimated, bool below_resolution);
  std::string calls(std::optional<std::uint64_t> count);
  // A section's title, with the legend and an empty line.
  [[nodiscard]] std::string title(std::string_view text, const Terminal& terminal) const;

 private:
  bool estimated_ = false;
  bool uncounted_ = false;
  bool below_resolution_ = false;
};

// Empty for none.
std::string waiting(double wait_ns);

}  // namespace arcprof::formats
