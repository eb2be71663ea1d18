#include "tools/profile/load/watch.h"

#include <fmt/core.h>

#include "tools/profile/load/diagnose.h"
#include "tools/support/error.h"

namespace arcprof::profile {
namespace {

Moment moment_of(const std::filesystem::path& file) {
  return {file, /*with_timelines=*/false, Moment::Counters::kWholeRun};
}

}  // namespace

Watch::Watch(std::filesystem::path live_profile, const LoadOptions& options)
    : file_(std::move(live_profile)), loader_(options) {
  Moment first = moment_of(file_);
  if (first.header().version == 1) {
    throw Error(fmt::format(
        "process {} has the runtime of an older arcprof, which cannot be watched. Restart it.",
        first.header().lineage[0].pid));
  }
  first.subtract(baseline_);
}

const Profile* Watch::next() {
  Moment moment = moment_of(file_);
  if (!moment.is_live()) return nullptr;
  moment.subtract(baseline_);
  loader_.forget_processes();
  Faults faults;
  loader_.add(moment, faults);
  Profile& profile = loader_.profile();
  profile.warnings.insert(profile.warnings.end(), faults.damage.begin(), faults.damage.end());

  Process& process = profile.processes.back();
  process.ending = Ending::kSnapshot;  // that it is still running needs no warning
  Catalog& catalog = loader_.catalog();
  profile.outside =
      catalog.placeholder("[outside instrumented code]", catalog.object(process.program));
  diagnose(profile);
  return &profile;
}

}  // namespace arcprof::profile
