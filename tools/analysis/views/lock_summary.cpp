#include "tools/analysis/views/lock_summary.h"

#include <algorithm>
#include <tuple>

namespace arcprof::analysis {
namespace {

// It is lowest for those that come first.
auto lock_rank(const profile::LockFigures& figures) {
  return std::tuple(-figures.blame_ns, -figures.waited_ns, -figures.held_ns, -figures.acquisitions);
}

}  // namespace

std::vector<LockSummary> summarize_locks(const profile::Profile& profile) {
  profile::Locks all;
  for (const profile::Process& process : profile.processes) {
    for (const auto& [name, lock] : process.locks) {
      profile::Lock& sum = all[name];
      sum.instances += lock.instances;
      for (const auto& [user, figures] : lock.users) sum.users[user].add(figures);
    }
  }
  std::vector<LockSummary> summaries;
  for (const auto& [name, lock] : all) {
    LockSummary summary{name, lock.instances, {}, {lock.users.begin(), lock.users.end()}};
    for (const auto& [user, figures] : lock.users) summary.figures.add(figures);
    std::ranges::sort(summary.users, {}, [](const auto& user) {
      return std::pair(lock_rank(user.second), std::tie(user.first));
    });
    summaries.push_back(std::move(summary));
  }
  std::ranges::sort(summaries, {}, [](const LockSummary& lock) {
    return std::pair(lock_rank(lock.figures), std::tie(lock.name));
  });
  return summaries;
}

const char* word_for(profile::LockKind kind) {
  return kind == profile::LockKind::kMutex       ? "mutex"
         : kind == profile::LockKind::kReadWrite ? "rwlock"
                                                 : "condition";
}

}  // namespace arcprof::analysis
