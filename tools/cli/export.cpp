#include <fmt/core.h>

#include "tools/cli/common_options.h"
#include "tools/cli/input.h"
#include "tools/cli/output.h"
#include "tools/formats/exports.h"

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
    return {
        format, full_names_option(options_.names), profiles_option(input_.profiles),
        output_option(output_, "Write to this file instead of standard output; for gmon, a folder"),
        search_path_option(input_.search_paths)};
  }

  int run() override {
    const formats::Export& format = *formats::find_export(format_);
    if (!format.file_names.empty() && output_ == kStandardOutput) {
      throw UsageError(
          fmt::format("export {} writes two files: name their folder with -o", format_));
    }
    const Detail detail = format.needs_timeline ? Detail::kTimeline
                          : format.needs_lines  ? Detail::kLines
                                                : Detail::kFunctions;
    const formats::Results results = read_input(input_, detail, format.paths(output_));
    print_warnings(results);
    options_.search_paths = input_.search_paths;
    options_.warn = print_warning;
    formats::write_export(format, results, options_, output_);
    return kSuccess;
  }

  std::string format_;
  Input input_;
  std::string output_{kStandardOutput};
  formats::ExportOptions options_;
};

const Registered<Export> registered(50);

}  // namespace
}  // namespace arcprof::cli
