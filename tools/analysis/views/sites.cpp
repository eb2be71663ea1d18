#include "tools/analysis/views/sites.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <optional>
#include <set>

#include "names/names.h"
#include "tools/analysis/views/names.h"

namespace arcprof::analysis {
namespace {

constexpr std::size_t kMostAlternatives = 3;

bool is_users_frame(const profile::SourceFrame& frame) {
  return !frame.file.empty() && frame.file.find("/include/c++/") == std::string::npos;
}

class SiteFinder {
 public:
  SiteFinder(const profile::Profile& profile, const CallTree& tree)
      : profile_(profile), tree_(tree), is_standard_(profile.functions.size()) {
    for (const Call& call : tree.calls) {
      if (call.site != kNone && call.caller == tree.nodes[call.callee].parent &&
          is_standard(call.callee)) {
        call_sites_[call.callee].insert(call.site);
      }
    }
    // Parents come first.
    for (const NodeId id : tree.nodes.ids()) {
      const NodeId parent = tree.nodes[id].parent;
      NodeId entry = kNone;
      if (parent != kNone && is_standard(id))
        entry = !is_standard(parent) || is_called_by_user(id) ? id : entries_[parent];
      entries_.push_back(entry);
    }
  }

  // The function and the text of the line.
  std::pair<FunctionId, std::string> site_of(const Line& line) {
    const NodeId entry = entries_[line.node];
    if (entry == kNone || is_users(line.location))
      return {tree_.nodes[line.node].function, line_text(profile_, line.location)};
    std::set<std::string> lines;
    for (const LocationId site : call_sites_[entry]) lines.insert(line_text(profile_, site));
    lines.erase("");
    std::vector<std::string> shown(lines.begin(), lines.end());
    if (shown.size() > kMostAlternatives) {
      shown.resize(kMostAlternatives - 1);
      shown.emplace_back(fmt::format("{} others", lines.size() - shown.size()));
    }
    return {tree_.nodes[tree_.nodes[entry].parent].function,
            fmt::format("{}", fmt::join(shown, " or "))};
  }

 private:
  bool is_standard(NodeId node) {
    const FunctionId function = tree_.nodes[node].function;
    std::optional<bool>& known = is_standard_[function];
    if (!known) known = is_standard_function(profile_.functions[function].symbol);
    return *known;
  }

  // The user's code may have been inlined into a template, as a lambda is into std::function's.
  [[nodiscard]] bool is_users(LocationId location) const {
    return location != kNone && std::ranges::any_of(profile_.locations[location], is_users_frame);
  }

  bool is_called_by_user(NodeId node) {
    return std::ranges::any_of(call_sites_[node], [&](LocationId site) { return is_users(site); });
  }

  const profile::Profile& profile_;
  const CallTree& tree_;
  List<FunctionId, std::optional<bool>> is_standard_;
  std::map<NodeId, std::set<LocationId>> call_sites_;  // of the library's nodes
  // For such a node: itself or the nearest ancestor that the user's code has called.
  List<NodeId, NodeId> entries_;
};

}  // namespace

bool is_standard_function(const std::string& symbol) {
  if (!symbol.starts_with("_Z")) return false;
  const std::string name = names::bare_name(symbol);
  return name.starts_with("std::") || name.starts_with("__gnu_cxx::");
}

std::string line_text(const profile::Profile& profile, LocationId location) {
  if (location == kNone) return "";
  const auto text = [](const profile::SourceFrame& frame) {
    return frame.file.empty() ? ""
           : frame.line == 0  ? base_name(frame.file)
                              : fmt::format("{}:{}", base_name(frame.file), frame.line);
  };
  const profile::Location& frames = profile.locations[location];
  const auto inner = std::ranges::find_if(frames, is_users_frame);
  if (inner == frames.end()) return text(frames.back());
  const auto outer = std::find_if(frames.rbegin(), frames.rend(), is_users_frame);
  return text(*outer) == text(*inner) ? text(*outer) : text(*outer) + " > " + text(*inner);
}

std::vector<Site> sum_by_site(const profile::Profile& profile, const CallTree& tree) {
  std::set<LineId> lines;
  for (const MetricId metric : profile.metrics.ids(profile::kStandardMetrics))
    tree.line_values.column(metric).for_each([&](LineId id, double) { lines.insert(id); });
  if (lines.empty()) return {};
  SiteFinder finder(profile, tree);
  std::map<std::pair<FunctionId, std::string>, std::size_t> places;
  std::vector<Site> sites;
  for (const LineId id : lines) {
    const auto [place, fresh] = places.try_emplace(finder.site_of(tree.lines[id]), sites.size());
    if (fresh) sites.push_back({place->first.first, place->first.second});
    Site& site = sites[place->second];
    tree.line_values.add_row_to(site.values, id);
    site.estimated |= tree.nodes[tree.lines[id].node].self_estimated;
  }
  return sites;
}

}  // namespace arcprof::analysis
