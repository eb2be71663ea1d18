#include "tools/analysis/budget/findings.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "tools/analysis/views/find_function.h"
#include "tools/support/error.h"

namespace arcprof::analysis {
namespace {

using profile::Unit;

constexpr std::size_t kPathsShown = 3;

class RuleChecker {
 public:
  RuleChecker(const Rule& rule, const profile::Profile& profile, const CallTree& tree,
              const CallGraph& graph, const std::vector<FunctionName>& names)
      : rule_(rule),
        profile_(profile),
        tree_(tree),
        graph_(graph),
        names_(names),
        is_inside_(tree.nodes.size(), rule.subject.empty()),
        is_subject_(profile.functions.size()),
        is_inlined_(profile.locations.size()) {}

  Finding run() && {
    finding_.metric =
        profile::require_metric(profile_, rule_.metric.empty() ? "calls" : rule_.metric);
    if (profile::is_incomplete(profile_, finding_.metric))
      throw Error(
          fmt::format("some processes have not recorded {}. Name only the profiles of the others",
                      metric().name));
    check_unit();
    if (!rule_.subject.empty()) find_subject();
    if (finding_.metric == kCalls) {
      add_calls();
    } else {
      add_lines();
    }
    // Sums of doubles may be out in their last digits.
    const double most = rule_.most * finding_.subject_calls.value_or(1);
    finding_.is_broken = finding_.value > most * (1 + 1e-14);
    if (finding_.is_broken) {
      add_paths();
    } else {
      refuse_uncounted_library_calls();
      if (!rule_.subject.empty()) refuse_doubtful_pass();
    }
    return std::move(finding_);
  }

 private:
  [[nodiscard]] const profile::Metric& metric() const { return profile_.metrics[finding_.metric]; }

  void check_unit() const {
    if (rule_.unit ? *rule_.unit == metric().unit : !metric().is_time() || rule_.most == 0) return;
    throw Error(fmt::format("the amount of {} takes {}", metric().name,
                            metric().is_time()              ? "a unit of time, such as ms"
                            : metric().unit == Unit::kBytes ? "a unit of size, such as kB"
                                                            : "no unit"));
  }

  [[nodiscard]] std::vector<VertexId> require_functions(const std::string& name) const {
    std::vector<VertexId> found = find_functions(profile_, graph_, names_, name);
    if (!found.empty()) return found;
    throw Error(fmt::format(
        "no function in the profile matches '{}'. `arcprof report --flat` lists them. If it was "
        "inlined, mark it noinline",
        name));
  }

  // The subject may also have been inlined somewhere.
  bool is_in_inlined_subject(LocationId location) {
    if (location == kNone || rule_.subject.empty()) return false;
    std::optional<bool>& known = is_inlined_[location];
    if (!known) known = is_inlined_in(profile_.locations[location], rule_.subject);
    return *known;
  }

  void find_subject() {
    double calls = 0;
    for (const VertexId id : require_functions(rule_.subject)) {
      is_subject_[graph_.vertices[id].function] = true;
      calls += static_cast<double>(graph_.vertices[id].calls);
    }
    if (rule_.for_each) finding_.subject_calls = calls;
    if (rule_.for_each && calls == 0) {
      throw Error(fmt::format(
          "no call of '{}' was counted. Build it with the flag that `arcprof flags` prints",
          rule_.subject));
    }
    for (const Call& call : tree_.calls) {
      if (is_in_inlined_subject(call.site)) is_inside_[call.callee] = true;
    }
    for (const NodeId id : tree_.nodes.ids()) {
      const Node& node = tree_.nodes[id];
      if (is_subject_[node.function] || (node.parent != kNone && is_inside_[node.parent]))
        is_inside_[id] = true;
    }
  }

  void add(NodeId node, LocationId location, double value) {
    if (value <= 0) return;
    finding_.value += value;
    parts_.push_back({{node, location}, value});
  }

  void add_lines() {
    for (const LineId id : tree_.lines.ids()) {
      const Line& line = tree_.lines[id];
      const double value = tree_.line_values.at(id, finding_.metric);
      if (value <= 0 || !(is_inside_[line.node] || is_in_inlined_subject(line.location))) continue;
      add(line.node, line.location, value);
      finding_.estimated |= metric().sampled && tree_.nodes[line.node].self_estimated;
    }
  }

  void add_calls() {
    List<FunctionId, bool> is_wanted(profile_.functions.size(), rule_.callee.empty());
    if (!rule_.callee.empty()) {
      for (const VertexId id : require_functions(rule_.callee)) {
        is_wanted[graph_.vertices[id].function] = true;
        needs_library_calls_ |= !graph_.vertices[id].counted;
        if (graph_.vertices[id].counted || graph_.vertices[id].library_calls != 0) continue;
        throw Error(
            fmt::format("no call of '{}' was counted. Build it with the flag that `arcprof flags` "
                        "prints, or its callers with the setting count-calls",
                        rule_.callee));
      }
    }
    for (const Call& call : tree_.calls) {
      const bool is_below = rule_.subject.empty() || is_in_inlined_subject(call.site) ||
                            (call.caller != kNone && is_inside_[call.caller]);
      if (!is_below || !is_wanted[tree_.nodes[call.callee].function]) continue;
      const std::uint64_t library_calls = rule_.callee.empty() ? 0 : call.library_calls;
      add(call.callee, call.site, static_cast<double>(call.count.value_or(library_calls)));
    }
  }

  void refuse_uncounted_library_calls() const {
    if (!needs_library_calls_ && metric().name != profile::kLibraryCalls) return;
    if (std::ranges::none_of(profile_.processes, &profile::Process::lacks_library_calls)) return;
    throw Error(
        "some of the program's functions count no library calls. Build all of them with clang and "
        "this release of arcprof, and without sanitizers");
  }

  void refuse_doubtful_pass() const {
    for (const Call& call : tree_.calls) {
      if (call.caller == kNone || !is_inside_[call.caller] || is_inside_[call.callee]) continue;
      throw Error(fmt::format(
          "the profile does not keep apart all that runs below '{}'. Build without --light, "
          "and if it warns of merged paths, record with ARCPROF_MODE=exact",
          rule_.subject));
    }
    const auto is_only_sampled = [&](const Vertex& vertex) {
      return is_subject_[vertex.function] && !vertex.counted;
    };
    if (rule_.most == 0 && !metric().is_exact() && !metric().is_time() &&
        std::ranges::any_of(graph_.vertices, is_only_sampled)) {
      throw Error(fmt::format(
          "'{}' was only sampled, which cannot prove that it has none. Build it with the flag that "
          "`arcprof flags` prints",
          rule_.subject));
    }
  }

  void add_paths() {
    PathMerger::NodeMap ids;
    const Tree merged = merge_threads(tree_, &ids);
    std::map<Place, double> sums;
    for (const auto& [place, value] : parts_) sums[{ids[place.first], place.second}] += value;
    std::vector<std::pair<Place, double>> ranked(sums.begin(), sums.end());
    std::ranges::sort(ranked, {},
                      [](const auto& sum) { return std::pair(-sum.second, sum.first); });
    finding_.more_paths = ranked.size() - std::min(ranked.size(), kPathsShown);
    ranked.resize(ranked.size() - finding_.more_paths);
    for (const auto& [place, value] : ranked) {
      Finding::Path& path = finding_.paths.emplace_back(Finding::Path{{}, place.second, value});
      for (NodeId id = place.first; id != kNone; id = merged.nodes[id].parent)
        path.functions.push_back(merged.nodes[id].function);
      std::ranges::reverse(path.functions);
    }
  }

  using Place = std::pair<NodeId, LocationId>;

  const Rule& rule_;
  const profile::Profile& profile_;
  const CallTree& tree_;
  const CallGraph& graph_;
  const std::vector<FunctionName>& names_;
  List<NodeId, bool> is_inside_;  // the subject, or below it
  List<FunctionId, bool> is_subject_;
  List<LocationId, std::optional<bool>> is_inlined_;
  std::vector<std::pair<Place, double>> parts_;
  bool needs_library_calls_ = false;
  Finding finding_;
};

}  // namespace

Finding check_rule(const Rule& rule, const profile::Profile& profile, const CallTree& tree,
                   const CallGraph& graph, const std::vector<FunctionName>& names) {
  return RuleChecker(rule, profile, tree, graph, names).run();
}

void require_whole_profile(const profile::Profile& profile) {
  const auto is_damage = [](const profile::Warning& warning) {
    return warning.kind == profile::Warning::Kind::kDamagedFile ||
           warning.kind == profile::Warning::Kind::kRefusedFile;
  };
  const auto has_lost_calls = [](const profile::Process& process) {
    return process.lost_calls != 0 || process.out_of_space || process.lost_children;
  };
  if (std::ranges::any_of(profile.warnings, is_damage) ||
      std::ranges::any_of(profile.processes, has_lost_calls)) {
    throw Error("a part of the profile is lost, so it could pass wrongly. Record it again");
  }
}

}  // namespace arcprof::analysis
