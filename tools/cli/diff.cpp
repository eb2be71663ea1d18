#include <algorithm>
#include <optional>

#include "tools/analysis/diff/compare.h"
#include "tools/cli/common_options.h"
#include "tools/cli/output.h"
#include "tools/cli/output_name.h"
#include "tools/cli/runs.h"
#include "tools/formats/compare/diff_report.h"
#include "tools/formats/export/diff_json.h"
#include "tools/formats/html/html_diff.h"

namespace arcprof::cli {
namespace {

constexpr std::size_t kAllRows = ~std::size_t{0};
constexpr std::size_t kMarkdownRows = 5;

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
  return {
      .names = "--fail",
      .value = "METRIC=PERCENT",
      .help =
          "Fail if a function's METRIC, such as work, allocations or p99, grew by more than this",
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
          .help = "What to write; html is a flame graph, and markdown a summary for a pull "
                  "request. By default OUT's extension, or text",
          .take = store(format_),
          .choices = {"text", "json", "html", "markdown"}},
         {"--top", "N", "Print only the first N functions of each table", store_positive(top_)},
         metric_option(input_.metric, "running time"),
         full_names_option(names_),
         output_option(output_),
         search_path_option(input_.search_paths)},
        input_.filter);
  }

  int run() override {
    if (format_.empty()) format_ = format_named_by(output_, {"json", "html", "markdown"});
    const RunNeeds needs{
        .frames = format_ == "html", .lines = needs_lines(), .lines_of_work = true};
    const analysis::BuildRuns before = read_runs(old_, input_, output_, needs);
    const analysis::Comparison comparison =
        analysis::compare(before, read_runs(new_, input_, output_, needs), names_,
                          input_.metric.empty() ? "running" : input_.metric);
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
    check_output_name(output_, format_);
    int status = kSuccess;
    for (const analysis::Verdict& verdict : verdicts) {
      for (const std::string& line : formats::explain(verdict, comparison)) tell(line);
      if (!verdict.passed()) status = kFailure;
    }
    return status;
  }

  // Only further metrics have their lines named.
  [[nodiscard]] bool needs_lines() const {
    const auto is_further = [](const std::string& metric) {
      return !metric.empty() && profile::Metrics().find(metric) == profile::kNone &&
             analysis::find_percentile(metric) == nullptr;
    };
    return is_further(input_.metric) ||
           std::ranges::any_of(gates_, is_further, &MetricGate::metric);
  }

  [[nodiscard]] std::string lay_out(const analysis::Comparison& comparison,
                                    const std::vector<analysis::Verdict>& verdicts) const {
    if (format_ == "json") return formats::diff_json(comparison, verdicts);
    if (format_ == "html") return formats::html_diff(comparison, verdicts);
    if (format_ == "markdown")
      return formats::diff_markdown(comparison, verdicts, top_ != kAllRows ? top_ : kMarkdownRows);
    return formats::diff_report(comparison, verdicts, top_, terminal_for(output_));
  }

  std::string old_;
  std::string new_;
  std::optional<double> calls_percent_;
  std::optional<double> time_percent_;
  std::vector<MetricGate> gates_;
  std::string format_;
  Input input_;
  std::size_t top_ = kAllRows;
  analysis::NameLength names_ = analysis::NameLength::kShort;
  std::string output_{kStandardOutput};
};

const Registered<Diff> diff_command(62);

}  // namespace
}  // namespace arcprof::cli
