#include "tools/profile/model/profile.h"

#include <fmt/format.h>

#include <algorithm>

#include "tools/profile/model/heap_metrics.h"
#include "tools/profile/model/work_metrics.h"
#include "tools/support/error.h"

namespace arcprof::profile {

std::set<std::string> compilers_of(const Profile& profile) {
  std::set<std::string> all;
  for (const Process& process : profile.processes)
    all.insert(process.compilers.begin(), process.compilers.end());
  return all;
}

bool has_paths(const Profile& profile, MetricId metric) {
  const std::string& name = profile.metrics[metric].name;
  return (metric != kCalls && name != kLibraryCalls && name != kWork) ||
         std::ranges::none_of(profile.functions, is_unknown_caller);
}

std::size_t processes_with(const Profile& profile, MetricId metric) {
  if (metric <= kElapsed) return profile.processes.size();
  return std::ranges::count_if(profile.processes, [&](const Process& process) {
    return process.metrics.contains(profile.metrics[metric].name);
  });
}

bool is_incomplete(const Profile& profile, MetricId metric) {
  const std::string& name = profile.metrics[metric].name;
  return (is_heap_metric(name) || name == kLockBlame) &&
         processes_with(profile, metric) != profile.processes.size();
}

std::vector<MetricId> shown_metrics(const Profile& profile) {
  std::vector<MetricId> shown;
  for (const MetricId metric : profile.metrics.ids()) {
    const bool has_it = metric == kCalls
                            ? std::ranges::any_of(profile.functions, &Function::instrumented)
                            : processes_with(profile, metric) > 0;
    if (has_it && metric != kElapsed && !profile.metrics[metric].internal) shown.push_back(metric);
  }
  return shown;
}

const char* how_to_record(std::string_view metric) {
  if (metric == kLibraryCalls) return " To count them, build with clang and `arcprof flags`.";
  if (metric == "calls") return " To count calls, build with the flag that `arcprof flags` prints.";
  if (metric == "blocked" || metric == "preempted")
    return " An older arcprof recorded it: run the program again.";
  if (metric == kWork) return " To count it, build with clang and `arcprof flags --work`.";
  if (is_heap_metric(metric)) return " To record it, run `arcprof record --heap -- COMMAND`.";
  if (metric == kLockBlame) return " To record it, run `arcprof record --locks -- COMMAND`.";
  return "";
}

MetricId require_metric(const Profile& profile, const std::string& name) {
  const MetricId metric = profile.metrics.find(name);
  std::vector<MetricId> offered = shown_metrics(profile);
  offered.push_back(kElapsed);
  if (std::ranges::count(offered, metric) != 0) return metric;
  std::vector<std::string> names;
  names.reserve(offered.size());
  for (const MetricId each : offered) names.push_back(profile.metrics[each].name);
  throw Error(fmt::format("the profile has no metric '{}'; it has {}.{}", name,
                          fmt::join(names, ", "), how_to_record(name)));
}

}  // namespace arcprof::profile
