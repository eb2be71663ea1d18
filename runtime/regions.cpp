#include "runtime/regions.h"

#include <cerrno>

#include "runtime/hooks.h"
#include "runtime/position.h"
#include "runtime/region_names.h"
#include "runtime/text.h"

namespace arcprof::runtime {

struct OpenRegions {
  static constexpr std::uint64_t kMost = 512;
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

constexpr Ref kBeingWritten = ~Ref{0};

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
  for (std::uint64_t place = open != nullptr ? open->count : 0; place != 0; --place) {
    Entry& entry = open->entries[place - 1];
    if (entry.node != node) continue;
    if (entry.stack == stack) return &entry;
    if (best == nullptr || distance(entry.stack, stack) < distance(best->stack, stack))
      best = &entry;
  }
  return best;
}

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
      arcprof_enter(*descriptor, caller.return_address, caller.return_address);
  const Node* node = node_at(thread.current);
  if (node == nullptr) {  // the file is full, and the calls that follow need not be lost too
    arcprof_leave(0, token);
    return -ENOSPC;
  }
  add(*thread.regions, {token, caller.stack, ref_of(node), frame});
  return 0;
}

int end_region(Thread& thread, const Caller& caller) {
  const Node* current = find_node(thread, thread.current);
  if (current == nullptr || !is_region(*current)) return -EINVAL;
  Entry* entry = find_entry(thread.regions, ref_of(current), caller.stack);
  const std::uint64_t token =
      entry != nullptr ? entry->token : handle_of(at<Node>(current->parent));
  if (entry != nullptr) remove(*thread.regions, *entry);
  arcprof_leave(0, token);
  return 0;
}

Node& innermost_region(const Thread& thread, Node& frame, std::uint64_t stack) {
  const OpenRegions* open = thread.regions;
  for (std::uint64_t place = open != nullptr ? open->count : 0; place != 0; --place) {
    const Entry& entry = open->entries[place - 1];
    if (entry.frame == ref_of(&frame) && stack - entry.stack < kDeepestWrapper)
      return at<Node>(entry.node);
  }
  return frame;
}

bool has_begun(const Thread& thread, const Node& frame, const Node& region) {
  const OpenRegions* open = thread.regions;
  for (std::uint64_t place = open != nullptr ? open->count : 0; place != 0; --place) {
    const Entry& entry = open->entries[place - 1];
    if (entry.node == ref_of(&region) && entry.frame == ref_of(&frame)) return true;
  }
  return false;
}

void forget_regions(Thread& thread) {
  if (thread.regions != nullptr) thread.regions->count = 0;
}

}  // namespace arcprof::runtime
