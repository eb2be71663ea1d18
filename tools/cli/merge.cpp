#include "tools/analysis/merge/merge.h"

#include <unistd.h>

#include "tools/cli/common_options.h"
#include "tools/cli/input.h"
#include "tools/cli/output.h"
#include "tools/cli/progress.h"

namespace arcprof::cli {
namespace {

class Merge : public Command {
  [[nodiscard]] std::string name() const override { return "merge"; }
  [[nodiscard]] std::string summary() const override {
    return "Sum many profiles into one, which needs no binaries";
  }

  std::vector<Option> options() override {
    Option output = output_option(output_, "The file to write, such as all.arcprof");
    output.required = true;
    return {profiles_option(input_.profiles), output, search_path_option(input_.search_paths)};
  }

  int run() override {
    if (output_ == kStandardOutput && isatty(STDOUT_FILENO) != 0)
      throw UsageError("a merged profile is not text: name a file with -o");
    const std::vector<std::filesystem::path> files = choose_files(input_);
    refuse_overwriting(files, output_);
    for (const std::string& warning : write_merged(files)) print_warning(warning);
    return kSuccess;
  }

  [[nodiscard]] std::vector<std::string> write_merged(
      const std::vector<std::filesystem::path>& files) const {
    Progress progress("merging");
    std::size_t begun = 0;
    const profile::LoadOptions options{
        .search_paths = {input_.search_paths.begin(), input_.search_paths.end()},
        .on_file = [&](const auto& /*file*/) { progress.count(++begun, files.size()); }};
    std::vector<std::string> warnings;
    write_output(output_, [&](const profile::Sink& write) {
      warnings = analysis::merge(files, options, write);
    });
    return warnings;
  }

  Input input_;
  std::string output_;
};

const Registered<Merge> merge_command(65);

}  // namespace
}  // namespace arcprof::cli
