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

struct DividedSite {
  std::size_t call = 0;
  double elapsed_ns = 0;
  double each_ns = 0;
  double blocked_ns = 0;
};

// A profile that does not tell the two kinds of waiting apart has no preempted time.
double blocked_in(const CallTree& tree, NodeId node) {
  return tree.total.at(node, kWaiting) - tree.total.at(node, profile::kPreempted);
}

void place_blocked_time(std::vector<DividedSite>& sites, double blocked_ns) {
  const auto fits = [whole = blocked_ns](const DividedSite& site) {
    return site.elapsed_ns >= kLeastOfBlocked * whole && site.elapsed_ns <= kMostOfBlocked * whole;
  };
  std::ranges::sort(sites, std::greater{}, &DividedSite::each_ns);
  auto first = sites.begin();
  if (std::ranges::count_if(sites, fits) == 1) {
    const auto only = std::ranges::find_if(sites, fits);
    std::rotate(first, only, only + 1);
    first->blocked_ns = std::min(blocked_ns, first->elapsed_ns);
    blocked_ns -= (first++)->blocked_ns;
  }
  while (first != sites.end()) {
    double alike_ns = 0;
    auto end = first;
    for (; end != sites.end() && kAlikeCalls * end->each_ns >= first->each_ns; ++end)
      alike_ns += end->elapsed_ns;
    const double taken_ns = std::min(blocked_ns, alike_ns);
    blocked_ns -= taken_ns;
    for (; first != end; ++first) first->blocked_ns = taken_ns * first->elapsed_ns / alike_ns;
  }
}

}  // namespace

std::vector<SiteShare> site_shares(const CallTree& tree) {
  std::vector<SiteShare> shares;
  std::map<NodeId, std::vector<DividedSite>> divided;
  for (const double share : call_shares(tree)) {
    const Call& call = tree.calls[shares.size()];
    if (share > 0 && share < 1 && blocked_in(tree, call.callee) > 0) {
      const double ns = share * tree.total.at(call.callee, kElapsed);
      const auto calls = std::max<std::uint64_t>(call.count.value_or(call.library_calls), 1);
      divided[call.callee].push_back({shares.size(), ns, ns / static_cast<double>(calls)});
    }
    shares.push_back({share, share, share});
  }
  for (auto& [node, sites] : divided) {
    const double blocked_ns = blocked_in(tree, node);
    const double rest_ns = tree.total.at(node, kElapsed) - blocked_ns;
    place_blocked_time(sites, blocked_ns);
    for (const DividedSite& site : sites) {
      SiteShare& share = shares[site.call];
      share.blocked = site.blocked_ns / blocked_ns;
      if (rest_ns >= 1) share.rest = std::max(0.0, site.elapsed_ns - site.blocked_ns) / rest_ns;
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
