// The call tree upside down: each function's self value, divided among the callers that led to it.
// In full it has as many lines as all contexts have callers, so only those that show are made.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <queue>

#include "tools/formats/common/text.h"
#include "tools/formats/report/report_rows.h"
#include "tools/formats/report/report_sections.h"
#include "tools/formats/report/tree_layout.h"
#include "tools/support/table.h"

namespace arcprof::formats {
namespace {

// Each level weighs less, or the way from the hottest function up to main would fill the screen.
constexpr double kWeightOfNextLevel = 0.6;

// The contexts of one function whose stacks end in the same callers.
struct Branch {
  VertexId vertex = kNone;  // the outermost of those callers
  std::size_t depth = 0;
  analysis::Sum sum{};
  bool recursive = false;
  bool shown = false;
  std::vector<std::pair<NodeId, NodeId>> members{};  // each context, and that caller's on its stack
  std::vector<Id> callers{};
};

class BottomUpWriter {
 public:
  BottomUpWriter(const Results& results, const ReportOptions& options)
      : results_(results),
        options_(options),
        names_(distinct_names(results, options.names)),
        measure_(results.chosen_or(kRunning)),
        tree_(analysis::merge_threads(results.tree, &merged_ids_)),
        recursive_(find_recursive(results.tree, merged_ids_)),
        table_({{"%", measure_.metric.is_time() ? "time" : "all"},
                {measure_.metric.name, "self"},
                {"", "calls"},
                {"", "name", kLeft}}) {}

  std::string write() {
    choose(contexts_to_show(options_));
    const Indenter indent(options_.terminal, greatest_depth_);
    // A branch stands for itself, or for those of its callers that are not shown.
    std::vector<std::pair<Id, bool>> pending;
    for (push_callers(0, pending); !pending.empty();) {
      const auto [id, is_rest] = pending.back();
      pending.pop_back();
      is_rest ? add_rest(branches_[id], indent) : add_branch(branches_[id], indent);
      if (!is_rest) push_callers(id, pending);
    }
    const Terminal& terminal = options_.terminal;
    const std::string rows = table_.text(terminal);
    if (rows.empty()) return "No function has any " + measure_.noun() + ".\n";
    return marks_.title(fmt::format("Bottom-up tree, in {}:", measure_.unit()), terminal,
                        {"callers stand below", "figures are the top function's"}) +
           rows + (any_recursive_ ? terminal.paragraph(kRecursionNote) : "");
  }

 private:
  [[nodiscard]] double value(const Branch& branch) const { return branch.sum.self[measure_.id]; }

  void choose(std::size_t limit) {
    std::priority_queue<std::pair<double, Id>> offers;
    branches_.emplace_back();
    offers.emplace(0, 0);
    for (std::size_t count = 0; count <= limit && !offers.empty(); ++count) {
      const Id id = offers.top().second;
      offers.pop();
      branches_[id].shown = true;
      greatest_depth_ = std::max(greatest_depth_, branches_[id].depth);
      find_callers(id);
      for (const Id caller : branches_[id].callers) {
        const Branch& branch = branches_[caller];
        if (value(branch) <= 0 ||
            (shows_only_content(options_) && is_negligible(measure_, branch.sum)))
          continue;
        const auto levels = static_cast<double>(branch.depth);
        offers.emplace(std::log(value(branch)) + (levels * std::log(kWeightOfNextLevel)), caller);
      }
    }
  }

  // The callers of branch 0 are the functions themselves.
  void find_callers(Id id) {
    std::map<FunctionId, Branch> by_function;
    const auto add = [&](NodeId context, NodeId caller) {
      if (caller == kNone) return;
      Branch& branch = by_function[tree_.nodes[caller].function];
      branch.members.emplace_back(context, caller);
      branch.sum.add(tree_.nodes[context]);
      tree_.self.add_row_to(branch.sum.self, context);
      branch.recursive |= recursive_[caller];
    };
    if (id == 0) {
      for (const NodeId context : tree_.nodes.ids()) add(context, context);
    }
    for (const auto& [context, caller] : std::exchange(branches_[id].members, {}))
      add(context, tree_.nodes[caller].parent);
    for (auto& [function, branch] : by_function) {
      branch.vertex = results_.graph.vertex_of[function];
      branch.depth = id == 0 ? 0 : branches_[id].depth + 1;
      branches_[id].callers.push_back(static_cast<Id>(branches_.size()));
      branches_.push_back(std::move(branch));
    }
  }

  void push_callers(Id id, std::vector<std::pair<Id, bool>>& pending) const {
    std::vector<RowFigures> rows;
    bool has_rest = false;
    for (const Id caller : branches_[id].callers) {
      const Branch& branch = branches_[caller];
      has_rest |= !branch.shown && value(branch) > 0;
      if (branch.shown)
        rows.emplace_back(caller, branch.sum, names_[branch.vertex], measure_.id, measure_.id);
    }
    // A lone line that says so would follow nearly every branch.
    if (has_rest && !rows.empty()) pending.emplace_back(id, true);
    const std::vector<Id> ids = rank(std::move(rows), options_.sort);
    for (auto next = ids.rbegin(); next != ids.rend(); ++next) pending.emplace_back(*next, false);
  }

  void add_branch(const Branch& branch, const Indenter& indent) {
    any_recursive_ |= branch.recursive;
    const double share = measure_.share(value(branch));
    table_.add({fmt::format("{:.2f}", share), marks_.self(measure_, branch.sum),
                measure_.id == kCalls ? "" : marks_.calls(branch.sum),
                indent(branch.depth) + names_[branch.vertex] + (branch.recursive ? " *" : "")},
               branch.depth == 0 ? heat(share) : Style::kPlain);
  }

  void add_rest(const Branch& branch, const Indenter& indent) {
    analysis::Sum rest;
    std::size_t count = 0;
    for (const Id id : branch.callers) {
      if (branches_[id].shown || value(branches_[id]) <= 0) continue;
      ++count;
      rest.add(branches_[id].sum);
      rest.self.add(branches_[id].sum.self);
    }
    if (shows_only_content(options_) && is_negligible(measure_, rest)) return;
    table_.add(
        {fmt::format("{:.2f}", measure_.share(rest.self[measure_.id])), marks_.self(measure_, rest),
         "", fmt::format("{}({} more)", indent(branches_[branch.callers[0]].depth), count)},
        Style::kFaint);
  }

  const Results& results_;
  const ReportOptions& options_;
  std::vector<std::string> names_;
  Measure measure_;
  List<NodeId, NodeId> merged_ids_;
  analysis::Tree tree_;
  List<NodeId, bool> recursive_;
  std::vector<Branch> branches_;
  std::size_t greatest_depth_ = 0;
  bool any_recursive_ = false;
  Table table_;
  Marks marks_;
};

}  // namespace

std::string bottom_up_report(const Results& results, const Names& /*names*/,
                             const ReportOptions& options) {
  return BottomUpWriter(results, options).write();
}

}  // namespace arcprof::formats
