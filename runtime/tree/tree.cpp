#include "runtime/tree/tree.h"

#include <algorithm>

#include "runtime/base/intern_table.h"
#include "runtime/base/settings.h"
#include "runtime/tree/callbacks.h"

namespace arcprof::runtime {
namespace {

constexpr int kMostSites = 16;  // for one caller and callee: each timed call searches them

// A context costs some microseconds to make and to prove short. Real programs have a few dozen for
// each function. Beyond that their number tends to be exponential, and each is seldom met again.
constexpr std::uint64_t kFreeContexts = 1024;
constexpr std::uint64_t kContextsPerFunction = 32;
constexpr std::uint64_t kTimesMoreWithoutRecursion = 64;

std::uint64_t functions_seen = 0;

// A budget above the default raises it in proportion.
std::uint64_t contexts_allowed() {
  if (settings.mode == format::Mode::kExact) return ~std::uint32_t{0};
  const std::uint64_t usual_budget = Settings().max_memory;
  return (kFreeContexts + kContextsPerFunction * functions_seen) *
         std::max(settings.max_memory, usual_budget) / usual_budget;
}

// The rest of the budget is for the edges that lead out of the tree.
bool is_over_budget() { return budget_used() > settings.max_memory / 3 * 2; }

Node* make_node(const GlobalLock& guard, Thread& thread, Ref parent, Ref function,
                std::uint16_t flags) {
  auto* node = allocate<Node>(guard);
  if (node == nullptr) return nullptr;
  thread.contexts += 1;
  node->thread = thread.self;
  node->parent = parent;
  node->function = function;
  node->record.flags = flags;
  return node;
}

bool is_on_path(const Node& node, Ref function) {
  for (const Node* next = &node; next->parent != 0; next = &at<Node>(next->parent)) {
    if (next->function == function) return true;
  }
  return false;
}

Node& group_of(Node& node) {
  Node* next = &node;
  while ((next->record.flags & (Node::kRecursive | Node::kSystemSite)) != 0)
    next = &at<Node>(next->parent);
  return *next;
}

// The key's item is the function.
Node* shared_node(const GlobalLock& guard, Thread& thread, const InternKey& key, const Node& caller,
                  std::uint16_t flag) {
  const auto function = static_cast<Ref>(key.item);
  if (const Ref known = find_interned(guard, key)) return &at<Node>(known);
  if (flag == Node::kRecursive && is_over_budget()) return nullptr;
  Node* node = make_node(guard, thread, ref_of(&caller), function, flag);
  return node != nullptr && intern(guard, key, ref_of(node)) ? node : nullptr;
}

// The outermost frame whose function has called itself, by any way; or null.
const Node* outermost_recursive(const GlobalLock& guard, const Node& node) {
  const Node* found = nullptr;
  for (const Node* next = &node; next->parent != 0; next = &at<Node>(next->parent)) {
    if (find_interned(guard, {InternKind::kRecursive, next->function, 0}) != 0) found = next;
  }
  return found;
}

// The node under which the caller's new callees are to be shared, or null if they get their own.
const Node* merging_scope(const GlobalLock& guard, const Thread& thread, const Node& caller) {
  const bool merged = (caller.record.flags & Node::kMerged) != 0;
  if (!merged && thread.contexts <= contexts_allowed()) return nullptr;
  const Node* root = &at<Node>(thread.root);
  if (thread.contexts > kTimesMoreWithoutRecursion * contexts_allowed()) return root;
  const Node* recursion = outermost_recursive(guard, caller);
  return recursion == nullptr && merged ? root : recursion;
}

Node* make_system_site(const GlobalLock& guard, Thread& thread, Node& caller, abi::Wait wait) {
  const unsigned flags = Node::kSystemSite | static_cast<unsigned>(wait) << Node::kWaitShift;
  return make_node(guard, thread, ref_of(&caller), 0, static_cast<std::uint16_t>(flags));
}

Node* choose_callee(const GlobalLock& guard, Thread& thread, Node& caller, Ref function) {
  functions_seen = std::max<std::uint64_t>(functions_seen, at<format::Function>(function).number);
  Node& group = group_of(caller);
  const std::uint16_t shared = group.record.flags & (Node::kOverflow | Node::kMerged);
  if (shared == 0 && group.function == function) return &group;
  const Node* scope =
      shared == Node::kOverflow || is_over_budget() ? nullptr : merging_scope(guard, thread, group);
  if (scope != nullptr) {
    const InternKey key{InternKind::kMerged, ref_of(scope), function};
    return shared_node(guard, thread, key, caller, Node::kOverflow | Node::kMerged);
  }
  if (shared == 0 && is_on_path(group, function)) {
    const InternKey mark{InternKind::kRecursive, function, 0};
    if (find_interned(guard, mark) == 0) intern(guard, mark, 1);
    const InternKey key{InternKind::kFolded, ref_of(&group), function};
    if (Node* node = shared_node(guard, thread, key, caller, Node::kRecursive)) return node;
  } else if (shared == 0 && !is_over_budget()) {
    return make_node(guard, thread, ref_of(&caller), function, 0);
  }
  const InternKey key{InternKind::kFolded, thread.self, function};
  return shared_node(guard, thread, key, caller, Node::kOverflow);
}

Edge* make_edge(const GlobalLock& guard, const Node& caller, Ref callee,
                std::uint64_t return_address) {
  auto* edge = allocate<Edge>(guard);
  if (edge == nullptr) return nullptr;
  edge->caller = ref_of(&caller);
  edge->callee = callee;
  edge->site_key = static_cast<std::uint32_t>(return_address);
  const CodeRange code = code_of(caller.function);
  if (code.holds_return(return_address)) {
    edge->return_address = static_cast<std::uint32_t>(return_address - code.start);
  }
  return edge;
}

void add_site(const GlobalLock& guard, const Node& caller, Ref first,
              std::uint64_t return_address) {
  auto* last = &at<Edge>(first);
  int count = 1;
  for (; last->next_site != 0; ++count) last = &at<Edge>(last->next_site);
  const Edge* edge =
      make_edge(guard, caller, last->callee, count + 1 < kMostSites ? return_address : kAnySite);
  if (edge == nullptr) return;
  publish(guard);
  last->next_site = ref_of(edge);
}

Node* already_own(const GlobalLock& guard, const Thread& thread, Node& node) {
  if (node.thread == thread.self) return &node;
  if (node.parent == 0) return &at<Node>(thread.root);
  const Ref known = find_interned(guard, {InternKind::kAdopted, thread.self, ref_of(&node)});
  return known != 0 ? &at<Node>(known) : nullptr;
}

}  // namespace

bool make_root(const GlobalLock& guard, Thread& thread) {
  const Node* root = make_node(guard, thread, 0, 0, 0);
  if (root == nullptr) return false;
  thread.root = ref_of(root);
  return true;
}

Ref connect(const GlobalLock& guard, Thread& thread, Node& caller, Ref function,
            std::uint64_t return_address, abi::Wait wait) {
  const std::uint32_t number =
      function != 0 ? at<format::Function>(function).number : system_site_number(wait);
  if (const Ref first = find_edge(caller, number)) {
    if (return_address != kAnySite && edge_for_site(first, return_address) == nullptr) {
      add_site(guard, caller, first, return_address);
      note_call_site(guard, thread, caller, at<Node>(at<Edge>(first).callee), return_address);
    }
    return first;
  }
  Node* callee = function != 0 ? choose_callee(guard, thread, caller, function)
                               : make_system_site(guard, thread, caller, wait);
  if (callee != nullptr && return_address != kAnySite)
    note_call_site(guard, thread, caller, *callee, return_address);
  const Edge* edge =
      callee != nullptr ? make_edge(guard, caller, ref_of(callee), return_address) : nullptr;
  return edge != nullptr && add_edge(guard, caller, number, ref_of(edge)) ? ref_of(edge) : 0;
}

Node* own_node(const GlobalLock& guard, Thread& thread, Handle handle) {
  if (handle == nowhere()) return nullptr;
  // Each round adopts the outermost frame that is still foreign: a hook has no stack to recurse on.
  for (;;) {
    Node* foreign = nullptr;
    Node* next = node_at(handle);
    Node* own = nullptr;
    for (; (own = already_own(guard, thread, *next)) == nullptr; next = &at<Node>(next->parent)) {
      foreign = next;
    }
    if (foreign == nullptr) return own;

    const Ref function = foreign->function != 0 ? import_function(guard, foreign->function) : 0;
    if (function == 0 && foreign->function != 0) return nullptr;
    const Ref edge = connect(guard, thread, *own, function, kAnySite, wait_of(*foreign));
    const InternKey key{InternKind::kAdopted, thread.self, ref_of(foreign)};
    if (edge == 0 || !intern(guard, key, at<Edge>(edge).callee)) return nullptr;
  }
}

}  // namespace arcprof::runtime
