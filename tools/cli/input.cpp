#include "tools/cli/input.h"

#include <fmt/core.h>

#include <cstdlib>

#include "tools/cli/output.h"
#include "tools/profile/error.h"
#include "tools/profile/load.h"
#include "tools/profile/locate.h"

namespace arcprof::cli {
namespace {

namespace fs = std::filesystem;

std::vector<fs::path> choose_files(const Input& input) {
  if (!input.profiles.empty()) {
    return profile::expand({input.profiles.begin(), input.profiles.end()});
  }
  const char* folder = std::getenv("ARCPROF_DIR");
  profile::Run run =
      profile::newest_run(folder != nullptr && *folder != '\0' ? folder : "arcprof.data");
  tell("reading the newest run: " + run.description);
  return std::move(run.files);
}

void refuse_overwriting(const std::vector<fs::path>& files, const fs::path& output) {
  if (output == kStandardOutput) return;
  for (const fs::path& file : files) {
    std::error_code missing;
    if (fs::equivalent(file, output, missing)) {
      throw Error(fmt::format("{} is a profile that is being read; choose another output",
                              output.string()));
    }
  }
}

}  // namespace

formats::Results read_input(const Input& input, Detail detail,
                            const std::vector<fs::path>& outputs) {
  const std::vector<fs::path> files = choose_files(input);
  for (const fs::path& output : outputs) refuse_overwriting(files, output);
  profile::Profile profile = profile::load(
      files, {.lines = detail == Detail::kLines,
              .timeline = detail == Detail::kTimeline,
              .search_paths = {input.search_paths.begin(), input.search_paths.end()}});
  analysis::CallTree tree = analysis::attribute_time(profile);
  return {std::move(profile), std::move(tree)};
}

void print_warning(const std::string& warning) { tell("warning: " + warning); }

void print_warnings(const formats::Results& results) {
  for (const std::string& warning : results.tree.warnings) print_warning(warning);
}

}  // namespace arcprof::cli
