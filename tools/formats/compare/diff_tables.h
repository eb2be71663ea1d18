// What the text and the Markdown of a comparison both say. All of it is printable.
#pragma once

#include <cstddef>
#include <string>
#include <utility>
#include <vector>

#include "tools/analysis/diff/regression_checks.h"
#include "tools/formats/common/measure.h"
#include "tools/support/table.h"

namespace arcprof::formats {

struct DiffTable {
  std::string title;  // without rows, a whole sentence
  std::string legend{};
  std::vector<Table::Column> columns{};  // those on the left hold names from the program
  std::vector<Table::Row> rows{};
  std::size_t functions = 0;  // with those that were left out
};

// What has tripped a gate comes first. `top` is the most rows in each table.
std::vector<DiffTable> diff_tables(const analysis::Comparison& comparison,
                                   const std::vector<analysis::Verdict>& verdicts, std::size_t top);

// Lines with their labels.
std::vector<std::pair<std::string, std::string>> diff_heading(
    const analysis::Comparison& comparison);

// The median, with the range if the runs differ.
std::string ranged(const analysis::Spread& spread, const Measure& measure);
// Such as "200 -> 250, +25.0%".
std::string from_to(const analysis::Spread& before, const analysis::Spread& after,
                    const Measure& measure);
// Such as "+1.20ms", or "0".
std::string with_sign(double value, const Measure& measure);

}  // namespace arcprof::formats
