// The calling contexts of all threads, from the top down.
#include <fmt/core.h>

#include <algorithm>
#include <queue>

#include "tools/analysis/views/stack_tree.h"
#include "tools/formats/common/text.h"
#include "tools/formats/report/report_rows.h"
#include "tools/formats/report/report_sections.h"
#include "tools/support/table.h"

namespace arcprof::formats {
namespace {

using analysis::Stack;

// Without --top.
constexpr std::size_t kContextsOnTerminal = 100;
constexpr std::size_t kContextsInFile = 10'000;
constexpr std::size_t kDeepestIndentInFile = 200;

// The heaviest contexts that hang together from the root. A long wait weighs too.
std::vector<bool> choose(const std::vector<Stack>& stacks, std::size_t limit) {
  const double running_ns = stacks[0].total_running_ns;
  const double elapsed_ns = running_ns + stacks[0].total_wait_ns;
  std::vector<bool> chosen(stacks.size());
  std::priority_queue<std::pair<double, Id>> offers;
  offers.emplace(0, 0);
  for (std::size_t count = 0; count <= limit && !offers.empty(); ++count) {
    const Stack& stack = stacks[offers.top().second];
    chosen[offers.top().second] = true;
    offers.pop();
    for (Id id = stack.first_child; id < stack.first_child + stack.children; ++id) {
      offers.emplace(std::max(percent(stacks[id].total_running_ns, running_ns),
                              percent(stacks[id].total_wait_ns, elapsed_ns)),
                     id);
    }
  }
  return chosen;
}

std::optional<std::uint64_t> calls_of(const Stack& stack) {
  return stack.counted ? std::optional(stack.calls) : std::nullopt;
}

struct TreeLine {
  Id stack;
  std::size_t depth;
  bool rest;  // it sums those of the stack's children that are not shown
};

class TreeWriter {
 public:
  TreeWriter(const Results& results, const Names& names, const ReportOptions& options)
      : names_(names),
        terminal_(options.terminal),
        key_(options.sort == SortKey::kUsual ? SortKey::kTotal : options.sort),
        stacks_(analysis::merge_stacks(results.tree, results.graph)),
        seconds_(results.graph.running_ns),
        table_({{"%", "time"},
                {"running", "total"},
                {"running", "self", Table::Align::kRight, key_ == SortKey::kSelf ? 0 : 1},
                {"waiting", "total", Table::Align::kRight, key_ == SortKey::kWait ? 0 : 2},
                {"", "calls"},
                {"", "name", Table::Align::kLeft}}) {
    const std::size_t usual = terminal_.present() ? kContextsOnTerminal : kContextsInFile;
    chosen_ = choose(stacks_, options.top == ReportOptions::kUnlimited ? usual : options.top);
  }

  std::string write() {
    const std::vector<TreeLine> lines = lay_out();
    const std::size_t depth = std::ranges::max(lines, {}, &TreeLine::depth).depth;
    deepest_indent_ = terminal_.present() ? terminal_.width / 5 : kDeepestIndentInFile;
    step_ = terminal_.present() && 2 * depth > deepest_indent_ ? 1 : 2;
    for (const TreeLine& line : lines) line.rest ? add_rest(line) : add_context(line);

    std::string text = marks_.title("Call tree, in seconds:", terminal_) + table_.text(terminal_);
    if (recursive_) {
      text += terminal_.paragraph("(* recursive: one line may hold the calls at every depth)");
    }
    if (const auto left = std::count(chosen_.begin(), chosen_.end(), false); left > 0) {
      text +=
          terminal_.paragraph(fmt::format("({} not shown; --top N shows more, --focus RE chooses)",
                                          count_of(left, "lighter context", "lighter contexts")));
    }
    return text;
  }

 private:
  [[nodiscard]] std::vector<TreeLine> lay_out() const {
    std::vector<TreeLine> lines;
    std::vector<TreeLine> pending;
    const auto push_children = [&](const Stack& stack, Id parent, std::size_t depth) {
      std::vector<RowFigures> rows;
      for (Id id = stack.first_child; id < stack.first_child + stack.children; ++id) {
        const Stack& child = stacks_[id];
        if (!chosen_[id]) continue;
        rows.push_back({id, child.running_ns, child.total_running_ns, child.total_wait_ns,
                        calls_of(child), names_[child.vertex].qualified});
      }
      if (rows.size() < stack.children) pending.push_back({parent, depth, true});
      const std::vector<Id> ids = rank(std::move(rows), key_);
      for (auto id = ids.rbegin(); id != ids.rend(); ++id) pending.push_back({*id, depth, false});
    };
    push_children(stacks_[0], 0, 0);
    while (!pending.empty()) {
      const TreeLine line = lines.emplace_back(pending.back());
      pending.pop_back();
      if (!line.rest) push_children(stacks_[line.stack], line.stack, line.depth + 1);
    }
    return lines;
  }

  // Where there is no more room, the depth is given as a number.
  [[nodiscard]] std::string indent(std::size_t depth) const {
    if (depth * step_ <= deepest_indent_) return fmt::format("{:{}}", "", depth * step_);
    return fmt::format("{:{}}[{}] ", "", deepest_indent_, depth);
  }

  // A terminal has little room, so there only a change of object is named.
  [[nodiscard]] std::string name(const Stack& stack) const {
    const analysis::FunctionName& own = names_[stack.vertex];
    const Id caller = stacks_[stack.parent].vertex;
    if (!terminal_.present() || caller == kNone || own.object.empty()) return own.qualified;
    return own.object == names_[caller].object ? own.name : own.name + "@" + own.object;
  }

  void add_context(const TreeLine& line) {
    const Stack& stack = stacks_[line.stack];
    const double whole_ns = stacks_[0].total_running_ns;
    recursive_ = recursive_ || stack.recursive;
    table_.add(
        {fmt::format("{:.2f}", percent(stack.total_running_ns, whole_ns)),
         marks_.time(stack.total_estimated, stack.below_resolution) +
             seconds_(stack.total_running_ns),
         marks_.time(stack.self_estimated, stack.below_resolution) + seconds_(stack.running_ns),
         waiting(stack.total_wait_ns), marks_.calls(calls_of(stack)),
         indent(line.depth) + name(stack) + (stack.recursive ? " *" : "")},
        heat(percent(stack.running_ns, whole_ns)));
  }

  void add_rest(const TreeLine& line) {
    const Stack& parent = stacks_[line.stack];
    Stack rest;
    for (Id id = parent.first_child; id < parent.first_child + parent.children; ++id) {
      if (chosen_[id]) continue;
      ++rest.children;
      rest.total_running_ns += stacks_[id].total_running_ns;
      rest.total_wait_ns += stacks_[id].total_wait_ns;
      rest.total_estimated = rest.total_estimated || stacks_[id].total_estimated;
    }
    table_.add({fmt::format("{:.2f}", percent(rest.total_running_ns, stacks_[0].total_running_ns)),
                marks_.time(rest.total_estimated, false) + seconds_(rest.total_running_ns), "",
                waiting(rest.total_wait_ns), "",
                fmt::format("{}({} more)", indent(line.depth), rest.children)},
               Style::kFaint);
  }

  const Names& names_;
  const Terminal& terminal_;
  SortKey key_;
  std::vector<Stack> stacks_;
  std::vector<bool> chosen_;
  Seconds seconds_;
  Table table_;
  Marks marks_;
  std::size_t deepest_indent_ = 0;
  std::size_t step_ = 2;
  bool recursive_ = false;
};

}  // namespace

std::string tree_report(const Results& results, const Names& names, const ReportOptions& options) {
  return TreeWriter(results, names, options).write();
}

}  // namespace arcprof::formats
