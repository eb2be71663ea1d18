#include "tools/formats/common/notices.h"

#include <fmt/core.h>

#include <algorithm>

#include "tools/profile/model/work_metrics.h"

namespace arcprof::formats {
namespace {

// A function that counts work has some in each call.
std::string describe_work(const Results& results, MetricId work) {
  double without_ns = 0;
  double known_ns = 0;
  for (const analysis::Vertex& vertex : results.graph.vertices) {
    if (results.profile.functions[vertex.function].symbol == "[not sampled]") continue;
    known_ns += vertex.self[kRunning];
    if (vertex.self[work] == 0) without_ns += vertex.self[kRunning];
  }
  const analysis::Filter& filter = results.filtered.filter;
  const bool is_known = known_ns > 0 && filter.hide.empty() &&
                        (filter.focus.empty() || profile::has_paths(results.profile, work));
  return fmt::format(
      "{:.0f} instructions; uninstrumented code has no work{}", results.graph.whole[work],
      is_known
          ? fmt::format(", and took {:.0f}% of the running time", percent(without_ns, known_ns))
          : "");
}

}  // namespace

std::vector<Notice> notices_of(const Results& results) {
  const profile::Profile& profile = results.profile;
  std::vector<Notice> notices;
  if (!results.graph.vertices.empty() &&
      std::ranges::none_of(profile.functions, &profile::Function::instrumented)) {
    notices.push_back({"Calls:", "unknown: no instrumented code ran, so all is sampled"});
  }
  if (!profile::has_paths(profile, kCalls)) {
    notices.push_back(
        {"Calls:", "by caller, and not by path, in code of a light build; its times are sampled"});
  }
  if (std::ranges::any_of(profile.processes, &profile::Process::windowed))
    notices.push_back(
        {"Window:", "recording was stopped or reset, so this is only part of the run"});
  if (const MetricId work = profile.metrics.find(profile::kWork); work != kNone)
    notices.push_back({"Work:", describe_work(results, work)});
  return notices;
}

}  // namespace arcprof::formats
