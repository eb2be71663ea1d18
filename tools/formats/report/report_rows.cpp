#include "tools/formats/report/report_rows.h"

#include <fmt/core.h>

#include <algorithm>
#include <tuple>

#include "tools/analysis/views/wait_kinds.h"
#include "tools/formats/common/text.h"

namespace arcprof::formats {
namespace {

constexpr double kNearlyAllPercent = 90;

bool comes_before(const RowFigures& a, const RowFigures& b, SortKey key) {
  if (key == SortKey::kName && a.name != b.name) return a.name < b.name;
  if (key == SortKey::kCallCount && a.calls != b.calls) return a.calls > b.calls;
  if (key == SortKey::kTotal && a.total != b.total) return a.total > b.total;
  if (key == SortKey::kWait && a.wait_ns != b.wait_ns) return a.wait_ns > b.wait_ns;
  return std::tie(b.self, b.calls, b.total, a.name, a.id) <
         std::tie(a.self, a.calls, a.total, b.name, b.id);
}

}  // namespace

std::vector<Id> rank(std::vector<RowFigures> rows, SortKey key, std::size_t limit) {
  std::vector<Id> ids(std::min(rows.size(), limit));
  std::partial_sort(rows.begin(), rows.begin() + std::ssize(ids), rows.end(),
                    [key](const auto& a, const auto& b) { return comes_before(a, b, key); });
  for (std::size_t i = 0; i < ids.size(); ++i) ids[i] = rows[i].id;
  return ids;
}

std::string Marks::note(std::string cell) {
  for (const char mark : cell.substr(0, cell.find_first_not_of("!~?+>*"))) {
    if (seen_.find(mark) == std::string::npos) seen_ += mark;
  }
  return cell;
}

std::string Marks::self(const Measure& measure, const analysis::Sum& sum, Spell spell) {
  if (!measure.knows_self(sum)) return note("?");
  return note(measure.self_marks(sum) + (measure.*spell)(sum.self[measure.id]));
}

std::string Marks::total(const Measure& measure, const analysis::Sum& sum, Spell spell) {
  if (!measure.has_totals) return note("?");
  return note(measure.total_marks(sum) + (measure.*spell)(sum.total[measure.id]));
}

std::string Marks::calls(const analysis::Tally& tally) {
  if (tally.library_calls != 0 && !tally.counted)
    return note("*" + std::to_string(tally.library_calls));
  return note(tally.counted ? std::to_string(tally.calls) : "?");
}

std::string Marks::title(std::string_view text, const Terminal& terminal,
                         std::vector<std::string> meanings) const {
  for (const char* legend :
       {"~ estimated from samples", "? not counted", "* only calls from instrumented code",
        "! calls too short for the clock", "> total lacks a tail call",
        "+- 95% error bar, if over 10%"}) {
    if (seen_.find(legend[0]) != std::string::npos) meanings.emplace_back(legend);
  }
  std::string lines = terminal.paint(Style::kTitle, text);
  std::size_t column = text.size();
  for (const std::string& meaning : meanings) {
    if (terminal.present() && column + 2 + meaning.size() > terminal.width) {
      lines += '\n';
      column = 0;
    }
    lines += "  " + meaning;
    column += 2 + meaning.size();
  }
  return lines + "\n\n";
}

bool shows_only_content(const ReportOptions& options) {
  return options.terminal.present() && options.top == ReportOptions::kUnlimited &&
         (options.sort == SortKey::kUsual || options.sort == SortKey::kSelf);
}

bool is_negligible(const Measure& measure, const analysis::Sum& sum) {
  return measure.share(sum.self[measure.id]) < kNegligiblePercent;
}

std::string stall_metric(const Results& results) {
  const MetricId id = results.all_recorded(profile::kBlocked) ? profile::kBlocked : kWaiting;
  return results.profile.metrics[id].name;
}

std::string stall_label(const Values& values) {
  using enum analysis::WaitKind;
  const analysis::WaitKind kind =
      std::ranges::max({kOther, kLock, kInputOutput, kSleep}, {},
                       [&](analysis::WaitKind each) { return analysis::waiting_of(values, each); });
  if (kind == kOther) return "";
  const double share = percent(analysis::waiting_of(values, kind), analysis::stalled_time(values));
  if (share <= 50) return "mixed";
  return fmt::format("{}{}", share < kNearlyAllPercent ? "mostly " : "", analysis::label_of(kind));
}

std::string waiting(double wait_ns) { return wait_ns > 0 ? duration(wait_ns) : ""; }

std::string left_out(std::size_t all, std::size_t shown, std::string_view noun) {
  if (all <= shown) return "";
  return fmt::format("({} more {}{})\n", all - shown, noun, all - shown > 1 ? "s" : "");
}

}  // namespace arcprof::formats
