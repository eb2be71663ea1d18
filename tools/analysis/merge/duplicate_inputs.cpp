#include "tools/analysis/merge/duplicate_inputs.h"

#include <fmt/core.h>

#include <algorithm>
#include <functional>

namespace arcprof::analysis {

profile::Warning counted_twice() {
  return {profile::Warning::Kind::kCountedTwice,
          "A process is in more than one of the files, so its calls are counted twice unless it "
          "was reset in between. Keep snapshots and merged files apart from the profiles that they "
          "came from."};
}

// Each snapshot is a source of its own. All other recorded files are one: whoever names two copies
// of a file means both.
void DuplicateInputs::add_recorded(const profile::Process& process) {
  add_merged(process, ~(process.ending == profile::Ending::kSnapshot ? seen_.size() + 1 : 0));
}

void DuplicateInputs::add_merged(const profile::Process& process, std::size_t file) {
  const std::string identity =
      fmt::format("{} {} {}", process.pid, process.start_unix_ns, process.host);
  seen_.emplace_back(std::hash<std::string>()(identity), file);
}

bool DuplicateInputs::any() {
  std::ranges::sort(seen_);
  return std::ranges::adjacent_find(seen_, [](const auto& a, const auto& b) {
           return a.first == b.first && a.second != b.second;
         }) != seen_.end();
}

}  // namespace arcprof::analysis
