#include "tools/profile/load.h"

#include <utility>

#include "tools/profile/diagnose.h"
#include "tools/profile/loader.h"
#include "tools/profile/sampled_run.h"

namespace arcprof::profile {

Profile load(const std::vector<std::filesystem::path>& files, const LoadOptions& options) {
  Loader loader(options);
  Faults faults;
  for (const std::filesystem::path& file : files) {
    if (options.on_file) options.on_file(file);
    loader.add(file, faults);
  }
  Profile& profile = loader.profile();
  if (!profile.processes.empty()) loader.name_outside();
  find_execs(profile.processes);
  diagnose(profile);
  warn_of_unrecorded_children(profile, cpu_times(profile));
  faults.binaries = loader.binary_warnings();
  add_faults(profile, std::move(faults));
  return std::move(profile);
}

}  // namespace arcprof::profile
