#include "tools/formats/common/notices.h"

#include <algorithm>

namespace arcprof::formats {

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
  return notices;
}

}  // namespace arcprof::formats
