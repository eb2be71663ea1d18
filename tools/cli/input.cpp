#include "tools/cli/input.h"

#include <fmt/core.h>

#include <atomic>
#include <cstdlib>

#include "tools/analysis/filter/inlined_frames.h"
#include "tools/analysis/filter/patterns.h"
#include "tools/analysis/merge/read_profiles.h"
#include "tools/cli/command.h"
#include "tools/cli/output.h"
#include "tools/cli/progress.h"
#include "tools/profile/file/locate.h"
#include "tools/support/error.h"

namespace arcprof::cli {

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

formats::Results read_input(const Input& input, Detail detail,
                            const std::vector<fs::path>& outputs) {
  const std::vector<fs::path> files = choose_files(input);
  for (const fs::path& output : outputs) refuse_overwriting(files, output);
  if (input.inlined) detail = Detail::kLines;
  Progress progress(detail == Detail::kLines ? "reading profiles and debug information"
                                             : "reading profiles");
  std::atomic<std::size_t> begun = 0;
  analysis::Reading reading = analysis::read_profiles(
      files, {.lines = detail == Detail::kLines,
              .timeline = detail == Detail::kTimeline,
              .search_paths = {input.search_paths.begin(), input.search_paths.end()},
              .on_file = [&](const fs::path& /*file*/) { progress.count(++begun, files.size()); },
              .code = input.code});
  if (input.inlined) analysis::add_inlined_frames(reading.profile, reading.tree);
  progress.step("summing by function");
  try {
    return {std::move(reading.profile), std::move(reading.tree), input.filter, input.metric};
  } catch (const analysis::PatternError& error) {
    throw UsageError(error.what());
  }
}

void print_warning(const std::string& warning) { tell("warning: " + warning); }

void print_warnings(const formats::Results& results) {
  for (const std::string& note : results.filtered.notes) tell("filter: " + note);
  for (const std::string& warning : results.warnings) print_warning(warning);
}

}  // namespace arcprof::cli
