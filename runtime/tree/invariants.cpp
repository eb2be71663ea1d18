#include "runtime/tree/invariants.h"

#include "runtime/base/diagnostics.h"

namespace arcprof::runtime {
namespace {

bool has_flag(const Node& node, std::uint16_t flag) { return (node.record.flags & flag) != 0; }

const char* check_place(const Node& node) {
  if (node.parent == 0)
    return at<Thread>(node.thread).root == ref_of(&node) ? nullptr : "a second root";
  if (node.parent >= ref_of(&node)) return "a node comes before its parent";
  if (at<Node>(node.parent).thread != node.thread) return "a parent is another thread's";
  if (is_system_site(node) != (node.function == 0)) return "only a system site has no function";
  if (is_system_site(node) || has_flag(node, Node::kOverflow)) return nullptr;
  bool is_on_path = false;
  for (Ref above = node.parent; above != 0; above = at<Node>(above).parent)
    is_on_path |= at<Node>(above).function == node.function;
  return is_on_path == has_flag(node, Node::kRecursive) ? nullptr : "recursion is marked wrongly";
}

// A system site or a recursive node belongs to the group of the nearest other node above it.
Ref group_of(Ref node) {
  while (has_flag(at<Node>(node), Node::kRecursive | Node::kSystemSite))
    node = at<Node>(node).parent;
  return node;
}

const char* check_edges(const Node& node, const ChildTable::Entry& entry) {
  if (find_edge(node, entry.function) != entry.edge) return "a child cannot be found";
  const auto& first = at<Edge>(entry.edge);
  for (Ref edge = entry.edge; edge != 0; edge = at<Edge>(edge).next_site) {
    if (at<Edge>(edge).caller != ref_of(&node) || at<Edge>(edge).callee != first.callee)
      return "an edge is listed with other ends than its own";
  }
  const auto& callee = at<Node>(first.callee);
  if (callee.thread != node.thread) return "an edge leaves its thread";
  const std::uint32_t number = callee.function != 0 ? at<format::Function>(callee.function).number
                                                    : system_site_number(wait_of(callee));
  if (number != entry.function) return "a child is listed under another function";
  const bool keeps_path = callee.parent == first.caller || has_flag(callee, Node::kOverflow) ||
                          group_of(first.callee) == group_of(first.caller);
  return keeps_path ? nullptr : "an edge leads to another path";
}

const char* check_slot(const Node& node, const Edge& edge) {
  const Slot& slot = slot_at(edge.slot);
  if (slot.target != ref_of(&edge)) return "a slot counts another edge";
  if (slot.next != handle_of(at<Node>(edge.callee))) return "a slot leads to an old row";
  if (node.row == 0) return nullptr;  // as for mcount code
  const auto column = static_cast<std::uint32_t>(slot.key - address_of(&at<Thread>(node.thread)));
  const bool is_in_row =
      address_of(&slot) == handle_of(node) + column && address_of(&slot) < slot_at(node.row).next;
  return is_in_row ? nullptr : "a slot is not where the hook looks";
}

}  // namespace

#ifdef ARCPROF_DEBUG
bool invariants_are_checked = true;
#else
bool invariants_are_checked = false;
#endif

const char* find_violation(const GlobalLock& /*guard*/, const Node& node) {
  if (const char* violation = check_place(node)) return violation;
  if (node_at(handle_of(node)) != &node) return "a row's head names another node";
  if (node.child_table == 0) return nullptr;
  auto& children = at<ChildTable>(node.child_table);
  if (children.used >= children.capacity) return "a child table has no empty entry";
  std::uint32_t entries = 0;
  for (const ChildTable::Entry& entry : children) {
    if (entry.function == 0) continue;
    ++entries;
    const auto& edge = at<Edge>(entry.edge);
    if (const char* violation = check_edges(node, entry)) return violation;
    if (const char* violation = edge.slot != 0 ? check_slot(node, edge) : nullptr) return violation;
  }
  return entries == children.used ? nullptr : "a child table has miscounted its entries";
}

void report_violation(const char* violation) {
  print_diagnostic({"a bug in the runtime's tree: ", violation, "."});
  __builtin_trap();
}

}  // namespace arcprof::runtime
