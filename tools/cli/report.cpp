#include "tools/formats/report/report.h"

#include "tools/cli/common_options.h"
#include "tools/cli/input.h"
#include "tools/cli/output.h"
#include "tools/cli/output_name.h"
#include "tools/cli/progress.h"
#include "tools/profile/model/heap_metrics.h"

namespace arcprof::cli {
namespace {

// A warning may say why the metric is missing.
void require_recorded(const formats::Results& results, const std::string& metric) {
  if (results.profile.metrics.find(metric) != profile::kNone) return;
  print_warnings(results);
  profile::require_metric(results.profile, metric);
}

class Report : public Command {
  [[nodiscard]] std::string name() const override { return "report"; }
  [[nodiscard]] std::string summary() const override {
    return "Print what to look at, or to a pipe the flat profile and the call graph";
  }

  std::vector<Option> options() override {
    return with_filter_options(
        {{"--summary", "", "Print the findings and the hottest paths, as on a terminal",
          set_true(options_.summary)},
         {"--objects", "", "Print the summary by object", set_true(options_.objects)},
         {"--threads", "", "Print the summary by thread, and each function's spread over them",
          set_true(options_.threads)},
         {"--ranks", "", "Print each function's spread over the ranks of a job",
          set_true(options_.ranks)},
         {"--flat", "", "Print the flat profile", set_true(options_.flat)},
         {"--tree", "", "Print the tree of calling contexts", set_true(options_.tree)},
         {"--bottom-up", "", "Print the hottest functions, with their callers below them",
          set_true(options_.bottom_up)},
         {"--graph", "", "Print the call graph", set_true(options_.graph)},
         {"--heap", "", "Print the lines that allocate most, from `arcprof record --heap`",
          set_true(options_.heap)},
         {"--waits", "", "Print the waiting time by kind: lock, I/O, sleep and idle",
          set_true(options_.waits)},
         {"--locks", "", "Print the locks and who held them, from `arcprof record --locks`",
          set_true(options_.locks)},
         {"--unused", "", "Print the instrumented functions that never ran",
          set_true(options_.unused)},
         {"--top", "N", "Print only the first N functions, contexts or threads of each part",
          store_positive(options_.top)},
         metric_option(input_.metric, "running time"),
         sort_option(options_.sort, /*by_name=*/true,
                     "Order the rows of every part but the call graph"),
         inlined_option(input_.inlined),
         full_names_option(options_.names),
         profiles_option(input_.profiles),
         output_option(output_),
         search_path_option(input_.search_paths)},
        input_.filter);
  }

  int run() override {
    const formats::Results results = read_input(
        input_, options_.heap || options_.locks ? Detail::kLines : Detail::kFunctions, {output_});
    if (options_.heap) require_recorded(results, std::string(profile::kAllocations));
    if (options_.locks) require_recorded(results, profile::kLockBlame);
    // The heading has them, but nobody sees that in a file.
    if (output_ != kStandardOutput) print_warnings(results);
    options_.terminal = terminal_for(output_);
    options_.arguments = input_arguments();
    write_output(output_, lay_out(results));
    check_output_name(output_, "text");
    return kSuccess;
  }

  [[nodiscard]] std::vector<std::string> input_arguments() const {
    std::vector<std::string> words = input_.profiles;
    const auto add = [&](const char* option, const std::vector<std::string>& values) {
      for (const std::string& value : values) words.insert(words.end(), {option, value});
    };
    if (!input_.metric.empty()) add("--metric", {input_.metric});
    add("--thread", input_.filter.threads);
    add("--focus", input_.filter.focus);
    add("--hide", input_.filter.hide);
    add("--search-path", input_.search_paths);
    return words;
  }

  [[nodiscard]] std::string lay_out(const formats::Results& results) const {
    const Progress progress("writing the report");
    return formats::report(results, options_);
  }

  Input input_;
  std::string output_{kStandardOutput};
  formats::ReportOptions options_;
};

const Registered<Report> report_command(30);

}  // namespace
}  // namespace arcprof::cli
