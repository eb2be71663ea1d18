#include "tools/profile/load.h"

#include <fmt/core.h>

#include <algorithm>
#include <fstream>
#include <map>
#include <tuple>

#include "tools/profile/diagnose.h"
#include "tools/profile/error.h"
#include "tools/profile/reader.h"

namespace arcprof::profile {
namespace {

constexpr std::size_t kMostWarningsOfAKind = 10;

// `rest` completes "N more ...".
void add_warnings(Profile& profile, const std::vector<std::string>& warnings, const char* rest) {
  const std::size_t shown = std::min(warnings.size(), kMostWarningsOfAKind);
  for (std::size_t i = 0; i < shown; ++i) profile.warnings.push_back(warnings[i]);
  if (shown < warnings.size())
    profile.warnings.push_back(fmt::format("{} more {}.", warnings.size() - shown, rest));
}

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
  std::vector<std::string> damage;
  for (const std::filesystem::path& file : files) {
    if (options.on_file) options.on_file(file);
    try {
      std::string warning = read_process(file, workbench);
      if (!warning.empty()) damage.push_back(std::move(warning));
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
  add_warnings(profile, damage, "files are damaged");
  for (std::string& refusal : refusals) refusal.insert(0, "A file is left out: ");
  add_warnings(profile, refusals, "files are left out");

  Catalog& catalog = workbench.catalog;
  profile.outside = catalog.placeholder("[outside instrumented code]",
                                        catalog.object(profile.processes[0].program));
  find_execs(profile.processes);
  diagnose(profile);
  add_warnings(profile, workbench.binaries.warnings(), "binaries are missing or have changed");
  return profile;
}

}  // namespace arcprof::profile
