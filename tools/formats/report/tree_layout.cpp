#include "tools/formats/report/tree_layout.h"

#include <fmt/core.h>

namespace arcprof::formats {
namespace {

// Without --top.
constexpr std::size_t kContextsOnTerminal = 100;
constexpr std::size_t kContextsInFile = 10'000;
constexpr std::size_t kDeepestIndentInFile = 200;

}  // namespace

std::size_t contexts_to_show(const ReportOptions& options) {
  if (options.top != ReportOptions::kUnlimited) return options.top;
  return options.terminal.present() ? kContextsOnTerminal : kContextsInFile;
}

List<NodeId, bool> find_recursive(const analysis::CallTree& tree,
                                  const List<NodeId, NodeId>& merged_ids) {
  List<NodeId, bool> recursive(tree.nodes.size());
  for (const analysis::Call& call : tree.calls) {
    const analysis::Node& callee = tree.nodes[call.callee];
    NodeId above = callee.parent;  // a callback's calls come from above the sampled frames
    while (above != call.caller && above != kNone && !tree.nodes[above].counted)
      above = tree.nodes[above].parent;
    if (!callee.outermost() || call.caller != above) recursive[merged_ids[call.callee]] = true;
  }
  return recursive;
}

Indenter::Indenter(const Terminal& terminal, std::size_t greatest_depth)
    : deepest_(terminal.present() ? terminal.width / 5 : kDeepestIndentInFile),
      step_(terminal.present() && 2 * greatest_depth > deepest_ ? 1 : 2) {}

std::string Indenter::operator()(std::size_t depth) const {
  if (depth * step_ <= deepest_) return fmt::format("{:{}}", "", depth * step_);
  return fmt::format("{:{}}[{}] ", "", deepest_, depth);
}

}  // namespace arcprof::formats
