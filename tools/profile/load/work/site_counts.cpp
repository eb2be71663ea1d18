#include "tools/profile/load/work/site_counts.h"

#include <algorithm>
#include <map>
#include <numeric>
#include <span>

#include "tools/profile/load/arc_reader.h"

namespace arcprof::profile {
namespace {

using CallsBySite = std::map<LocationId, std::uint64_t>;

// The edges from one context to another.
struct EdgePair {
  std::vector<Id> edges;
  std::uint64_t unplaced = 0;  // calls that no direct call explains
  CallsBySite sites;
};

// A timed edge has a site from its return address. The code generator may have merged two calls,
// and then that is not the source's. It changes only if it is known to be wrong.
void divide(EdgePair pair, Profile& profile) {
  std::vector<Id> misplaced;
  for (const Id id : pair.edges) {
    const Edge& edge = profile.edges[id];
    if (!edge.timed) continue;
    const auto site = pair.sites.find(edge.site);
    if (site != pair.sites.end() && site->second >= edge.calls) {
      site->second -= edge.calls;
    } else {
      misplaced.push_back(id);
    }
  }
  for (const Id id : misplaced) {
    const auto site = std::ranges::max_element(pair.sites, {}, &CallsBySite::value_type::second);
    if (site->second < profile.edges[id].calls) return;
    site->second -= profile.edges[id].calls;
    profile.edges[id].site = site->first;
  }
  for (const Id id : pair.edges) {
    if (profile.edges[id].timed) continue;
    for (auto& [site, calls] : pair.sites) {
      if (calls == 0) continue;
      Edge part = profile.edges[id];
      part.site = site;
      part.calls = std::min(calls, part.calls);
      calls -= part.calls;
      if (part.calls == profile.edges[id].calls) {
        profile.edges[id] = part;
        break;
      }
      profile.edges[id].calls -= part.calls;
      profile.edges.push_back(part);
    }
  }
}

void place_calls_of(std::span<const SiteCount> sites, std::span<const Id> edges, Profile& profile) {
  std::map<ContextId, EdgePair> pairs;
  for (const Id id : edges) {
    EdgePair& pair = pairs[profile.edges[id].callee];
    pair.edges.push_back(id);
    pair.unplaced += profile.edges[id].calls;
  }
  std::uint64_t unplaced = 0;
  for (auto& [callee, pair] : pairs) {
    const std::string& symbol = profile.functions[profile.contexts[callee].function].symbol;
    for (const SiteCount& site : sites) {
      if (site.callee != symbol && !is_alias(site.callee, symbol)) continue;
      pair.sites[site.site] += site.calls;
      pair.unplaced -= site.calls;
    }
    unplaced += pair.unplaced;
  }
  // With two indirect calls, nothing tells which callee each one had.
  CallsBySite indirect;
  for (const SiteCount& site : sites) {
    if (site.callee.empty()) indirect[site.site] += site.calls;
  }
  const bool is_explained = indirect.size() == 1 && indirect.begin()->second == unplaced;
  for (auto& [callee, pair] : pairs) {
    if (is_explained && pair.unplaced != 0 && pair.unplaced <= unplaced)
      pair.sites[indirect.begin()->first] += std::exchange(pair.unplaced, 0);
    if (pair.unplaced == 0 && !pair.sites.empty()) divide(std::move(pair), profile);
  }
}

}  // namespace

void place_calls(std::vector<SiteCount> sites, Profile& profile, const Mark& mark) {
  if (sites.empty()) return;
  std::ranges::sort(sites, {}, &SiteCount::context);
  std::vector<Id> edges(profile.edges.size() - mark.edges);
  std::iota(edges.begin(), edges.end(), mark.edges);
  std::erase_if(edges, [&](Id id) {
    const FunctionId callee = profile.contexts[profile.edges[id].callee].function;
    return callee == kNone || profile.functions[callee].region;
  });
  const auto caller_of = [&](Id id) { return profile.edges[id].caller; };
  std::ranges::sort(edges, {}, [&](Id id) { return std::pair(caller_of(id), id); });
  for (std::span rest = sites; !rest.empty();) {
    const ContextId caller = rest.front().context;
    const auto end = std::ranges::upper_bound(rest, caller, {}, &SiteCount::context);
    place_calls_of({rest.begin(), end}, std::ranges::equal_range(edges, caller, {}, caller_of),
                   profile);
    rest = {end, rest.end()};
  }
}

}  // namespace arcprof::profile
