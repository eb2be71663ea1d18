// The order of the report's rows, and the marks on their figures.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "tools/formats/report/report.h"

namespace arcprof::formats {

struct RowFigures {
  // The two metrics differ only where a table pairs running self times with elapsed totals.
  RowFigures(Id row, const analysis::Sum& sum, std::string_view title, MetricId of_self,
             MetricId of_total)
      : id(row),
        self(sum.self[of_self]),
        total(sum.total[of_total]),
        wait_ns(sum.self[kWaiting]),
        calls(sum.count()),
        name(title) {}

  Id id;
  double self;
  double total;
  double wait_ns;
  std::optional<std::uint64_t> calls;
  std::string_view name;
};

// The ids of the first `limit` rows: the largest first, or by name.
std::vector<Id> rank(std::vector<RowFigures> rows, SortKey key,
                     std::size_t limit = ReportOptions::kUnlimited);

// Writes marked figures, and remembers which marks need explaining.
class Marks {
 public:
  using Spell = std::string (Measure::*)(double) const;
  std::string self(const Measure& measure, const analysis::Sum& sum, Spell spell = &Measure::plain);
  std::string total(const Measure& measure, const analysis::Sum& sum,
                    Spell spell = &Measure::plain);
  std::string calls(const analysis::Tally& tally);
  // Passes on a cell that may start with marks, or be an error bar.
  std::string note(std::string cell);
  // A section's title, what its figures mean, the legend and an empty line.
  [[nodiscard]] std::string title(std::string_view text, const Terminal& terminal,
                                  std::vector<std::string> meanings = {}) const;

 private:
  std::string seen_;
};

// A smaller part of the whole is not worth a line of a screen.
inline constexpr double kNegligiblePercent = 0.1;

// Whether to leave such parts out: on a screen, unless the user has asked for a number or an order.
bool shows_only_content(const ReportOptions& options);

// Whether its self value is negligible.
bool is_negligible(const Measure& measure, const analysis::Sum& sum);

// The metric that comes nearest to stalled_time(): blocked, or waiting in an older profile.
std::string stall_metric(const Results& results);

// What stalled_time() was spent on, such as "lock" or "mostly sleep". Empty if that is unknown.
std::string stall_label(const Values& values);

// Empty for none.
std::string waiting(double wait_ns);

// "(3 more functions)" and a line's end, if not all are shown.
std::string left_out(std::size_t all, std::size_t shown, std::string_view noun);

}  // namespace arcprof::formats
