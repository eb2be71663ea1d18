#include "tools/formats/report.h"

#include "tools/cli/common_options.h"
#include "tools/cli/input.h"
#include "tools/cli/output.h"

namespace arcprof::cli {
namespace {

class Report : public Command {
  [[nodiscard]] std::string name() const override { return "report"; }
  [[nodiscard]] std::string summary() const override {
    return "Print the summary by object, the flat profile and the call graph";
  }

  std::vector<Option> options() override {
    return {{"--objects", "", "Print the summary by object", set_true(options_.objects)},
            {"--flat", "", "Print the flat profile", set_true(options_.flat)},
            {"--graph", "", "Print the call graph", set_true(options_.graph)},
            {"--top", "N", "Print only the first N functions of each part",
             store_positive(options_.top)},
            full_names_option(options_.names),
            profiles_option(input_.profiles),
            output_option(output_),
            search_path_option(input_.search_paths)};
  }

  int run() override {
    const formats::Results results = read_input(input_, Detail::kFunctions, {output_});
    // The report's heading has the warnings, but nobody sees that when it goes to a file.
    if (output_ != kStandardOutput) print_warnings(results);
    write_output(output_, formats::report(results, options_));
    return kSuccess;
  }

  Input input_;
  std::string output_{kStandardOutput};
  formats::ReportOptions options_;
};

const Registered<Report> registered(30);

}  // namespace
}  // namespace arcprof::cli
