#include <fmt/core.h>
#include <unistd.h>

#include "tools/cli/common_options.h"
#include "tools/cli/input.h"
#include "tools/cli/output.h"
#include "tools/cli/output_name.h"
#include "tools/cli/progress.h"
#include "tools/formats/export/exports.h"

namespace arcprof::cli {
namespace {

class Export : public Command {
  [[nodiscard]] std::string name() const override { return "export"; }
  [[nodiscard]] std::string summary() const override {
    return "Write the profile for another program";
  }

  std::vector<Option> options() override {
    Option format{"FORMAT", "", "What to write", store(format_), /*required=*/true};
    for (const formats::Export& each : formats::exports()) format.choices.emplace_back(each.name);
    return with_filter_options(
        {format,
         metric_option(input_.metric, "what suits the format"),
         inlined_option(input_.inlined),
         full_names_option(options_.names),
         {"--top", "N", "For dot: draw the N heaviest functions instead of 100",
          store_positive(top_)},
         profiles_option(input_.profiles),
         output_option(output_,
                       "Write to this file instead of standard output; for gmon, a folder"),
         search_path_option(input_.search_paths)},
        input_.filter);
  }

  int run() override {
    const formats::Export& format = *formats::find_export(format_);
    if (!format.file_names.empty() && output_ == kStandardOutput) {
      throw UsageError(
          fmt::format("export {} writes two files: name their folder with -o", format_));
    }
    if (format.binary && output_ == kStandardOutput && ::isatty(STDOUT_FILENO) != 0) {
      throw UsageError(fmt::format("export {} is not text: name a file with -o", format_));
    }
    if (top_ != 0 && format_ != "dot") throw UsageError("--top is only for dot; try --focus");
    if (format.needs_timeline && !input_.metric.empty())
      throw UsageError("a trace shows when calls ran, and has no place for --metric");
    if (input_.inlined && format_ != "html" && format_ != "folded" && format_ != "dot")
      throw UsageError("--inlined is only for html, folded and dot");
    if (top_ != 0) options_.top = top_;
    const Detail detail = format.needs_timeline ? Detail::kTimeline
                          : format.needs_lines  ? Detail::kLines
                                                : Detail::kFunctions;
    const formats::Results results = read_input(input_, detail, format.paths(output_));
    print_warnings(results);
    options_.search_paths = input_.search_paths;
    options_.warn = print_warning;
    formats::save_export(format, contents(format, results), output_);
    if (format.file_names.empty()) check_output_name(output_, format_);
    return kSuccess;
  }

  [[nodiscard]] std::vector<std::string> contents(const formats::Export& format,
                                                  const formats::Results& results) const {
    const Progress progress("writing " + format_);
    return format.write(results, options_);
  }

  std::string format_;
  std::size_t top_ = 0;
  Input input_;
  std::string output_{kStandardOutput};
  formats::ExportOptions options_;
};

const Registered<Export> export_command(50);

}  // namespace
}  // namespace arcprof::cli
