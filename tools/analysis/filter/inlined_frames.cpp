#include "tools/analysis/filter/inlined_frames.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <optional>
#include <set>
#include <tuple>
#include <utility>

#include "names/names.h"
#include "tools/analysis/views/line_counts.h"
#include "tools/profile/load/code_reader.h"

namespace arcprof::analysis {
namespace {

constexpr double kNotableUnplacedShare = 0.05;

class InlinedFrames {
 public:
  InlinedFrames(profile::Profile& profile, CallTree& tree)
      : profile_(profile), tree_(tree), entries_(tree.nodes.size()) {}

  void run() {
    find_entries();
    warn_of_unplaced_callees();
    const List<NodeId, Node> old_nodes = std::exchange(tree_.nodes, {});
    List<NodeId, NodeId> new_ids;
    for (const NodeId id : old_nodes.ids()) {
      Node node = old_nodes[id];
      if (node.parent != kNone)
        node.parent = descend(new_ids[node.parent], entries_[id].site, entries_[id].depth);
      new_ids.push_back(tree_.nodes.add(node));
    }
    for (Call& call : tree_.calls) {
      const bool is_from_parent = call.caller == old_nodes[call.callee].parent;
      if (is_from_parent) call.site = within(call.site, entries_[call.callee].depth);
      call.callee = new_ids[call.callee];
      call.caller =
          is_from_parent ? tree_.nodes[call.callee].parent : new_ids.translate(call.caller);
    }
    move_lines(new_ids);
    const auto is_in_program = [&](const profile::Function& function) {
      return function.inlined &&
             (function.object == kNone ||
              !profile::is_system_library(profile_.objects[function.object].path));
    };
    if (std::ranges::none_of(profile_.functions, is_in_program)) {
      profile_.warnings.emplace_back(
          "--inlined has found no inlined function of the program. It needs a build with -g, and "
          "samples.");
    }
    count_calls();
    for (const auto& [key, call] : added_) tree_.calls.push_back(call);
    tree_.merged_ranks.clear();
    derive(tree_);
  }

 private:
  // The inlined functions that all of a node's calls from its parent lie in.
  struct Entry {
    LocationId site = kNone;  // of one of those calls
    std::size_t depth = 0;
    bool is_called = false;
    bool is_divided = false;  // some of the calls lie deeper
  };

  [[nodiscard]] std::size_t depth_of(LocationId location) const {
    return location == kNone ? 0 : profile_.locations[location].size() - 1;
  }

  // Depth 0 is the real function.
  [[nodiscard]] const profile::SourceFrame& frame(LocationId location, std::size_t depth) const {
    return profile_.locations[location][depth_of(location) - depth];
  }

  void find_entries() {
    for (const Call& call : tree_.calls) {
      if (call.caller != tree_.nodes[call.callee].parent) continue;
      Entry& entry = entries_[call.callee];
      if (!entry.is_called) entry = {call.site, depth_of(call.site), true};
      std::size_t shared = 0;
      while (shared < std::min(entry.depth, depth_of(call.site)) &&
             frame(entry.site, shared + 1).function == frame(call.site, shared + 1).function) {
        ++shared;
      }
      entry.is_divided |= shared < std::max(entry.depth, depth_of(call.site));
      entry.depth = shared;
    }
  }

  void warn_of_unplaced_callees() {
    List<NodeId, bool> is_below(tree_.nodes.size());
    double whole = 0;
    double unplaced = 0;
    for (const NodeId id : tree_.nodes.ids()) {
      const NodeId parent = tree_.nodes[id].parent;
      is_below[id] = entries_[id].is_divided || (parent != kNone && is_below[parent]);
      whole += tree_.self.at(id, kRunning);
      if (is_below[id]) unplaced += tree_.self.at(id, kRunning);
    }
    if (unplaced <= kNotableUnplacedShare * whole) return;
    profile_.warnings.emplace_back(fmt::format(
        "The totals of some inlined functions are too low. {:.0f}% of the running time is in "
        "callees that several of them share, and those stand beside them.",
        100 * unplaced / whole));
  }

  void move_lines(const List<NodeId, NodeId>& new_ids) {
    List<LineId, bool> has_value(tree_.lines.size());
    const MetricId has_code = profile_.metrics.find(profile::kHasCode);
    if (has_code != kNone) tree_.line_values.clear(has_code);  // code that never ran gets no node
    tree_.line_values.for_each([&](LineId id, MetricId, double) { has_value[id] = true; });
    for (const LineId id : tree_.lines.ids()) {
      Line& line = tree_.lines[id];
      const NodeId host = new_ids[line.node];
      const std::size_t depth = has_value[id] ? depth_of(line.location) : 0;
      // Only samples say how a function's time is divided.
      if (depth > 0 && tree_.line_values.at(id, kRunning) > 0)
        tree_.nodes[host].self_estimated = true;
      line = {descend(host, line.location, depth), within(line.location, depth)};
    }
  }

  // A work build knows them. A function's count would be too low if one of its copies had none.
  void count_calls() {
    const LineCounts counts(profile_.metrics);
    if (!counts.are_known()) return;
    derive_lines(tree_);
    std::set<FunctionId> uncounted;
    for (auto& [key, call] : added_) {
      const Values lines = tree_.self[call.callee];
      if (counts.has_calls(lines)) call.count = counts.calls(lines);
      if (counts.has_calls(lines) && !call.count) uncounted.insert(key.second);
    }
    for (auto& [key, call] : added_) {
      if (uncounted.contains(key.second)) call.count.reset();
    }
  }

  // The node of the function that is inlined so deep at this place in `node`.
  NodeId descend(NodeId node, LocationId location, std::size_t depth) {
    for (std::size_t level = 1; level <= depth; ++level) {
      const FunctionId function = function_for(
          frame(location, level), profile_.functions[tree_.nodes[node].function].object);
      const LocationId site = only_frame(location, level - 1);
      const auto [place, fresh] = added_.try_emplace({node, function});
      Call& call = place->second;
      if (fresh) {
        call = {node, tree_.add_node(tree_.nodes[node].thread, node, function), site, std::nullopt};
        tree_.nodes[call.callee].self_estimated = tree_.nodes[call.callee].total_estimated = true;
      }
      if (call.site != site) call.site = kNone;
      node = call.callee;
    }
    return node;
  }

  FunctionId function_for(const profile::SourceFrame& inlined, ObjectId object) {
    FunctionId& id = functions_[{object, inlined.function, inlined.file}];
    if (id != kNone) return id;
    profile::Function function;
    function.symbol = inlined.function;
    function.name = names::full_name(inlined.function);
    function.object = object;
    function.file = inlined.file;
    function.inlined = true;
    return id = profile_.functions.add(std::move(function));
  }

  // The place as the function that is inlined so deep sees it.
  LocationId within(LocationId location, std::size_t depth) {
    return depth == 0 ? location : part_of(location, depth, depth_of(location));
  }

  LocationId only_frame(LocationId location, std::size_t depth) {
    return part_of(location, depth, depth);
  }

  LocationId part_of(LocationId location, std::size_t outermost, std::size_t innermost) {
    LocationId& part = parts_[{location, outermost, innermost}];
    if (part != kNone) return part;
    profile::Location frames;
    for (std::size_t depth = innermost + 1; depth-- > outermost;)
      frames.push_back(frame(location, depth));
    if (frames.size() > 1) return part = profile_.locations.add(std::move(frames));
    LocationId& line = lines_[{frames[0].file, frames[0].line}];
    if (line == kNone) line = profile_.locations.add(std::move(frames));
    return part = line;
  }

  profile::Profile& profile_;
  CallTree& tree_;
  List<NodeId, Entry> entries_;                          // by the old ids
  std::map<std::pair<NodeId, FunctionId>, Call> added_;  // the call of each new node, by its parent
  std::map<std::tuple<ObjectId, std::string, std::string>, FunctionId> functions_;
  std::map<std::tuple<LocationId, std::size_t, std::size_t>, LocationId> parts_;
  std::map<std::pair<std::string, std::uint32_t>, LocationId> lines_;
};

}  // namespace

void add_inlined_frames(profile::Profile& profile, CallTree& tree) {
  InlinedFrames(profile, tree).run();
}

}  // namespace arcprof::analysis
