#include "runtime/hooks/regions.h"

#include <algorithm>
#include <cerrno>

#include "runtime/base/text.h"
#include "runtime/hooks/hooks.h"
#include "runtime/hooks/region_names.h"
#include "runtime/threads/current_context.h"

namespace arcprof::runtime {

struct OpenRegions {
  static constexpr std::uint64_t kMost = 16384;
  struct Entry {
    std::uint64_t token;
    std::uint64_t stack;
    Ref node;
    Ref frame;  // the node of the function that began it
  };

  std::uint64_t count;
  Entry entries[kMost];  // oldest first
};

namespace {

using Entry = OpenRegions::Entry;

// How far below its function's frame a wrapper without hooks may have begun a region.
constexpr std::uint64_t kDeepestWrapper = 1024;

constexpr std::uint64_t kLongestSearch = 1024;
constexpr Ref kBeingWritten = ~Ref{0};

// The newest entry that `fits`, or null.
template <typename Fits>
Entry* search(OpenRegions* open, Fits fits) {
  const std::uint64_t count = open != nullptr ? open->count : 0;
  for (std::uint64_t place = count; place != 0 && count - place < kLongestSearch; --place) {
    if (fits(open->entries[place - 1])) return &open->entries[place - 1];
  }
  return nullptr;
}

// A signal handler may begin and end regions at any point of these two.
void add(OpenRegions& open, const Entry& entry) {
  if (open.count >= OpenRegions::kMost - 1) {
    const SignalsBlocked blocked;
    open.count /= 2;
    copy_bytes(open.entries, open.entries + OpenRegions::kMost - 1 - open.count,
               open.count * sizeof(Entry));
  }
  const std::uint64_t place = open.count;
  open.entries[place].node = open.entries[place].frame = kBeingWritten;
  cpu::add(open.count, 1);
  compiler_barrier();
  open.entries[place] = entry;
}

void remove(OpenRegions& open, Entry& entry) {
  entry.node = entry.frame = 0;
  compiler_barrier();
  std::uint64_t count = open.count;
  while (count != 0 && open.entries[count - 1].node == 0) --count;
  open.count = count;
}

std::uint64_t distance(std::uint64_t a, std::uint64_t b) { return a > b ? a - b : b - a; }

// Recursion and fibers give one node many entries. The stack pointer tells them apart.
Entry* find_entry(OpenRegions* open, Ref node, std::uint64_t stack) {
  Entry* best = nullptr;
  search(open, [&](Entry& entry) {
    if (entry.node != node) return false;
    if (best == nullptr || distance(entry.stack, stack) < distance(best->stack, stack))
      best = &entry;
    return entry.stack == stack;
  });
  return best;
}

Entry* find_begun(const Thread& thread, Ref frame, const Node& region) {
  return search(thread.regions, [&](const Entry& entry) {
    return entry.node == ref_of(&region) && entry.frame == frame;
  });
}

std::uint32_t number_of(const Node& region) { return at<format::Function>(region.function).number; }

// The node of the function that is running, which folding may keep from being a region's parent.
Ref running_frame(const Thread& thread, const Node& current, std::uint64_t stack) {
  const Entry* outer =
      is_region(current) ? find_entry(thread.regions, ref_of(&current), stack) : nullptr;
  return outer != nullptr ? outer->frame : ref_of(&frame_of(current));
}

}  // namespace

int begin_region(Thread& thread, const char* name, const Caller& caller) {
  if (name == nullptr || *name == '\0') return -EINVAL;
  const Node* current = find_node(thread, thread.current);
  abi::Descriptor* descriptor = describe_region(name, caller.return_address);
  if (current == nullptr || descriptor == nullptr) return -ENOSPC;
  if (thread.regions == nullptr)
    thread.regions = static_cast<OpenRegions*>(map_private(sizeof(OpenRegions)));
  if (thread.regions == nullptr) return -ENOMEM;

  const Ref frame = running_frame(thread, *current, caller.stack);
  const std::uint64_t token =
      arcprof_enter(*descriptor, caller.return_address, caller.return_address, caller.stack);
  const Node* node = node_at(thread.current);
  if (node == nullptr) {  // the file is full, and the calls that follow need not be lost too
    arcprof_leave(0, token);
    return -ENOSPC;
  }
  add(*thread.regions, {token, caller.stack, ref_of(node), frame});
  return static_cast<int>(number_of(*node));
}

int end_region(Thread& thread, std::uint64_t number, const Caller& caller) {
  const Node* current = find_node(thread, thread.current);
  if (current == nullptr || !is_region(*current) || (number != 0 && number != number_of(*current)))
    return -EINVAL;
  Entry* entry = find_entry(thread.regions, ref_of(current), caller.stack);
  const std::uint64_t token =
      entry != nullptr ? entry->token : handle_of(at<Node>(current->parent));
  if (entry != nullptr) remove(*thread.regions, *entry);
  arcprof_leave(0, token);
  return 0;
}

Node& innermost_region(const Thread& thread, Node& frame, std::uint64_t stack) {
  const Entry* found = search(thread.regions, [&](const Entry& entry) {
    return entry.frame == ref_of(&frame) && stack - entry.stack < kDeepestWrapper;
  });
  return found != nullptr ? at<Node>(found->node) : frame;
}

bool has_begun(const Thread& thread, const Node& frame, const Node& region) {
  return find_begun(thread, ref_of(&frame), region) != nullptr;
}

bool begins_regions(const Node& node) {
  return node.child_table != 0 &&
         std::ranges::any_of(at<ChildTable>(node.child_table), [](const ChildTable::Entry& entry) {
           return entry.function != 0 && is_region(at<Node>(at<Edge>(entry.edge).callee));
         });
}

void drop_open_regions(Thread& thread, Ref frame) {
  const Node* node = node_at(thread.current);
  while (Entry* entry =
             node != nullptr && is_region(*node) ? find_begun(thread, frame, *node) : nullptr) {
    node = node_at(caller_of(entry->token));
    remove(*thread.regions, *entry);
  }
}

void forget_regions(Thread& thread) {
  if (thread.regions != nullptr) thread.regions->count = 0;
}

}  // namespace arcprof::runtime
