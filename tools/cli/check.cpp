#include <fmt/core.h>

#include <cerrno>
#include <cstring>
#include <fstream>

#include "tools/cli/common_options.h"
#include "tools/cli/input.h"
#include "tools/cli/output.h"
#include "tools/formats/common/text.h"
#include "tools/formats/report/budget_report.h"
#include "tools/support/error.h"

namespace arcprof::cli {
namespace {

// It may be a pipe, and so an endless one.
std::string read_budget(const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  std::string bytes(analysis::kLargestBudget + 1, '\0');
  file.read(bytes.data(), std::ssize(bytes));
  if (!file.is_open() || file.bad())
    throw Error(fmt::format("cannot read the budget {}: {}.", path, std::strerror(errno)));
  bytes.resize(static_cast<std::size_t>(file.gcount()));
  return bytes;
}

class Check : public Command {
  [[nodiscard]] std::string name() const override { return "check"; }
  [[nodiscard]] std::string summary() const override {
    return "Hold a profile against a budget, and fail if it breaks a rule";
  }

  std::vector<Option> options() override {
    return {{"BUDGET", "", "A file with a rule on each line, such as: no allocations below play",
             store(budget_), /*required=*/true},
            full_names_option(names_),
            profiles_option(input_.profiles),
            output_option(output_),
            search_path_option(input_.search_paths)};
  }

  int run() override {
    const std::vector<analysis::Rule> rules = analysis::parse_budget(read_budget(budget_), budget_);
    std::error_code missing;
    if (std::filesystem::equivalent(budget_, output_, missing))
      throw Error(output_ + " is the budget; choose another output");
    const formats::Results results = read_input(input_, Detail::kLines, {output_});
    print_warnings(results);
    analysis::require_whole_profile(results.profile);
    const auto names = formats::printable_names(results, names_);

    std::string text;
    std::vector<std::string> errors;
    std::size_t broken = 0;
    for (const analysis::Rule& rule : rules) {
      try {
        const analysis::Finding finding =
            analysis::check_rule(rule, results.profile, results.tree, results.graph, names);
        text += formats::finding_text(budget_, rule, finding, results, names);
        broken += finding.is_broken ? 1 : 0;
      } catch (const Error& error) {
        errors.push_back(fmt::format("{}:{}: {}", budget_, rule.line, error.what()));
      }
    }
    write_output(output_, text);
    for (const std::string& error : errors) tell(error);
    if (broken != 0)
      tell(
          fmt::format("{} of {} broken", broken, formats::count_of(rules.size(), "rule", "rules")));
    return broken == 0 && errors.empty() ? kSuccess : kFailure;
  }

  std::string budget_;
  Input input_;
  std::string output_{kStandardOutput};
  analysis::NameLength names_ = analysis::NameLength::kShort;
};

const Registered<Check> check_command(63);

}  // namespace
}  // namespace arcprof::cli
