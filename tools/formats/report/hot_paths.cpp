#include "tools/formats/report/hot_paths.h"

#include <algorithm>
#include <functional>
#include <utility>

#include "tools/formats/common/text.h"
#include "tools/profile/load/code_reader.h"
#include "tools/support/fit_names.h"
#include "tools/support/terminal.h"

namespace arcprof::formats {
namespace {

constexpr std::size_t kPathsListed = 3;
constexpr double kNotablePathPercent = 1;
constexpr std::string_view kPathStep = " > ";
constexpr std::string_view kCutPath = "... > ";

class PathFinder {
 public:
  PathFinder(const Results& results, analysis::NameLength length, std::size_t columns)
      : results_(results),
        measure_(results.chosen_or(kRunning)),
        tree_(analysis::merge_threads(results.tree)),
        names_(distinct_names(results, length)),
        columns_(columns),
        values_(tree_.nodes.size()),
        estimated_(tree_.nodes.size()) {
    for (std::string& name : names_) name = fit_name(class_and_function(name), columns * 2 / 3);
    gather_values();
  }

  // Takes the heaviest stack that is left, together with all that read the same.
  HotPath take_next() {
    const NodeId heaviest(std::ranges::max_element(values_) - values_.begin());
    HotPath path{name_of(heaviest)};
    std::size_t frames = 1;
    NodeId caller = tree_.nodes[heaviest].parent;
    for (; caller != kNone; caller = tree_.nodes[caller].parent, ++frames) {
      std::string longer = name_of(caller) + std::string(kPathStep) + path.text;
      const std::size_t cut = tree_.nodes[caller].parent != kNone ? kCutPath.size() : 0;
      if (columns_of(longer) + cut > columns_) break;
      path.text = std::move(longer);
    }
    if (caller != kNone) path.text.insert(0, kCutPath);
    for (const NodeId id : tree_.nodes.ids()) {
      if (values_[id] <= 0 || !reads_same(id, heaviest, frames)) continue;
      path.value += std::exchange(values_[id], 0);
      path.estimated |= estimated_[id] && measure_.metric.sampled;
    }
    return path;
  }

 private:
  void gather_values() {
    const profile::Profile& profile = results_.profile;
    List<profile::ObjectId, bool> is_system;
    for (const profile::Object& object : profile.objects)
      is_system.push_back(profile::is_system_library(object.path));
    const auto is_in_library = [&](NodeId id) {
      const profile::ObjectId object = profile.functions[tree_.nodes[id].function].object;
      return object != kNone && is_system[object];
    };
    for (const NodeId id : tree_.nodes.ids().reversed()) {
      const analysis::Node& node = tree_.nodes[id];
      const double own = tree_.self.at(id, measure_.id);
      values_[id] += own;
      if (own > 0 && node.self_estimated) estimated_[id] = true;
      if (node.parent == kNone || !is_in_library(id) || !is_in_library(node.parent)) continue;
      values_[node.parent] += std::exchange(values_[id], 0);
      if (estimated_[id]) estimated_[node.parent] = true;
    }
  }

  [[nodiscard]] const std::string& name_of(NodeId id) const {
    return names_[results_.graph.vertex_of[tree_.nodes[id].function]];
  }

  [[nodiscard]] bool reads_same(NodeId one, NodeId other, std::size_t frames) const {
    for (; frames > 0; --frames) {
      if (one == kNone || name_of(one) != name_of(other)) return false;
      one = tree_.nodes[one].parent;
      other = tree_.nodes[other].parent;
    }
    return (one == kNone) == (other == kNone);
  }

  const Results& results_;
  Measure measure_;
  analysis::Tree tree_;
  std::vector<std::string> names_;
  std::size_t columns_;
  List<NodeId, double> values_;  // of the stacks that no path has taken yet
  List<NodeId, bool> estimated_;
};

}  // namespace

std::vector<HotPath> find_hot_paths(const Results& results, analysis::NameLength length,
                                    std::size_t columns) {
  const Measure measure = results.chosen_or(kRunning);
  if (!measure.has_totals || results.tree.nodes.empty()) return {};
  PathFinder finder(results, length, columns);
  // A path of many light stacks may outweigh an earlier one, so more are tried than listed.
  std::vector<HotPath> paths;
  for (std::size_t tried = 0; tried < 4 * kPathsListed; ++tried) {
    HotPath path = finder.take_next();
    if (measure.share(path.value) >= kNotablePathPercent) paths.push_back(std::move(path));
  }
  std::ranges::sort(paths, std::greater{}, &HotPath::value);
  paths.resize(std::min(paths.size(), kPathsListed));
  return paths;
}

}  // namespace arcprof::formats
