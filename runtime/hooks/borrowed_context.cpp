#include "runtime/hooks/borrowed_context.h"

#include "runtime/hooks/hooks.h"
#include "runtime/hooks/stale_frames.h"
#include "runtime/threads/current_context.h"
#include "runtime/tree/timeline.h"

namespace arcprof::runtime {

void borrow_context(Thread& thread, Handle context) {
  Node* node = find_node(thread, context);
  thread.borrowed = node != nullptr ? ref_of(node) : 0;
  if (node == node_at(thread.current)) return;
  const std::uint64_t now = move_to(thread, node);
  if (thread.timeline != nullptr && node != nullptr) note_move(*thread.timeline, *node, 0, now);
}

Handle swap_context(Handle context) {
  Thread* thread = find_thread();
  if (thread == nullptr) return 0;
  const std::uint64_t return_address = address_of(__builtin_return_address(0));
  const Handle before =
      close_stale_frames(*thread, address_of(__builtin_dwarf_cfa()), return_address);
  if (context != 0) {
    thread->launcher = return_address;
    borrow_context(*thread, context);
  }
  return before;
}

}  // namespace arcprof::runtime
