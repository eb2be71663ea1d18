// The calling contexts of all threads, from the top down.
#include <fmt/core.h>

#include <algorithm>
#include <queue>
#include <unordered_map>

#include "tools/formats/common/text.h"
#include "tools/formats/report/report_rows.h"
#include "tools/formats/report/report_sections.h"
#include "tools/formats/report/tree_layout.h"
#include "tools/support/table.h"

namespace arcprof::formats {
namespace {

struct TreeLine {
  NodeId node;
  std::size_t depth;
  bool rest;  // it sums those of the node's children that are not shown
};

class TreeWriter {
 public:
  TreeWriter(const Results& results, const Names& names, const ReportOptions& options)
      : results_(results),
        names_(names),
        terminal_(options.terminal),
        measure_(results.chosen_or(kRunning)),
        key_(options.sort == SortKey::kUsual ? SortKey::kTotal : options.sort),
        tree_(analysis::merge_threads(results.tree, &merged_ids_)),
        children_(tree_),
        recursive_(find_recursive(results.tree, merged_ids_)),
        table_({{"%", measure_.metric.is_time() ? "time" : "all"},
                {measure_.metric.name, "total"},
                {measure_.metric.name, "self", kRight, key_ == SortKey::kSelf ? 0 : 1},
                {"waiting", "total", kRight, key_ == SortKey::kWait ? 0 : 2},
                {"", "calls"},
                {"total", "error", kRight, 3},
                {"", "name", kLeft}}) {
    choose(contexts_to_show(options), shows_only_content(options) ? kNegligiblePercent : 0);
  }

  std::string write() {
    const std::vector<TreeLine> lines = lay_out();
    const Indenter indent(terminal_, std::ranges::max(lines, {}, &TreeLine::depth).depth);
    for (const TreeLine& line : lines)
      line.rest ? add_rest(line, indent) : add_context(line, indent);

    std::string text = marks_.title(fmt::format("Call tree, in {}:", measure_.unit()), terminal_) +
                       table_.text(terminal_);
    if (any_recursive_) text += terminal_.paragraph(kRecursionNote);
    if (const auto left = tree_.nodes.size() - shown_.size(); left > 0) {
      text +=
          terminal_.paragraph(fmt::format("({} not shown; --top N shows more, --focus RE chooses)",
                                          count_of(left, "lighter context", "lighter contexts")));
    }
    return text;
  }

 private:
  // As a percentage. Beside running time, a long wait weighs too.
  [[nodiscard]] double weight(const Values& total) const {
    const double wait_ns = results_.chosen == kNone ? total[kWaiting] : 0;
    return std::max(measure_.share(total[measure_.id]),
                    percent(wait_ns, results_.graph.whole[kElapsed]));
  }

  // The heaviest contexts that hang together from the root.
  void choose(std::size_t limit, double least_weight) {
    std::priority_queue<std::pair<double, NodeId>> offers;
    const auto offer_children = [&](NodeId parent) {
      for (NodeId id = children_.first(parent); id != kNone; id = children_.next[id])
        offers.emplace(weight(tree_.total[id]), id);
    };
    List<NodeId, bool> chosen(tree_.nodes.size());
    offer_children(kNone);
    for (std::size_t count = 0; count < limit && !offers.empty(); ++count) {
      const auto [heaviest, id] = offers.top();
      if (heaviest < least_weight) break;
      chosen[id] = true;
      offers.pop();
      offer_children(id);
    }
    const auto key = [&](NodeId id) { return chosen[id] ? id : analysis::kLeaveOut; };
    for (analysis::Sum& sum : analysis::sum_by(tree_, key, analysis::Totals::kOfNode))
      shown_[sum.first] = std::move(sum);
  }

  [[nodiscard]] const analysis::FunctionName& name_of(NodeId id) const {
    return names_[results_.graph.vertex_of[tree_.nodes[id].function]];
  }

  [[nodiscard]] std::vector<TreeLine> lay_out() const {
    std::vector<TreeLine> lines;
    std::vector<TreeLine> pending;
    const auto push_children = [&](NodeId parent, std::size_t depth) {
      std::vector<RowFigures> rows;
      bool has_rest = false;
      for (NodeId id = children_.first(parent); id != kNone; id = children_.next[id]) {
        const auto found = shown_.find(id);
        has_rest |= found == shown_.end();
        if (found == shown_.end()) continue;
        rows.emplace_back(id, found->second, name_of(id).qualified, measure_.id, measure_.id);
        rows.back().wait_ns = found->second.total[kWaiting];
      }
      if (has_rest) pending.push_back({parent, depth, true});
      const std::vector<Id> ids = rank(std::move(rows), key_);
      for (auto id = ids.rbegin(); id != ids.rend(); ++id)
        pending.push_back({NodeId(*id), depth, false});
    };
    push_children(kNone, 0);
    while (!pending.empty()) {
      const TreeLine line = lines.emplace_back(pending.back());
      pending.pop_back();
      if (!line.rest) push_children(line.node, line.depth + 1);
    }
    return lines;
  }

  // A terminal has little room, so there only a change of object is named.
  [[nodiscard]] std::string name(NodeId id) const {
    const analysis::FunctionName& own = name_of(id);
    const NodeId caller = tree_.nodes[id].parent;
    if (!terminal_.present() || caller == kNone || own.object.empty()) return own.qualified;
    return own.object == name_of(caller).object ? own.name : own.name + "@" + own.object;
  }

  void add_context(const TreeLine& line, const Indenter& indent) {
    const analysis::Sum& sum = shown_.at(line.node);
    any_recursive_ = any_recursive_ || recursive_[line.node];
    table_.add({fmt::format("{:.2f}", measure_.share(sum.total[measure_.id])),
                marks_.total(measure_, sum), marks_.self(measure_, sum), waits_of(sum),
                marks_.calls(sum), marks_.note(measure_.total_error(sum)),
                indent(line.depth) + name(line.node) + (recursive_[line.node] ? " *" : "")},
               heat(measure_.share(sum.self[measure_.id])));
  }

  void add_rest(const TreeLine& line, const Indenter& indent) {
    analysis::Sum rest;
    std::size_t count = 0;
    for (NodeId id = children_.first(line.node); id != kNone; id = children_.next[id]) {
      if (shown_.contains(id)) continue;
      ++count;
      tree_.total.add_row_to(rest.total, id);
      rest.total_estimated |= tree_.nodes[id].total_estimated;
    }
    if (terminal_.present() && weight(rest.total) < kNegligiblePercent) return;
    table_.add({fmt::format("{:.2f}", measure_.share(rest.total[measure_.id])),
                marks_.total(measure_, rest), "", waits_of(rest), "", "",
                fmt::format("{}({} more)", indent(line.depth), count)},
               Style::kFaint);
  }

  [[nodiscard]] std::string waits_of(const analysis::Sum& sum) const {
    return measure_.id == kWaiting ? "" : waiting(sum.total[kWaiting]);
  }

  const Results& results_;
  const Names& names_;
  const Terminal& terminal_;
  Measure measure_;
  SortKey key_;
  List<NodeId, NodeId> merged_ids_;
  analysis::Tree tree_;
  analysis::Children children_;
  std::unordered_map<NodeId, analysis::Sum> shown_;
  List<NodeId, bool> recursive_;
  Table table_;
  Marks marks_;
  bool any_recursive_ = false;
};

}  // namespace

std::string tree_report(const Results& results, const Names& names, const ReportOptions& options) {
  return TreeWriter(results, names, options).write();
}

}  // namespace arcprof::formats
