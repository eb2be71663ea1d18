#include "tools/analysis/diff/scaling.h"

#include <fmt/core.h>

#include <cmath>
#include <cstdlib>

#include "tools/cli/common_options.h"
#include "tools/cli/output.h"
#include "tools/cli/output_name.h"
#include "tools/cli/runs.h"
#include "tools/formats/compare/scaling_report.h"
#include "tools/formats/export/scaling_json.h"
#include "tools/formats/html/scaling_page.h"
#include "tools/support/error.h"

namespace arcprof::cli {
namespace {

constexpr std::size_t kUsualScalingRows = 20;
constexpr double kLargestSize = 1e30;

// Such as 5000, 2.5e6 or 10k. Only the ratios of sizes matter.
double size_in(const std::string& text) {
  char* end = nullptr;
  double size = std::strtod(text.c_str(), &end);
  const std::size_t prefix = std::string_view("kKmMgG").find(*end);
  if (end != text.c_str() && prefix != std::string_view::npos) {
    size *= std::pow(1000, static_cast<int>(prefix / 2) + 1);
    ++end;
  }
  if (*end == '\0' && size >= 1 / kLargestSize && size <= kLargestSize) return size;
  throw UsageError(
      fmt::format("'{}' is no size; write a number above 0, such as 5000, 2.5e6 or 10k", text));
}

class ScalingCommand : public Command {
  [[nodiscard]] std::string name() const override { return "scaling"; }
  [[nodiscard]] std::string summary() const override {
    return "Fit how each function's cost grows with the size of the input";
  }

  std::vector<Option> options() override {
    return with_filter_options(
        {{.names = "RUN",
          .value = "",
          .help = "SIZE=PROFILE, such as 1000=small.data, for three or more sizes",
          .take = [this](const std::string& given) { add_size(given); },
          .required = true,
          .repeatable = true},
         {.names = "--format",
          .value = "FORMAT",
          .help = "What to write; html has a plot. By default OUT's extension, or text",
          .take = store(format_),
          .choices = {"text", "json", "html"}},
         {"--top", "N", "Print N functions in each table instead of 20", store_positive(top_)},
         metric_option(input_.metric, "work, or failing that calls"),
         full_names_option(names_),
         output_option(output_),
         search_path_option(input_.search_paths)},
        input_.filter);
  }

  void add_size(const std::string& given) {
    const std::size_t sign = given.find('=');
    if (sign == std::string::npos || sign + 1 == given.size())
      throw UsageError(fmt::format("'{}' is not SIZE=PROFILE, as in 1000=small.data", given));
    if (!paths_.try_emplace(size_in(given.substr(0, sign)), given.substr(sign + 1)).second) {
      throw UsageError(fmt::format("the size {} is given twice; put repeated runs in one folder",
                                   given.substr(0, sign)));
    }
  }

  int run() override {
    if (paths_.size() < analysis::kLeastSizes) {
      throw UsageError(fmt::format(
          "too few sizes: any curve fits {}. Give profiles of at least {} different sizes, as in "
          "1000=a.data 2000=b.data 4000=c.data",
          paths_.size() == 1 ? "one" : "two", analysis::kLeastSizes));
    }
    if (format_.empty()) format_ = format_named_by(output_, {"json", "html"});
    std::map<double, analysis::BuildRuns> runs;
    for (const auto& [size, path] : paths_)
      runs.emplace(size, read_runs(path, input_, output_, {}));
    const analysis::Scaling scaling = analysis::fit_scaling(runs, input_.metric, names_);
    if (scaling.functions.empty())
      throw Error("the profiles have no counted call. Build with `arcprof flags --work`.");
    const bool is_seen = format_ == "text" && output_ == kStandardOutput;
    for (const std::string& warning : scaling.warnings) {
      if (!is_seen) print_warning(warning);
    }
    write_output(output_, format_ == "json" ? formats::scaling_json(scaling)
                          : format_ == "html"
                              ? formats::scaling_page(scaling, top_)
                              : formats::scaling_report(scaling, top_, terminal_for(output_)));
    check_output_name(output_, format_);
    return kSuccess;
  }

  std::map<double, std::string> paths_;
  Input input_;
  std::string format_;
  std::size_t top_ = kUsualScalingRows;
  analysis::NameLength names_ = analysis::NameLength::kShort;
  std::string output_{kStandardOutput};
};

const Registered<ScalingCommand> scaling_command(64);

}  // namespace
}  // namespace arcprof::cli
