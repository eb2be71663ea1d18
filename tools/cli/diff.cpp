#include <unistd.h>

#include <algorithm>
#include <optional>

#include "tools/analysis/diff/compare.h"
#include "tools/analysis/filter/patterns.h"
#include "tools/cli/common_options.h"
#include "tools/cli/input.h"
#include "tools/cli/output.h"
#include "tools/cli/progress.h"
#include "tools/formats/export/diff_json.h"
#include "tools/formats/html/html_diff.h"
#include "tools/formats/report/diff_report.h"
#include "tools/profile/file/locate.h"

namespace arcprof::cli {
namespace {

namespace fs = std::filesystem;

double percentage_in(const std::string& given) {
  double percent = 0;
  store_number(percent)(given.ends_with('%') ? given.substr(0, given.size() - 1) : given);
  return percent;
}

Option gate_option(const std::string& name, const std::string& help, std::optional<double>& limit) {
  return {name, "PERCENT", help,
          [&limit](const std::string& given) { limit = percentage_in(given); }};
}

struct MetricGate {
  std::string metric;
  double percent;
};

Option metric_gate_option(std::vector<MetricGate>& gates) {
  const auto take = [&gates](const std::string& given) {
    const std::size_t sign = given.find('=');
    if (sign == 0 || sign == std::string::npos)
      throw UsageError("give a metric and a percentage, as in --fail allocations=5");
    gates.push_back({given.substr(0, sign), percentage_in(given.substr(sign + 1))});
  };
  return {.names = "--fail",
          .value = "METRIC=PERCENT",
          .help = "Fail if a function's METRIC, such as allocations, grew by more than this",
          .take = take,
          .repeatable = true};
}

class Diff : public Command {
  [[nodiscard]] std::string name() const override { return "diff"; }
  [[nodiscard]] std::string summary() const override {
    return "Show what changed between two builds, and fail if it got worse";
  }

  std::vector<Option> options() override {
    return with_filter_options(
        {{"OLD", "", "A profile, or a folder of repeated runs", store(old_), /*required=*/true},
         {"NEW", "", "The same for the new build", store(new_), /*required=*/true},
         gate_option("--fail-calls", "Fail if a function's calls grew by more than this",
                     calls_percent_),
         gate_option("--fail-time",
                     "Fail if a function's time grew by more than this, and beyond the spread "
                     "of 3 or more runs on each side",
                     time_percent_),
         metric_gate_option(gates_),
         {.names = "--format",
          .value = "FORMAT",
          .help = "What to write; html is a flame graph. By default OUT's extension, or text",
          .take = store(format_),
          .choices = {"text", "json", "html"}},
         {"--top", "N", "Print only the first N functions of each table", store_positive(top_)},
         metric_option(metric_, "elapsed time"),
         full_names_option(names_),
         output_option(output_),
         search_path_option(search_paths_)},
        filter_);
  }

  int run() override {
    if (format_.empty()) {
      format_ = output_.ends_with(".json") ? "json" : output_.ends_with(".html") ? "html" : "text";
    }
    const analysis::BuildRuns before = read_runs(old_);
    const analysis::Comparison comparison =
        analysis::compare(before, read_runs(new_), names_, metric_.empty() ? "elapsed" : metric_);
    std::vector<analysis::Verdict> verdicts;
    if (calls_percent_) verdicts.push_back(analysis::judge_calls(comparison, *calls_percent_));
    if (time_percent_) verdicts.push_back(analysis::judge_time(comparison, *time_percent_));
    for (const auto& [metric, percent] : gates_)
      verdicts.push_back(analysis::judge_metric(comparison, metric, percent));

    if (format_ != "text" || output_ != kStandardOutput) {
      for (const std::string& note : comparison.filtered.notes) tell("filter: " + note);
      for (const std::string& warning : comparison.warnings) print_warning(warning);
      for (const std::string& obstacle : comparison.obstacles) {
        if (verdicts.empty()) print_warning(obstacle);
      }
    }
    write_output(output_, lay_out(comparison, verdicts));
    int status = kSuccess;
    for (const analysis::Verdict& verdict : verdicts) {
      for (const std::string& line : formats::explain(verdict, comparison)) tell(line);
      if (!verdict.passed()) status = kFailure;
    }
    return status;
  }

  // Only the gates on further metrics name lines.
  [[nodiscard]] bool needs_lines() const {
    return std::ranges::any_of(gates_, [](const MetricGate& gate) {
      return profile::Metrics().find(gate.metric) == profile::kNone;
    });
  }

  [[nodiscard]] analysis::BuildRuns read_runs(const std::string& path) const {
    Progress progress("reading runs");
    const std::vector<std::vector<fs::path>> runs = profile::runs_in(path);
    analysis::BuildRuns side(path, /*keep_frames=*/format_ == "html");
    for (std::size_t index = 0; index < runs.size(); ++index) {
      progress.count(index + 1, runs.size());
      refuse_overwriting(runs[index], output_);
      analysis::Reading run = analysis::read_profiles(
          runs[index],
          {.lines = needs_lines(), .search_paths = {search_paths_.begin(), search_paths_.end()}});
      try {
        if (!metric_.empty()) profile::require_metric(run.profile, metric_);
        side.add(std::move(run), filter_);
      } catch (const analysis::PatternError& error) {
        throw UsageError(error.what());
      } catch (const Error& error) {
        throw Error("in " + path + ": " + error.what());
      }
    }
    return side;
  }

  [[nodiscard]] std::string lay_out(const analysis::Comparison& comparison,
                                    const std::vector<analysis::Verdict>& verdicts) const {
    if (format_ == "json") return formats::diff_json(comparison, verdicts);
    if (format_ == "html") return formats::html_diff(comparison, !metric_.empty());
    return formats::diff_report(
        comparison, top_, output_ == kStandardOutput ? terminal_at(STDOUT_FILENO) : Terminal{});
  }

  std::string old_;
  std::string new_;
  std::optional<double> calls_percent_;
  std::optional<double> time_percent_;
  std::vector<MetricGate> gates_;
  std::string format_;
  std::string metric_;
  analysis::Filter filter_;
  std::size_t top_ = ~std::size_t{0};
  analysis::NameLength names_ = analysis::NameLength::kShort;
  std::string output_{kStandardOutput};
  std::vector<std::string> search_paths_;
};

const Registered<Diff> diff_command(62);

}  // namespace
}  // namespace arcprof::cli
