#include "tools/profile/load/loader.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <tuple>

#include "tools/profile/file/snapshot.h"
#include "tools/profile/load/reader.h"
#include "tools/support/error.h"

namespace arcprof::profile {
namespace {

constexpr std::size_t kMostWarningsOfAKind = 10;

}  // namespace

Loader::Loader(const LoadOptions& options)
    : workbench_(std::make_unique<Workbench>(profile_, options)), timeline_(options.timeline) {}

Loader::~Loader() = default;

Catalog& Loader::catalog() { return workbench_->catalog; }

bool Loader::add(const std::filesystem::path& file, Faults& faults) {
  try {
    add(Moment(file, timeline_), faults);
  } catch (const Error& error) {
    faults.refusals.emplace_back(error.what());
    return false;
  }
  return true;
}

void Loader::add(const Moment& moment, Faults& faults) {
  std::string warning = read_process(moment, *workbench_);
  if (!warning.empty()) faults.damage.push_back(std::move(warning));
}

std::vector<Id> Loader::name_outside() {
  std::vector<bool> has_calls(profile_.processes.size());
  for (const Context& context : profile_.contexts) {
    if (context.function != kNone) has_calls[profile_.threads[context.thread].process] = true;
  }
  std::vector<Id> placeholders;
  for (const Process& process : profile_.processes) {
    // Under `arcprof record` alone, all running time has a sample, so only waits are left.
    const bool only_sampled = process.run != 0 && !has_calls[placeholders.size()];
    placeholders.push_back(
        catalog().placeholder(only_sampled ? "[waiting]" : "[outside instrumented code]",
                              catalog().object(process.program)));
  }
  profile_.outside = placeholders.front();
  return placeholders;
}

std::vector<std::string> Loader::binary_warnings() const { return workbench_->binaries.warnings(); }

void Loader::forget_processes() {
  profile_.processes.clear();
  profile_.threads.clear();
  profile_.contexts.clear();
  profile_.edges.clear();
  profile_.samples.clear();
  profile_.timeline.clear();
  profile_.warnings.clear();
  workbench_->plausibility = {};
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

void add_some(std::vector<std::string>& warnings, const std::vector<std::string>& sentences,
              const char* rest) {
  const std::size_t shown = std::min(sentences.size(), kMostWarningsOfAKind);
  for (std::size_t i = 0; i < shown; ++i) warnings.push_back(sentences[i]);
  if (shown < sentences.size())
    warnings.push_back(fmt::format("{} more {}.", sentences.size() - shown, rest));
}

void add_faults(Profile& profile, Faults faults) {
  if (profile.processes.empty())
    throw Error(faults.refusals.empty() ? "no profile was named." : faults.refusals.front());
  std::vector<std::string> first;
  add_some(first, faults.damage, "files are damaged");
  for (std::string& refusal : faults.refusals) refusal.insert(0, kLeftOut);
  add_some(first, faults.refusals, "files are left out");
  profile.warnings.insert(profile.warnings.begin(), first.begin(), first.end());
  add_some(profile.warnings, faults.binaries, "binaries are missing or have changed");
}

}  // namespace arcprof::profile
