#include "tools/profile/load/watch.h"

#include <fmt/core.h>

#include "tools/profile/load/diagnose.h"
#include "tools/support/error.h"

namespace arcprof::profile {
namespace {

Snapshot snapshot_of(const std::filesystem::path& file) {
  return {file, /*with_timelines=*/false, Snapshot::Counters::kWholeRun};
}

}  // namespace

Watch::Watch(std::filesystem::path live_profile, const LoadOptions& options)
    : file_(std::move(live_profile)), loader_(options) {
  Snapshot first = snapshot_of(file_);
  if (first.header().version == 1) {
    throw Error(fmt::format(
        "process {} has the runtime of an older arcprof, which cannot be watched. Restart it.",
        first.header().lineage[0].pid));
  }
  first.subtract(baseline_);
}

Profile* Watch::next() {
  Snapshot snapshot = snapshot_of(file_);
  if (!snapshot.is_live()) return nullptr;
  snapshot.subtract(baseline_);
  loader_.forget_processes();
  loader_.add(snapshot);
  Profile& profile = loader_.profile();

  Process& process = profile.processes.back();
  process.ending = Ending::kSnapshot;  // that it is still running needs no warning
  loader_.name_outside();
  diagnose(profile);
  return &profile;
}

}  // namespace arcprof::profile
