#include "tools/formats/report/latency_report.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "names/names.h"
#include "tools/analysis/views/latency_causes.h"
#include "tools/formats/common/latency_text.h"
#include "tools/formats/common/text.h"
#include "tools/support/table.h"

namespace arcprof::formats {
namespace {

class LatencyReport {
 public:
  LatencyReport(const Results& results, const analysis::LatencySummary& latency,
                analysis::NameLength length, const Terminal& terminal)
      : results_(results),
        latency_(latency),
        terminal_(terminal),
        names_(distinct_names(results, length)),
        title_(name_of(latency.function)),
        typical_(analysis::TypicalCalls(results.profile, results.tree).of(latency)) {
    if (length == analysis::NameLength::kShort) drop_parameters();
  }

  [[nodiscard]] std::string text() const {
    std::string text = terminal_.paragraph(title_, "Function: ") +
                       terminal_.paragraph(describe_coverage(latency_), "Calls:    ");
    if (const std::string advice = advise_timing(results_, latency_); !advice.empty())
      text += terminal_.paragraph(advice, "          ");
    return text + "\n" + percentiles() + distribution() + slowest_calls() + "\n" +
           terminal_.paragraph(latency_verdict(results_, latency_, typical_, names_));
  }

 private:
  using Parts = std::vector<profile::CallPart>;

  static constexpr std::size_t kFewestBins = 6;
  static constexpr std::size_t kMostBins = 20;
  static constexpr std::size_t kLongestBar = 36;
  static constexpr std::size_t kBesideBar = 52;  // columns
  static constexpr std::size_t kMostPlacesNamed = 3;
  static constexpr double kLeastPlacePercent = 3;

  // Sentences read better without them, so they stay only where they tell functions apart.
  void drop_parameters() {
    std::map<std::string, std::vector<VertexId>> by_bare_name;
    for (const VertexId id : results_.graph.vertices.ids())
      by_bare_name[names::bare_name(results_.function(id).symbol)].push_back(id);
    for (const auto& [bare, ids] : by_bare_name) {
      if (ids.size() == 1) names_[ids.front()] = printable(bare);
    }
  }

  [[nodiscard]] const std::string& name_of(FunctionId function) const {
    return names_[results_.graph.vertex_of[function]];
  }

  [[nodiscard]] std::string marked(double ns) const {
    return (ns < latency_.resolution_ns ? "!" : "") + std::string(percentile_mark(latency_)) +
           duration(ns);
  }

  [[nodiscard]] std::string percentiles() const {
    std::vector<Table::Column> columns;
    Table::Row row;
    bool lacks_some = false;
    for (const analysis::Percentile& percentile : analysis::kPercentiles) {
      const std::optional<double> ns = latency_.percentile(percentile.share);
      columns.push_back({"", percentile.name, kRight, 0, 8});
      row.push_back(ns ? marked(*ns) : "?");
      lacks_some |= !ns;
    }
    columns.push_back({"", "max", kRight, 0, 8});
    row.push_back((latency_.is_max_a_bound() ? ">=" : "") + duration(latency_.max_ns));
    Table table(std::move(columns));
    table.add(std::move(row));
    std::vector<std::string> legend;
    if (latency_.is_sampled() && latency_.has_distribution()) legend.emplace_back("~ estimated");
    if (latency_.below_resolution) legend.emplace_back("! too short for the clock");
    if (lacks_some) legend.emplace_back("? too few calls were timed to tell");
    if (latency_.is_max_a_bound()) legend.emplace_back(">= at least");
    return table.text(terminal_) +
           (legend.empty() ? ""
                           : terminal_.paragraph(fmt::format("({})", fmt::join(legend, "; "))));
  }

  [[nodiscard]] std::string percentiles_in(const analysis::DurationBin& bin) const {
    std::string text;
    for (const analysis::Percentile& percentile : analysis::kPercentiles) {
      const std::optional<double> ns = latency_.percentile(percentile.share);
      if (ns && *ns >= bin.from_ns && *ns < bin.to_ns) text += fmt::format(" {}", percentile.name);
    }
    return text;
  }

  [[nodiscard]] std::string distribution() const {
    if (!latency_.has_distribution() || latency_.timed_calls < 2) return {};
    const auto bins = analysis::bin_durations(
        latency_.histogram, std::clamp<std::size_t>(latency_.timed_calls, kFewestBins, kMostBins));
    double most_calls = 0;
    for (const analysis::DurationBin& bin : bins) most_calls = std::max(most_calls, bin.calls);
    double all_ns = 0;
    std::vector<double> bin_ns(bins.size());
    for (const profile::Histogram::Bucket& bucket : latency_.histogram.buckets()) {
      const auto bin =
          std::ranges::upper_bound(bins, bucket.ns(), {}, &analysis::DurationBin::to_ns);
      bin_ns[bin - bins.begin()] += bucket.calls * bucket.ns();
      all_ns += bucket.calls * bucket.ns();
    }
    const std::size_t longest_bar =
        terminal_.present()
            ? std::clamp(terminal_.width, kBesideBar + 4, kBesideBar + kLongestBar) - kBesideBar
            : kLongestBar;
    Table table({{"", "from"},
                 {"", "to"},
                 {"", "calls"},
                 {"%", "calls", kRight, 2},
                 {"%", "time", kRight, 1},
                 {"", "", kLeft}},
                Table::Dropped::kSilently);
    for (std::size_t index = 0; index < bins.size(); ++index) {
      const analysis::DurationBin& bin = bins[index];
      const auto bar = static_cast<std::size_t>(
          std::round(static_cast<double>(longest_bar) * bin.calls / most_calls));
      if (bin.calls <= 0) {
        table.add({duration(bin.from_ns), duration(bin.to_ns), "0", "", "", ""}, Style::kFaint);
        continue;
      }
      table.add({duration(bin.from_ns), duration(bin.to_ns),
                 fmt::format("{}{:.0f}", latency_.is_sampled() ? "~" : "", bin.calls),
                 fmt::format("{:.2f}", percent(bin.calls, latency_.histogram.calls())),
                 fmt::format("{:.1f}", percent(bin_ns[index], all_ns)),
                 (bar != 0 ? std::string(bar, '#') : ".") + percentiles_in(bin)});
    }
    return "\n" + terminal_.paint(Style::kTitle, "Distribution:") + "\n" + table.text(terminal_);
  }

  [[nodiscard]] std::string thread_of(const profile::SlowCall& call) const {
    if (call.tid == 0) return "?";
    const profile::Profile& profile = results_.profile;
    const auto thread = std::ranges::find_if(profile.threads, [&](const profile::Thread& each) {
      return each.tid == call.tid && profile.processes[each.process].pid == call.pid;
    });
    return thread != profile.threads.end() ? fmt::format("{} {}", call.tid, printable(thread->name))
                                           : std::to_string(call.tid);
  }

  [[nodiscard]] std::string places_in(const Parts& parts) const {
    const double whole_ns = profile::sum_of(parts).ns();
    std::vector<std::string> places;
    for (const profile::CallPart& part : profile::by_function(parts)) {
      const double share = percent(part.ns(), whole_ns);
      if (places.size() == kMostPlacesNamed || share < kLeastPlacePercent) break;
      const char* state = part.blocked_ns > part.ns() / 2     ? blocked_phrase(part.wait_kind)
                          : part.preempted_ns > part.ns() / 2 ? "preempted"
                                                              : nullptr;
      places.push_back(
          fmt::format("{:.0f}% {}{}", share,
                      part.function == kNone ? "elsewhere" : "in " + name_of(part.function),
                      state != nullptr ? fmt::format(" ({})", state) : ""));
    }
    return fmt::format("{}", fmt::join(places, ", "));
  }

  [[nodiscard]] std::string slowest_calls() const {
    if (latency_.slowest.empty()) return {};
    const bool several = results_.profile.processes.size() > 1;
    Table table({{"", "call"},
                 {"", "duration"},
                 {"", "running"},
                 {"", "blocked"},
                 {"", "preempted"},
                 {"", "at"},
                 {"", "pid", kRight, 1},
                 {"", "thread", kLeft},
                 {"", "caller", kLeft}},
                Table::Dropped::kSilently);
    std::vector<std::string> places;
    const auto add = [&](std::string label, std::string length, const Parts& parts,
                         const Table::Row& rest) {
      const profile::CallPart sum = profile::sum_of(parts);
      Table::Row row{std::move(label), std::move(length)};
      for (const double ns : {sum.running_ns, sum.blocked_ns, sum.preempted_ns})
        row.push_back(parts.empty() ? "?" : duration(std::round(ns)));
      row.insert(row.end(), rest.begin(), rest.end());
      table.add(std::move(row));
      places.push_back(places_in(parts));
    };
    for (const profile::SlowCall& call : latency_.slowest) {
      add(std::to_string(places.size() + 1),
          (call.is_lower_bound ? ">=" : "") + duration(call.duration_ns), call.parts,
          {duration(call.start_ns), several ? std::to_string(call.pid) : "", thread_of(call),
           call.caller != kNone ? name_of(call.caller) : "-"});
    }
    if (const std::optional<double> median_ns = latency_.percentile(0.5);
        median_ns && latency_.calls > 1) {
      add("typical", marked(*median_ns), typical_, {"", "", "", ""});
    }
    const std::vector<std::string> lines = table.lines(terminal_);
    const std::size_t titles = lines.size() - places.size();
    std::string text = "\n" + terminal_.paint(Style::kTitle, "Slowest calls:") + "\n";
    for (std::size_t index = 0; index < lines.size(); ++index) {
      text += lines[index] + "\n";
      if (index >= titles && !places[index - titles].empty())
        text += terminal_.paragraph(places[index - titles], "           ");
    }
    return text;
  }

  const Results& results_;
  const analysis::LatencySummary& latency_;
  const Terminal& terminal_;
  std::vector<std::string> names_;
  std::string title_;
  Parts typical_;
};

}  // namespace

std::string latency_report(const Results& results, const analysis::LatencySummary& latency,
                           analysis::NameLength length, const Terminal& terminal) {
  return LatencyReport(results, latency, length, terminal).text();
}

}  // namespace arcprof::formats
