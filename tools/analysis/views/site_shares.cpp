#include "tools/analysis/views/site_shares.h"

#include <algorithm>
#include <functional>
#include <map>

namespace arcprof::analysis {
namespace {

// A site that only blocks takes a little longer than it is blocked, since its thread has to wake.
constexpr double kLeastOfBlocked = 0.98;
constexpr double kMostOfBlocked = 1.2;
// Sites whose calls are within this factor of the longest are alike, and share the blocked time.
constexpr double kAlikeCalls = 2;

// Some of the Calls into one node. One line may have several, as in a loop that was unrolled.
struct SiteGroup {
  std::vector<std::size_t> members;
  double elapsed_ns = 0;
  double calls = 0;

  [[nodiscard]] double each_ns() const { return elapsed_ns / calls; }
  void add(const SiteGroup& other) {
    members.insert(members.end(), other.members.begin(), other.members.end());
    elapsed_ns += other.elapsed_ns;
    calls += other.calls;
  }
};

// A profile that does not tell the two kinds of waiting apart has no preempted time.
double blocked_in(const CallTree& tree, NodeId node) {
  return tree.total.at(node, kWaiting) - tree.total.at(node, profile::kPreempted);
}

// If just one group took about as long as was blocked, this moves it to the front.
bool lead_with_fitting(std::vector<SiteGroup>& groups, double blocked_ns) {
  const auto fits = [&](const SiteGroup& group) {
    return group.elapsed_ns >= kLeastOfBlocked * blocked_ns &&
           group.elapsed_ns <= kMostOfBlocked * blocked_ns;
  };
  if (std::ranges::count_if(groups, fits) != 1) return false;
  const auto only = std::ranges::find_if(groups, fits);
  std::rotate(groups.begin(), only, only + 1);
  return true;
}

// In the order in which they are to take the blocked time.
std::vector<SiteGroup> rank_by_blocking(std::vector<SiteGroup> lines, double blocked_ns) {
  std::ranges::sort(lines, std::greater{}, &SiteGroup::each_ns);
  if (lead_with_fitting(lines, blocked_ns)) return lines;
  std::vector<SiteGroup> alike;
  double longest_ns = 0;
  for (const SiteGroup& line : lines) {
    if (alike.empty() || kAlikeCalls * line.each_ns() < longest_ns) {
      alike.emplace_back();
      longest_ns = line.each_ns();
    }
    alike.back().add(line);
  }
  lead_with_fitting(alike, blocked_ns);
  return alike;
}

}  // namespace

std::vector<SiteShare> site_shares(const CallTree& tree) {
  std::vector<SiteShare> shares;
  std::map<NodeId, std::map<LocationId, SiteGroup>> divided;
  for (const double share : call_shares(tree)) {
    const Call& call = tree.calls[shares.size()];
    if (share > 0 && share < 1 && blocked_in(tree, call.callee) > 0) {
      const auto calls = std::max<std::uint64_t>(call.count.value_or(call.library_calls), 1);
      divided[call.callee][call.site].add({{shares.size()},
                                           share * tree.total.at(call.callee, kElapsed),
                                           static_cast<double>(calls)});
    }
    shares.push_back({share, share, share});
  }
  for (auto& [node, by_line] : divided) {
    const double elapsed_ns = tree.total.at(node, kElapsed);
    const double blocked_ns = blocked_in(tree, node);
    std::vector<SiteGroup> lines;
    for (auto& [location, line] : by_line) lines.push_back(std::move(line));
    double left_ns = blocked_ns;
    for (const SiteGroup& group : rank_by_blocking(std::move(lines), blocked_ns)) {
      const double taken_ns = std::min(left_ns, group.elapsed_ns);
      left_ns -= taken_ns;
      for (const std::size_t call : group.members) {
        SiteShare& share = shares[call];
        const double part = share.elapsed * elapsed_ns / group.elapsed_ns;
        share.blocked = part * taken_ns / blocked_ns;
        if (elapsed_ns - blocked_ns >= 1)
          share.rest = part * (group.elapsed_ns - taken_ns) / (elapsed_ns - blocked_ns);
      }
    }
  }
  return shares;
}

Values site_totals(const CallTree& tree, NodeId callee, const SiteShare& share) {
  Values values;
  tree.total.add_row_to(values, callee, share.rest);
  const double more = share.blocked - share.rest;
  values.add(kWaiting, more * blocked_in(tree, callee));
  values.add(profile::kBlocked, more * tree.total.at(callee, profile::kBlocked));
  return values;
}

}  // namespace arcprof::analysis
