// Who allocates: the sites that lead in each of the heap's metrics.
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <tuple>

#include "tools/analysis/views/sites.h"
#include "tools/formats/common/text.h"
#include "tools/formats/report/report_rows.h"
#include "tools/formats/report/report_sections.h"
#include "tools/profile/model/heap_metrics.h"
#include "tools/support/table.h"

namespace arcprof::formats {
namespace {

using analysis::Site;

constexpr std::size_t kSitesInFirstList = 20;
constexpr std::size_t kSitesInLaterLists = 5;
constexpr std::size_t kReadableLine = 32;

struct HeapList {
  std::string_view metric;
  const char* upper_title;
  const char* column;
  const char* title;
  const char* meaning;
};

constexpr std::array<HeapList, 6> kHeapLists{{
    {profile::kAllocations, "", "allocations", "Most allocations:", ""},
    {profile::kShortLived, "short-", "lived",
     "Most short-lived allocations:", "freed before the thread allocated again"},
    {profile::kAllocatedBytes, "", "allocated", "Most bytes allocated:", ""},
    {profile::kPeakBytes, "at the", "peak", "Most held at the peak:", "when the heap was largest"},
    {profile::kLeakedBytes, "", "leaked", "Most leaked:", "still held at the end"},
    {profile::kLeakedBlocks, "leaked", "blocks", "Most blocks leaked:", "still held at the end"},
}};

class HeapWriter {
 public:
  HeapWriter(const Results& results, const Names& names, const ReportOptions& options)
      : results_(results),
        names_(names),
        options_(options),
        sites_(analysis::sum_by_site(results.profile, results.tree)) {}

  [[nodiscard]] std::string run() const {
    std::string text = summary();
    const auto is_chosen = [&](const HeapList& list) {
      return measure_of(list.metric).id == results_.chosen;
    };
    const bool has_choice = std::ranges::any_of(kHeapLists, is_chosen);
    std::size_t usual = kSitesInFirstList;
    for (const HeapList& list : kHeapLists) {
      if (has_choice ? !is_chosen(list) : list.metric == profile::kLeakedBlocks) continue;
      text += table(list, options_.top != ReportOptions::kUnlimited ? options_.top : usual);
      usual = kSitesInLaterLists;
    }
    return text;
  }

 private:
  [[nodiscard]] Measure measure_of(std::string_view metric) const {
    return results_.measure(results_.profile.metrics.find(metric));
  }

  // Estimates have fractions, which would only suggest a precision that they lack.
  static std::string figure(const Measure& measure, double value) {
    return measure.metric.unit == profile::Unit::kBytes && value >= 1000
               ? measure.brief(value)
               : measure.plain(value) + (measure.metric.unit == profile::Unit::kBytes ? "B" : "");
  }

  [[nodiscard]] std::string summary() const {
    const auto whole = [&](std::string_view metric) {
      const Measure measure = measure_of(metric);
      return figure(measure, measure.whole);
    };
    std::string text = fmt::format(
        "{} of {} in all, {} of them short-lived. {} at the peak{}, and {} leaked.",
        count_of(whole_number(measure_of(profile::kAllocations).whole), "allocation",
                 "allocations"),
        whole(profile::kAllocatedBytes), whole(profile::kShortLived), whole(profile::kPeakBytes),
        results_.profile.processes.size() > 1 ? " of each process, summed" : "",
        whole(profile::kLeakedBytes));
    if (measure_of(profile::kAllocations).metric.sampled) {
      text +=
          " Code without calling contexts is sampled, so its sites have estimates. For exact ones, "
          "build it with the flag that `arcprof flags` prints.";
    }
    return options_.terminal.paragraph(text, "Heap:     ");
  }

  [[nodiscard]] const analysis::FunctionName& name_of(const Site& site) const {
    return names_[results_.graph.vertex_of[site.function]];
  }

  [[nodiscard]] std::vector<const Site*> ranked(MetricId metric) const {
    std::vector<const Site*> rows;
    for (const Site& site : sites_) {
      if (whole_number(site.values[metric]) != 0) rows.push_back(&site);
    }
    std::ranges::sort(rows, {}, [&](const Site* site) {
      return std::pair(-site->values[metric], std::tie(name_of(*site).qualified, site->line));
    });
    return rows;
  }

  [[nodiscard]] std::string table(const HeapList& list, std::size_t top) const {
    const Measure measure = measure_of(list.metric);
    const std::vector<const Site*> rows = ranked(measure.id);
    if (rows.empty()) return "";
    std::vector<Table::Column> columns{{"", "%"}};
    for (const HeapList& each : kHeapLists) {
      const int spare = &each == &list ? 0 : static_cast<int>(columns.size());
      columns.push_back({each.upper_title, each.column, kRight, spare});
    }
    std::size_t line_width = 0;
    for (std::size_t index = 0; index < std::min(rows.size(), top); ++index)
      line_width = std::clamp(rows[index]->line.size(), line_width, kReadableLine);
    columns.insert(columns.end(), {{"", "line", kLeft, 0, line_width}, {"", "function", kLeft}});
    const bool is_of_leaks = list.metric.starts_with("leaked");
    Table table(std::move(columns));
    Marks marks;
    for (std::size_t index = 0; index < std::min(rows.size(), top); ++index) {
      const Site& site = *rows[index];
      const double share = measure.share(site.values[measure.id]);
      Table::Row row{fmt::format("{:.2f}", share)};
      for (const HeapList& each : kHeapLists) {
        const Measure column = measure_of(each.metric);
        const bool is_shown = is_of_leaks || each.metric != profile::kLeakedBlocks;
        row.push_back(!is_shown ? ""
                                : marks.note((site.estimated && column.metric.sampled ? "~" : "") +
                                             figure(column, site.values[column.id])));
      }
      row.insert(row.end(),
                 {site.line.empty() ? "-" : printable(site.line), name_of(site).qualified});
      table.add(std::move(row), heat(share));
    }
    std::vector<std::string> meanings;
    if (*list.meaning != '\0') meanings.emplace_back(list.meaning);
    return "\n" + marks.title(list.title, options_.terminal, meanings) +
           table.text(options_.terminal) + left_out(rows.size(), top, "site");
  }

  const Results& results_;
  const Names& names_;
  const ReportOptions& options_;
  std::vector<Site> sites_;
};

}  // namespace

std::string heap_report(const Results& results, const Names& names, const ReportOptions& options) {
  for (const std::string_view metric : profile::kHeapMetrics)
    profile::require_metric(results.profile, std::string(metric));
  return HeapWriter(results, names, options).run();
}

}  // namespace arcprof::formats
