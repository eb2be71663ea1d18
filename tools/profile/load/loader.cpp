#include "tools/profile/load/loader.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <optional>
#include <tuple>

#include "tools/profile/file/child_profiles.h"
#include "tools/profile/file/snapshot.h"
#include "tools/profile/load/reader.h"
#include "tools/support/error.h"
#include "tools/support/mapped_file.h"

namespace arcprof::profile {

Loader::Loader(const LoadOptions& options)
    : load_(std::make_unique<LoadContext>(profile_, options)), timeline_(options.timeline) {}

Loader::~Loader() = default;

Interner& Loader::interner() { return load_->interner; }

void Loader::add(const std::filesystem::path& file, const std::function<void()>& after_each) {
  std::optional<MappedFile> mapped;
  ChildProfiles found;
  try {
    const Snapshot snapshot(file, timeline_);
    if (snapshot.header().child_area != 0)
      found = find_child_profiles(mapped.emplace(file).bytes(), snapshot.header());
    add(snapshot);
  } catch (const Error& error) {
    profile_.warnings.emplace_back(Warning::Kind::kRefusedFile, error.what());
    return;
  }
  after_each();
  for (const ChildProfile& child : found.children) {
    try {
      add(Snapshot(file, child, timeline_));
    } catch (const Error&) {
      found.is_damaged = true;
      continue;
    }
    after_each();
  }
  if (found.is_damaged) {
    profile_.warnings.emplace_back(
        Warning::Kind::kDamagedFile,
        fmt::format("{} is cut short or damaged where it holds the profiles of child processes, so "
                    "counts and times are too low.",
                    file.string()));
  }
}

void Loader::add(const Snapshot& snapshot) {
  std::string warning = read_process(snapshot, *load_);
  if (!warning.empty())
    profile_.warnings.emplace_back(Warning::Kind::kDamagedFile, std::move(warning));
}

List<ProcessId, FunctionId> Loader::name_outside() {
  List<ProcessId, FunctionId> placeholders;
  for (const Process& process : profile_.processes) {
    // Under `arcprof record` alone, all running time has a sample, so only waits are left.
    const bool only_sampled = process.run != 0 && !process.has_contexts;
    const char* name = process.has_light_code ? "[not sampled]"
                       : only_sampled         ? "[waiting]"
                                              : "[outside instrumented code]";
    placeholders.push_back(interner().placeholder(name, interner().object(process.program)));
  }
  profile_.outside = placeholders.front();
  return placeholders;
}

void Loader::warn_of_binaries() {
  for (std::string& warning : load_->binaries.warnings())
    profile_.warnings.emplace_back(Warning::Kind::kMissingBinary, std::move(warning));
}

void Loader::forget_processes() {
  // It names what stays, so that no list can carry one process's ids into the next.
  Profile kept;
  kept.metrics = std::move(profile_.metrics);
  kept.objects = std::move(profile_.objects);
  kept.functions = std::move(profile_.functions);
  kept.locations = std::move(profile_.locations);
  kept.timed_names = std::move(profile_.timed_names);
  profile_ = std::move(kept);
  load_->validator = {};
}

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

void refuse_empty(const Profile& profile) {
  const auto refusal =
      std::ranges::find(profile.warnings, Warning::Kind::kRefusedFile, &Warning::kind);
  throw Error(refusal == profile.warnings.end() ? "no profile was named." : refusal->text);
}

}  // namespace arcprof::profile
