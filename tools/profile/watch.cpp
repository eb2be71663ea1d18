#include "tools/profile/watch.h"

#include <fmt/core.h>

#include "tools/profile/diagnose.h"
#include "tools/profile/error.h"
#include "tools/profile/reader.h"

namespace arcprof::profile {
namespace {

Moment moment_of(const std::filesystem::path& file) {
  return {file, /*with_timelines=*/false, Moment::Counters::kWholeRun};
}

}  // namespace

Watch::Watch(std::filesystem::path live_profile, const LoadOptions& options)
    : file_(std::move(live_profile)), workbench_(std::make_unique<Workbench>(profile_, options)) {
  Moment first = moment_of(file_);
  if (first.header().version == 1) {
    throw Error(fmt::format(
        "process {} has the runtime of an older arcprof, which cannot be watched. Restart it.",
        first.header().lineage[0].pid));
  }
  first.subtract(baseline_);
}

Watch::~Watch() = default;

const Profile* Watch::next() {
  Moment moment = moment_of(file_);
  if (!moment.is_live()) return nullptr;
  moment.subtract(baseline_);
  profile_.processes.clear();
  profile_.threads.clear();
  profile_.contexts.clear();
  profile_.edges.clear();
  profile_.samples.clear();
  profile_.warnings.clear();
  if (std::string damage = read_process(moment, *workbench_); !damage.empty())
    profile_.warnings.push_back(std::move(damage));

  Process& process = profile_.processes.back();
  process.ending = Ending::kSnapshot;  // that it is still running needs no warning
  Catalog& catalog = workbench_->catalog;
  profile_.outside =
      catalog.placeholder("[outside instrumented code]", catalog.object(process.program));
  diagnose(profile_);
  return &profile_;
}

}  // namespace arcprof::profile
