#include "tools/profile/load.h"

#include <algorithm>
#include <fstream>
#include <map>
#include <tuple>

#include "tools/profile/diagnose.h"
#include "tools/profile/error.h"
#include "tools/profile/mapped_file.h"
#include "tools/profile/reader.h"

namespace arcprof::profile {
namespace {

bool is_being_written(const Process& process, const std::filesystem::path& file) {
  std::error_code ignored;
  const std::string path = std::filesystem::canonical(file, ignored);
  std::ifstream maps("/proc/" + std::to_string(process.pid) + "/maps");
  for (std::string line; std::getline(maps, line);) {
    if (!path.empty() && line.ends_with(path) && line.find(" rw-s ") != std::string::npos)
      return true;
  }
  return false;
}

// An exec from uninstrumented code shows only in the image that follows it.
void find_execs(std::vector<Process>& processes) {
  const auto identity = [](const Process& process) {
    return std::tuple(process.host, process.pid, process.kernel_start_time);
  };
  std::map<decltype(identity(processes[0])), std::int64_t> last_start;
  for (const Process& process : processes) {
    std::int64_t& last = last_start[identity(process)];
    last = std::max(last, process.start_unix_ns);
  }
  for (Process& process : processes) {
    if (process.ending == Ending::kAbnormal && process.kernel_start_time != 0 &&
        process.start_unix_ns < last_start[identity(process)]) {
      process.ending = Ending::kExec;
    }
  }
}

}  // namespace

Profile load(const std::vector<std::filesystem::path>& files, const LoadOptions& options) {
  Profile profile;
  Workbench workbench(profile, options);
  std::vector<std::string> refusals;
  for (const std::filesystem::path& file : files) {
    try {
      read_process(MappedFile(file).bytes(), file, workbench);
    } catch (const Error& error) {
      refusals.emplace_back(error.what());
      continue;
    }
    Process& process = profile.processes.back();
    if (process.ending == Ending::kAbnormal && is_being_written(process, file)) {
      process.ending = Ending::kStillRunning;
    }
  }
  if (profile.processes.empty())
    throw Error(refusals.empty() ? "no profile was named." : refusals.front());
  for (const std::string& refusal : refusals)
    profile.warnings.push_back("A file is left out: " + refusal);

  Catalog& catalog = workbench.catalog;
  profile.outside = catalog.placeholder("[outside instrumented code]",
                                        catalog.object(profile.processes[0].program));
  find_execs(profile.processes);
  diagnose(profile);
  for (std::string& warning : workbench.binaries.warnings())
    profile.warnings.push_back(std::move(warning));
  return profile;
}

}  // namespace arcprof::profile
