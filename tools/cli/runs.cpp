#include "tools/cli/runs.h"

#include "tools/analysis/filter/patterns.h"
#include "tools/cli/command.h"
#include "tools/cli/progress.h"
#include "tools/profile/file/locate.h"
#include "tools/profile/model/work_metrics.h"

namespace arcprof::cli {

analysis::BuildRuns read_runs(const std::string& path, const Input& input,
                              const std::string& output, RunNeeds needs) {
  Progress progress("reading runs");
  const std::vector<std::vector<std::filesystem::path>> runs = profile::runs_in(path);
  analysis::BuildRuns side(path, needs.frames);
  profile::LoadOptions options{
      .lines = needs.lines, .search_paths = {input.search_paths.begin(), input.search_paths.end()}};
  for (std::size_t index = 0; index < runs.size(); ++index) {
    progress.count(index + 1, runs.size());
    refuse_overwriting(runs[index], output);
    analysis::Reading run = analysis::read_profiles(runs[index], options);
    if (needs.lines_of_work && !options.lines &&
        run.profile.metrics.find(profile::kWork) != profile::kNone) {
      options.lines = true;
      run = analysis::read_profiles(runs[index], options);
    }
    try {
      if (!input.metric.empty()) profile::require_metric(run.profile, input.metric);
      side.add(std::move(run), input.filter);
    } catch (const analysis::PatternError& error) {
      throw UsageError(error.what());
    } catch (const Error& error) {
      throw Error("in " + path + ": " + error.what());
    }
  }
  return side;
}

}  // namespace arcprof::cli
