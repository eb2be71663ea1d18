#include "tools/analysis/views/overhead.h"
#include "tools/cli/common_options.h"
#include "tools/cli/input.h"
#include "tools/cli/output.h"
#include "tools/formats/report/exclusion_list.h"

namespace arcprof::cli {
namespace {

class Suggest : public Command {
  [[nodiscard]] std::string name() const override { return "suggest"; }
  [[nodiscard]] std::string summary() const override {
    return "Write the list of functions to exclude that removes most of the overhead";
  }

  std::vector<Option> options() override {
    return {profiles_option(input_.profiles), output_option(output_)};
  }

  int run() override {
    const formats::Results results = read_input(input_, Detail::kFunctions, {output_});
    print_warnings(results);
    write_output(output_, formats::exclusion_list(
                              analysis::choose_exclusions(results.profile, results.tree)));
    return kSuccess;
  }

  Input input_;
  std::string output_{kStandardOutput};
};

const Registered<Suggest> suggest_command(75);

}  // namespace
}  // namespace arcprof::cli
